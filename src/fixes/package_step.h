// Turns package changes into the operations that suit one environment and its installers.
#pragma once

#include "packages/minimal_change_solver.h"

namespace ortvet {

/// The stub wheels that leave and enter an environment with a solution.
struct StubChanges {
  std::vector<const Package*> removed;
  std::vector<MakeStubWheel> added;
};

/// The step's `resolves` and `commands` are not set yet.
Step step_for(const EnvironmentView& view, const Solution& solution, const StubChanges& stubs = {});

/// Whether ortvet may run an installer on this environment. An installer runs the environment's own code.
bool may_change(const EnvironmentView& view);

}  // namespace ortvet
