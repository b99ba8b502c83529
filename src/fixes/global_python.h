#pragma once

#include "checks/check_context.h"

namespace ortvet {

/// Inside a project that has an environment, a global Python is probably not the one to change. Replaces each
/// fix and step that would change its packages by one that names the project.
void withhold_global_installs(const EnvironmentView& view, Issues& issues, std::vector<Step>& steps);

}  // namespace ortvet
