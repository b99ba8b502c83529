#pragma once

#include "hub/hub.h"

namespace ortvet {

/// The recent changes that caused a warning or an error, or with no goal the loss of a provider, newest
/// first. Devices with the same change share one entry. The question is a policy's.
Result<std::vector<Regression>> recent_regressions(Hub& hub, const FleetQuestion& question,
                                                   const Labels& labels, std::size_t most);

}  // namespace ortvet
