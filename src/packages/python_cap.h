// pip keeps to an upper bound in a release's Requires-Python, such as "<3.13". uv ignores it.
#pragma once

#include "packages/inventory.h"

namespace ortvet {

/// The release has a wheel for this Python, and only such an upper bound rules it out.
bool is_ruled_out_by_cap(const Inventory& inventory, const Release& release);

/// uv made the environment, and it has no pip.
bool ignores_caps(const EnvironmentView& view);

}  // namespace ortvet
