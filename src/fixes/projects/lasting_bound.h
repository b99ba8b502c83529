// The bound that a project gets for a release that the solver chose.
//
// The bound allows that release's series, and no later one. An open bound would let the manager lock the
// newest release, which ortvet has not judged, and which may have no wheel here or need another CUDA.
#pragma once

#include "packages/inventory.h"

namespace ortvet {

/// `with_floor`: older series are ruled out too. What `declared` says is kept as far as it allows the
/// release, and an exact pin stays an exact pin.
std::string lasting_bound(const Inventory& inventory, const PackageVersion& release, bool with_floor,
                          const Specifier& declared);

/// The oldest Python version, such as "3.10", that a Requires-Python allows. Empty if it allows all.
std::optional<Version> oldest_python(const std::string& requires_python);

}  // namespace ortvet
