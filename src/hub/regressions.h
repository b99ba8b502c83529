#pragma once

#include "hub/hub.h"

namespace ortvet {

/// The recent changes that brought a warning or an error, newest first. Devices that made the same one are
/// one.
Result<std::vector<Regression>> recent_regressions(Hub& hub, const Labels& labels, std::size_t most);

}  // namespace ortvet
