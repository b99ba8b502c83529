#include "store/machine_database.h"

#include <mutex>

#include "store/migrations.h"

namespace ortvet {
namespace {

class PatientDatabase : public Database {
 public:
  explicit PatientDatabase(std::string path) : path_(std::move(path)) {}

  Result<> connect() {
    if (database_ != nullptr) return {};
    // The history and the outbox share the file, and only one of them may make it.
    static std::mutex opening;
    const std::scoped_lock lock(opening);
    auto opened = open_migrated(path_, Schema::machine);
    ORTVET_TRY(opened);
    database_ = *std::move(opened);
    return {};
  }

  bool is_postgres() const override { return false; }

  Result<> each(const std::string& sql, const Values& values,
                const std::function<void(Row)>& visit) override {
    ORTVET_TRY(connect());
    return database_->each(sql, values, visit);
  }

  Result<> script(const std::string& sql) override {
    ORTVET_TRY(connect());
    return database_->script(sql);
  }

 private:
  std::string path_;
  std::unique_ptr<Database> database_;
};

}  // namespace

Result<std::unique_ptr<Database>> open_machine_database(const std::string& path) {
  auto database = std::make_unique<PatientDatabase>(path);
  if (const auto connected = database->connect(); !connected && connected.error().code == 0)
    return connected.error();
  return std::unique_ptr<Database>(std::move(database));
}

}  // namespace ortvet
