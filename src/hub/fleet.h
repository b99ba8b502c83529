// Checks one goal on every device, and groups the results by cause.
#pragma once

#include "hub/hub.h"

namespace ortvet {

/// How many devices must meet the goal.
struct Quorum {
  /// In hundredths of a percent, so that nothing is rounded.
  std::int64_t share = 10'000;
  std::int64_t count = 1;

  /// "3" or "99.5%".
  static Result<Quorum> parse(std::string_view text);
  /// With no devices the status is unknown, so that a mistyped label cannot pass a gate.
  Status status_of(const Tally& tally) const;
};

struct FleetScope {
  Labels labels;
  Quorum quorum;
  bool with_plans = true;
  /// For a goal that needs trials: how fast each model ran.
  bool with_times = true;
};

Result<FleetReport> answer_fleet(Hub& hub, const FleetQuestion& question, const FleetScope& scope);

}  // namespace ortvet
