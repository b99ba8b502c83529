#include "store/connections.h"

#include <cerrno>
#include <utility>

#include "store/migrations.h"

namespace ortvet {
namespace {

/// A write may fail because another hub removed a row that the write relied on.
constexpr int kTriesAlone = 3;
/// It sorts after the ids of devices and the names of tokens.
constexpr const char* kBackgroundKey = "~";
constexpr std::size_t kMaxReaders = 8;
constexpr std::chrono::seconds kFileCheckInterval{1};
constexpr const char* kRestoreAdvice =
    "stop the hub, move hub.db* out of its state directory, put a backup there as hub.db, and start the hub "
    "again. "
    "Without a backup, the hub starts empty and agents with the join token enrol again";

Result<> unavailable_if_failed(const Result<>& result) {
  if (result) return result;
  return Error{"the hub's database fails: " + result.error().message,
               result.error().code == EILSEQ ? EILSEQ : 0, 503};
}

}  // namespace

Result<std::unique_ptr<Connections>> Connections::open(const std::string& location,
                                                       std::function<bool()> is_cancelled) {
  auto connections = std::make_unique<Connections>(location);
  connections->is_cancelled_ = std::move(is_cancelled);
  ORTVET_TRY(connections->open_writer());
  connections->is_cancelled_ = nullptr;
  connections->thread_ = std::jthread(std::bind_front(&Connections::write_until, connections.get()));
  return connections;
}

Connections::Connections(std::string location) : location_(std::move(location)), idle_readers_(kMaxReaders) {}

Result<> Connections::open_writer() {
  if (Database::is_postgres_url(location_)) watchdog_ = std::make_unique<PostgresWatchdog>(location_);
  auto writer = open_migrated(location_, Schema::hub, [this] { return keep_waiting(); });
  if (!writer && writer.error().code != EBADMSG) return writer.error();
  if (watchdog_ == nullptr) guard_ = std::make_unique<SqliteGuard>(location_, kRestoreAdvice);
  if (!writer) {
    static_cast<void>(guard_->observe(writer.error()));
    return {};
  }
  writer_ = *std::move(writer);
  if (writer_->is_postgres()) return {};
  // With a longer write-ahead log, a page that is written many times is copied to the database only once.
  constexpr int kLogPages = 16384;
  writer_->checkpoint_after(kLogPages);
  return writer_->script("PRAGMA cache_size = -65536; PRAGMA journal_size_limit = 134217728");
}

Result<> Connections::keep_waiting() {
  return is_cancelled_ && is_cancelled_() ? fail("the hub is stopping") : watchdog_->keep_waiting();
}

Result<> Connections::check() {
  return unavailable_if_failed(watchdog_ != nullptr ? watchdog_->ping() : guard_->check());
}

void Connections::stop() {
  if (watchdog_ != nullptr) watchdog_->stop();
}

void Connections::write_until(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    std::unique_lock lock(mutex_);
    arrived_.wait_for(lock, stop, kFileCheckInterval, [&] { return !pending_.empty(); });
    std::vector<Pending*> batch = std::exchange(pending_, {});
    lock.unlock();
    std::ranges::stable_sort(batch, {}, [](const Pending* one) -> const std::string& { return one->key; });
    if (!batch.empty()) {
      commit(batch, batch.size() == 1 ? kTriesAlone : 1);
    } else if (guard_ != nullptr) {
      // An idle hub must notice a fault too.
      static_cast<void>(guard_->check_contents());
    }
  }
}

Result<> Connections::transaction(const std::function<Result<>()>& work) {
  if (writer_ == nullptr) return guard_->check();
  const auto run = [&] { return writer_->transaction(work); };
  return guard_ != nullptr ? guard_->write(*writer_, run) : run();
}

void Connections::commit(std::span<Pending* const> batch, int tries) {
  bool began = true;
  Result<> result = Error{};
  for (; tries > 0 && began && !result; --tries) {
    began = false;
    result = transaction([&]() -> Result<> {
      began = true;
      for (const Pending* one : batch) ORTVET_TRY(one->work(*writer_));
      return commit_ending_ ? commit_ending_(*writer_) : Result<>();
    });
  }
  if (!result && began && batch.size() > 1) {
    // One failed write must not make the other writes fail.
    for (std::size_t i = 0; i < batch.size(); ++i) commit(batch.subspan(i, 1), kTriesAlone);
    return;
  }
  if (batch.front()->key != kBackgroundKey) failing_ = !result;
  for (Pending* one : batch) {
    // The waiting caller may destroy the Pending as soon as the value is set.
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

Result<> Connections::write_in_background(const Work& work) { return write(kBackgroundKey, work); }

Result<> Connections::read(const Work& work) {
  if (guard_ != nullptr) ORTVET_TRY(unavailable_if_failed(guard_->check()));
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
    auto opened = Database::open(location_, [this] { return keep_waiting(); });
    if (!opened) return unavailable_if_failed(opened.error());
    reader = *std::move(opened);
  }
  const Result<> result = work(*reader);
  return unavailable_if_failed(guard_ != nullptr ? guard_->observe(result) : result);
}

Result<Database::Rows> Connections::query(const std::string& sql, const Database::Values& values) {
  Database::Rows rows;
  const auto collect = [&](Database& database) -> Result<> {
    bool has_zeros = false;
    ORTVET_TRY(database.each(sql, values, [&](Database::Row row) {
      has_zeros = has_zeros || std::ranges::any_of(row, [](std::string_view text) {
                    return text.find('\0') != std::string_view::npos;
                  });
      rows.emplace_back(row.begin(), row.end());
    }));
    // A hub stores no zero byte. SQLite cannot tell that the last page of a long text was zeroed.
    return has_zeros ? Error{"a stored text is damaged", EILSEQ} : Result<>();
  };
  ORTVET_TRY(read(collect));
  return rows;
}

}  // namespace ortvet
