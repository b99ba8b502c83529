// Chooses the one hub that writes events and calls webhooks, among those that share a PostgreSQL database.
//
// The holder counts up a number in the database. Another hub takes over when that number stands still, so no
// two clocks are compared. An advisory lock would be simpler, but a hub that is frozen or cut off would keep
// it.
#pragma once

#include "platform/steady_condition.h"
#include "store/shared_database.h"

namespace ortvet {

/// Safe to call from any thread.
class Lease {
 public:
  /// Always held, for a database that one process has to itself.
  Lease() = default;
  explicit Lease(SharedDatabase database);

  /// Absent unless this process holds the lease. The value changes each time that the process takes it.
  std::optional<std::string> term();

 private:
  Result<> renew_or_take();

  SharedDatabase database_;
  // Only the thread uses these two.
  Strings seen_;
  Clock::time_point seen_since_;

  std::mutex mutex_;
  std::string term_;
  Clock::time_point held_until_ = Clock::time_point::max();
  SteadyCondition pause_;
  std::jthread thread_;
};

}  // namespace ortvet
