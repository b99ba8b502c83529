// A hub's connections to its database: a few that read, and one that writes.
//
// Writes that arrive during a commit go into the next commit together. So thousands of messages a second can
// each be durable before they are acknowledged.
#pragma once

#include <atomic>
#include <condition_variable>
#include <future>
#include <thread>

#include "store/database.h"
#include "store/postgres_watchdog.h"
#include "store/sqlite_guard.h"

namespace ortvet {

/// Safe to call from any thread. An error's status is 503. Its code is EILSEQ if the SQLite file is damaged
/// or missing. That error is permanent, and its message is safe to show to anyone.
class Connections {
 public:
  using Work = std::function<Result<>(Database&)>;

  /// A SQLite file with a damaged page opens, so that the hub can tell its callers. Every use then fails.
  /// This stops waiting for PostgreSQL when `is_cancelled` returns true.
  static Result<std::unique_ptr<Connections>> open(const std::string& location,
                                                   std::function<bool()> is_cancelled);
  explicit Connections(std::string location);

  Result<> read(const Work& work);
  Result<Database::Rows> query(const std::string& sql, const Database::Values& values = {});

  /// Returns when the write is durable. `work` may be run more than once, and must fail only if the database
  /// fails. The writes of one commit run in the order of their keys, so that two hubs lock rows in the same
  /// order.
  Result<> write(const std::string& key, const Work& work);

  /// The same for what the hub writes of its own accord. It runs last in its commit, and `is_failing` ignores
  /// it.
  Result<> write_in_background(const Work& work);
  /// `work` runs at the end of each commit. Call this before the first write.
  void end_commits_with(Work work) { commit_ending_ = std::move(work); }

  /// Whether the database can be used now.
  Result<> check();
  /// Ends all waits for PostgreSQL within a second or so.
  void stop();

  /// The last write failed.
  bool is_failing() const { return failing_; }

 private:
  struct Pending {
    const std::string& key;
    const Work& work;
    std::promise<Result<>> outcome;
  };

  Result<> open_writer();
  Result<> keep_waiting();
  void write_until(const std::stop_token& stop);
  Result<> transaction(const std::function<Result<>()>& work);
  void commit(std::span<Pending* const> batch, int tries);

  std::string location_;
  /// Null once the database is open.
  std::function<bool()> is_cancelled_;
  // The first is for PostgreSQL, and the second for SQLite.
  std::unique_ptr<PostgresWatchdog> watchdog_;
  std::unique_ptr<SqliteGuard> guard_;
  /// Null if the file was damaged at the start.
  std::unique_ptr<Database> writer_;
  Work commit_ending_;
  std::atomic<bool> failing_ = false;

  std::mutex mutex_;
  std::condition_variable_any arrived_;
  std::vector<Pending*> pending_;
  std::condition_variable reader_returned_;
  /// A null entry is a connection that has not been opened yet.
  std::vector<std::unique_ptr<Database>> idle_readers_;
  std::jthread thread_;
};

}  // namespace ortvet
