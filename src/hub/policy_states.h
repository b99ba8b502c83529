#pragma once

#include "hub/fleet.h"

namespace ortvet {

struct PolicyAnswer {
  std::shared_ptr<const Policy> policy;
  /// Without plans and times. If the profile cannot be read, the status is unknown, and the summary says why.
  FleetReport fleet;
};

/// The verdict with no goal is first. Only the store can make this function fail.
Result<std::vector<PolicyAnswer>> answer_policies(Hub& hub);

}  // namespace ortvet
