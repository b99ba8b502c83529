// The small part of SQL that the stores need, the same on SQLite and PostgreSQL. Only one thread at a time
// may use a Database.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <variant>

#include "core/result.h"
#include "core/strings.h"

namespace ortvet {

class Database {
 public:
  using Value = std::variant<std::int64_t, std::string_view>;
  using Values = std::vector<Value>;
  /// Every column as text. NULL is empty.
  using Row = std::span<const std::string_view>;
  using Rows = std::vector<Strings>;
  /// Asked before each use of PostgreSQL, and each `kWaitStep` while waiting for it. An error ends the wait.
  using KeepWaiting = std::function<Result<>()>;
  static constexpr std::chrono::milliseconds kWaitStep{100};

  /// A PostgreSQL URL, or else the path of a SQLite file, which is made if it is missing.
  static Result<std::unique_ptr<Database>> open(const std::string& location, const KeepWaiting& keep_waiting);
  static bool is_postgres_url(std::string_view location);
  /// The location in a form that is safe to print: a URL loses its password.
  static std::string describe(const std::string& location);

  Database() = default;
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  virtual ~Database() = default;

  virtual bool is_postgres() const = 0;
  /// One statement, with a value for each `?`. `visit` may not use this connection.
  virtual Result<> each(const std::string& sql, const Values& values,
                        const std::function<void(Row)>& visit) = 0;
  virtual Result<> script(const std::string& sql) = 0;
  /// SQLite only. A commit runs a checkpoint once the write-ahead log has this many pages.
  virtual void checkpoint_after(int /*pages*/) {}
  /// SQLite only. How many checkpoints this connection has run. Nothing else changes the main file.
  virtual std::int64_t checkpoints() const { return 0; }

  Result<> run(const std::string& sql, const Values& values = {});
  Result<Rows> query(const std::string& sql, const Values& values = {});
  /// The first column of the first row, or 0.
  Result<std::int64_t> number(const std::string& sql, const Values& values = {});
  /// Like `each`, for a statement with "IN ({})" as its only values. It runs once for each few hundred keys.
  Result<> each_of(const std::string& sql, const Strings& keys, const std::function<void(Row)>& visit);
  /// Runs `work` atomically. The changes are durable when this function returns.
  Result<> transaction(const std::function<Result<>()>& work);
  /// Until the transaction ends, no other connection gets past this.
  Result<> advisory_lock();
};

Result<std::unique_ptr<Database>> open_sqlite(const std::string& path);
Result<std::unique_ptr<Database>> open_postgres(const std::string& url,
                                                const Database::KeepWaiting& keep_waiting);
/// The URL's "HOST:PORT/NAME". Nothing if libpq cannot parse the URL, or if that text may hold part of a
/// password.
std::optional<std::string> postgres_address(const std::string& url);

inline std::int64_t number_in(std::string_view column) { return parse_int(column).value_or(0); }

}  // namespace ortvet
