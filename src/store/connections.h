// A hub's connections to its database: a few that read, and one that writes.
//
// Writes that arrive while a commit is under way go into the next one together. That is what lets thousands
// of messages a second each be durable before they are acknowledged.
#pragma once

#include <atomic>
#include <condition_variable>
#include <future>

#include <thread>

#include "store/database.h"

namespace ortvet {

/// Safe to call from any thread. An error's status is 503.
class Connections {
 public:
  using Work = std::function<Result<>(Database&)>;

  static Result<std::unique_ptr<Connections>> open(const std::string& location);
  Connections(std::string location, std::unique_ptr<Database> writer);

  Result<> read(const Work& work);
  Result<Database::Rows> query(const std::string& sql, const Database::Values& values = {});

  /// Returns once it is durable. `work` may be run more than once, and must fail only if the database does.
  /// Those of one commit run in the order of their keys, so that two hubs lock rows in the same order.
  Result<> write(const std::string& key, const Work& work);

  /// The last write failed.
  bool is_failing() const { return failing_; }

 private:
  struct Pending {
    const std::string& key;
    const Work& work;
    std::promise<Result<>> outcome;
  };

  void commit(std::span<Pending* const> batch, int tries);

  std::string location_;
  std::unique_ptr<Database> writer_;
  std::atomic<bool> failing_ = false;

  std::mutex mutex_;
  std::condition_variable_any arrived_;
  std::vector<Pending*> pending_;
  std::condition_variable reader_returned_;
  /// One that is null has not been opened yet.
  std::vector<std::unique_ptr<Database>> idle_readers_;
  std::jthread thread_;
};

}  // namespace ortvet
