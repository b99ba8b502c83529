// Solves needs that name apps. The pip simulator chooses the releases of the apps and of their dependencies,
// and the solver chooses the runtime, NumPy and the like within the bounds of those releases.
#pragma once

#include "packages/minimal_change_solver.h"
#include "packages/pip_simulator.h"

namespace ortvet {

using Solver = std::optional<Solution>(const Inventory& inventory, const Needs& needs);

/// There is no solution if the apps would bring a second runtime.
std::optional<Solution> solve_with_apps(const Inventory& inventory, const Needs& needs, Solver& solver);

/// An install that takes only wheels, with the overrides of the goal's install.
InstallCommand wheels_only_command(const EnvironmentView& view);

/// What the apps and their dependencies require of the packages that the solver knows. A requirement on a
/// runtime is for kRuntime.
Strings bounds_of_apps(const Inventory& inventory, const std::vector<Dependency>& dependencies);

}  // namespace ortvet
