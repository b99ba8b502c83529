// Keeps a rollout that breaks thousands of devices from flooding a webhook.
//
// For each kind and cause, the events of the first few devices go at once. The rest are held for a summary.
// Once a device has an event that is held, its later events are held too, so that none arrives before an
// earlier one.
#pragma once

#include <set>

#include "ortvet/events.h"
#include "platform/clock.h"

namespace ortvet {

class Throttle {
 public:
  /// Events that were held before a restart are due at once, because their devices are no longer known.
  explicit Throttle(EventSummary held = {}) : held_(std::move(held)) {}

  /// False if the event is held.
  bool lets_through(const Event& event, Clock::time_point now);
  /// The held events, if it is time for them. The summary has no id or time yet.
  std::optional<EventSummary> take_summary(Clock::time_point now);
  const EventSummary& held() const { return held_; }

 private:
  struct Allowance {
    std::set<std::string> devices;
    Clock::time_point ends;
  };

  void hold(const Event& event, Clock::time_point now);

  std::map<std::string, Allowance> allowances_;
  EventSummary held_;
  std::set<std::string> held_devices_;
  Clock::time_point due_ = Clock::time_point::min();
};

}  // namespace ortvet
