#include <sqlite3.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <limits>
#include <unordered_map>

#include "platform/files.h"
#include "store/database.h"

namespace ortvet {
namespace {

constexpr int kBusyTimeoutMs = 5000;
// SQLite's own default.
constexpr int kCheckpointPages = 1000;

class Sqlite : public Database {
 public:
  explicit Sqlite(sqlite3* connection) : connection_(connection, sqlite3_close) {}

  Error error() const {
    const int code = sqlite3_errcode(connection_.get());
    const bool is_damaged = code == SQLITE_CORRUPT || code == SQLITE_NOTADB;
    Error error{sqlite3_errmsg(connection_.get()), is_damaged ? EILSEQ : EIO};
    // Closing would otherwise move the write-ahead log into the damaged file.
    if (is_damaged) sqlite3_db_config(connection_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
    return error;
  }
  bool is_postgres() const override { return false; }

  Result<> each(const std::string& sql, const Values& values,
                const std::function<void(Row)>& visit) override {
    auto known = statements_.find(sql);
    if (known == statements_.end()) {
      sqlite3_stmt* prepared = nullptr;
      if (sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &prepared, nullptr) != SQLITE_OK)
        return error();
      known = statements_.emplace(sql, Statement(prepared, sqlite3_finalize)).first;
    }
    const Statement in_use(known->second.get(), sqlite3_reset);
    int position = 0;
    for (const Value& value : values) {
      const auto* text = std::get_if<std::string_view>(&value);
      const int code = text != nullptr
                           ? sqlite3_bind_text64(in_use.get(), ++position, text->empty() ? "" : text->data(),
                                                 text->size(), nullptr, SQLITE_UTF8)
                           : sqlite3_bind_int64(in_use.get(), ++position, std::get<std::int64_t>(value));
      if (code != SQLITE_OK) return error();
    }
    return step_through(in_use.get(), visit);
  }

  Result<> script(const std::string& sql) override {
    if (sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) return error();
    return {};
  }

  void checkpoint_after(int pages) override {
    checkpoint_pages_ = pages;
    sqlite3_wal_hook(connection_.get(), after_commit, this);
  }
  std::int64_t checkpoints() const override { return checkpoints_; }

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

  /// Does what SQLite's automatic checkpoint does, and counts it.
  static int after_commit(void* self, sqlite3* connection, const char* name, int pages) {
    if (auto& database = *static_cast<Sqlite*>(self); pages >= database.checkpoint_pages_) {
      sqlite3_wal_checkpoint(connection, name);
      ++database.checkpoints_;
    }
    return SQLITE_OK;
  }

  Result<> step_through(sqlite3_stmt* statement, const std::function<void(Row)>& visit) const {
    std::vector<std::string_view> row;
    std::vector<std::array<char, std::numeric_limits<std::int64_t>::digits10 + 2>> numbers;
    int code = 0;
    while ((code = sqlite3_step(statement)) == SQLITE_ROW) {
      row.resize(static_cast<std::size_t>(sqlite3_column_count(statement)));
      numbers.resize(row.size());
      for (std::size_t column = 0; column < row.size(); ++column) {
        sqlite3_value* value = sqlite3_column_value(statement, static_cast<int>(column));
        // SQLite's own conversion of integers to text is slow.
        if (sqlite3_value_type(value) == SQLITE_INTEGER) {
          char* digits = numbers[column].data();
          row[column] = {
              digits, std::to_chars(digits, digits + numbers[column].size(), sqlite3_value_int64(value)).ptr};
        } else {
          const auto* text = static_cast<const char*>(sqlite3_value_blob(value));
          row[column] = {text == nullptr ? "" : text, static_cast<std::size_t>(sqlite3_value_bytes(value))};
        }
      }
      visit(row);
    }
    return code == SQLITE_DONE ? Result<>() : error();
  }

  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
  std::unordered_map<std::string, Statement> statements_;
  int checkpoint_pages_ = 0;
  std::int64_t checkpoints_ = 0;
};

}  // namespace

Result<std::unique_ptr<Database>> open_sqlite(const std::string& path) {
  sqlite3* connection = nullptr;
  const int code = sqlite3_open_v2(path_for_libraries(path).c_str(), &connection,
                                   SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
  auto database = std::make_unique<Sqlite>(connection);
  if (code != SQLITE_OK) return database->error();
  if (sqlite3_db_readonly(connection, "main") == 1) return Error{"it is read-only", EROFS};
  sqlite3_busy_timeout(connection, kBusyTimeoutMs);
  database->checkpoint_after(kCheckpointPages);
  return std::unique_ptr<Database>(std::move(database));
}

}  // namespace ortvet
