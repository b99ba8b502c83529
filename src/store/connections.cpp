#include "store/connections.h"

#include <utility>

#include "store/migrations.h"

namespace ortvet {
namespace {

/// Another hub may get in the way of a write, by removing a row that it counted on.
constexpr int kTriesAlone = 3;
constexpr std::size_t kMostReaders = 8;

Result<> unavailable_if_failed(const Result<>& result) {
  if (result) return result;
  return fail("the hub's database fails: {}", result.error().message).with_status(503);
}

}  // namespace

Result<std::unique_ptr<Connections>> Connections::open(const std::string& location) {
  auto writer = open_migrated(location, Schema::hub);
  ORTVET_TRY(writer);
  // A longer log lets a page that is written again and again reach the database once.
  if (!(*writer)->is_postgres())
    ORTVET_TRY(
        (*writer)->script("PRAGMA cache_size = -65536; PRAGMA wal_autocheckpoint = 16384; PRAGMA "
                          "journal_size_limit = 134217728"));
  return std::make_unique<Connections>(location, *std::move(writer));
}

Connections::Connections(std::string location, std::unique_ptr<Database> writer)
    : location_(std::move(location)),
      writer_(std::move(writer)),
      idle_readers_(kMostReaders),
      thread_([this](const std::stop_token& stop) {
        std::unique_lock lock(mutex_);
        while (arrived_.wait(lock, stop, [&] { return !pending_.empty(); })) {
          std::vector<Pending*> batch = std::exchange(pending_, {});
          lock.unlock();
          std::ranges::stable_sort(batch, {},
                                   [](const Pending* one) -> const std::string& { return one->key; });
          commit(batch, batch.size() == 1 ? kTriesAlone : 1);
          lock.lock();
        }
      }) {}

void Connections::commit(std::span<Pending* const> batch, int tries) {
  bool began = true;
  Result<> result = Error{};
  for (; tries > 0 && began && !result; --tries) {
    began = false;
    result = writer_->transaction([&]() -> Result<> {
      began = true;
      for (const Pending* one : batch) ORTVET_TRY(one->work(*writer_));
      return {};
    });
  }
  if (!result && began && batch.size() > 1) {
    // One write must not take the others down.
    for (std::size_t i = 0; i < batch.size(); ++i) commit(batch.subspan(i, 1), kTriesAlone);
    return;
  }
  failing_ = !result;
  for (Pending* one : batch) {
    // Its owner may go as soon as the value is set.
    auto outcome = std::move(one->outcome);
    outcome.set_value(unavailable_if_failed(result));
  }
}

Result<> Connections::write(const std::string& key, const Work& work) {
  Pending pending{key, work};
  auto outcome = pending.outcome.get_future();
  {
    const std::scoped_lock lock(mutex_);
    pending_.push_back(&pending);
  }
  arrived_.notify_one();
  return outcome.get();
}

Result<> Connections::read(const Work& work) {
  std::unique_lock lock(mutex_);
  reader_returned_.wait(lock, [&] { return !idle_readers_.empty(); });
  std::unique_ptr<Database> reader = std::move(idle_readers_.back());
  idle_readers_.pop_back();
  lock.unlock();
  const std::shared_ptr<void> give_back(nullptr, [&](void* /*nothing*/) {
    const std::scoped_lock again(mutex_);
    idle_readers_.push_back(std::move(reader));
    reader_returned_.notify_one();
  });
  if (reader == nullptr) {
    auto opened = Database::open(location_);
    if (!opened) return unavailable_if_failed(opened.error());
    reader = *std::move(opened);
  }
  return unavailable_if_failed(work(*reader));
}

Result<Database::Rows> Connections::query(const std::string& sql, const Database::Values& values) {
  Database::Rows rows;
  ORTVET_TRY(read([&](Database& database) {
    return database.each(sql, values, [&](Database::Row row) { rows.emplace_back(row.begin(), row.end()); });
  }));
  return rows;
}

}  // namespace ortvet
