// What the tables can say about a requirement that no wheel meets. The package must be in the tables.
#pragma once

#include "packages/pip_simulator.h"

namespace ortvet {

/// Why the tables cannot rule a wheel out. Empty if they can.
std::string why_a_wheel_may_exist(const Inventory& inventory, const InstallCommand& command,
                                  const Requirement& requirement);

/// Explains a missing wheel, and says where the package does have wheels.
std::string why_no_wheel(const Inventory& inventory, const Requirement& requirement);

/// Whether some release, for any platform, meets all these requirements on one package.
bool have_a_common_release(const std::vector<Dependency>& dependencies, const Knowledge& knowledge);

}  // namespace ortvet
