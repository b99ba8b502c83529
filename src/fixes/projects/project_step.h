// Turns a project's changes into edits and its manager's commands.
#pragma once

#include "fixes/projects/project_changes.h"

namespace ortvet {

/// The step that changes the project's files. If the manager has commands, the step also brings the
/// environment in line. The error says why ortvet cannot make the changes.
Result<Step> project_step(const Inventory& inventory, const Project& project, const Manager& manager,
                          const ProjectChanges& changes, const Solution& solution);

}  // namespace ortvet
