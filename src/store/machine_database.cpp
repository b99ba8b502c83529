#include "store/machine_database.h"

#include <mutex>

#include "store/migrations.h"

namespace ortvet {

Result<std::unique_ptr<MachineDatabase>> MachineDatabase::open(const std::string& path) {
  auto database = std::make_unique<MachineDatabase>(path);
  if (const auto connected = database->connect(); !connected && connected.error().code == 0)
    return connected.error();
  return database;
}

Result<> MachineDatabase::connect() {
  if (database_ != nullptr) return {};
  // The history and the outbox share the file, and only one of them may make it.
  static std::mutex opening;
  const std::scoped_lock lock(opening);
  auto opened = open_migrated(path_, Schema::machine);
  ORTVET_TRY(opened);
  database_ = *std::move(opened);
  guard_ = std::make_unique<SqliteGuard>(
      path_,
      fmt::format("stop ortvet, move {}* away to start empty or restore a backup, and start ortvet again",
                  base_name(path_)));
  return {};
}

Result<> MachineDatabase::each(const std::string& sql, const Values& values,
                               const std::function<void(Row)>& visit) {
  ORTVET_TRY(connect());
  return guard_->write(*database_, [&] { return database_->each(sql, values, visit); });
}

Result<> MachineDatabase::script(const std::string& sql) {
  ORTVET_TRY(connect());
  // A rollback must release its lock after a fault too.
  return guard_->observe(database_->script(sql));
}

Result<> MachineDatabase::check() { return guard_ == nullptr ? Result<>() : guard_->check_contents(); }

}  // namespace ortvet
