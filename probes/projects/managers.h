// How each project manager recognises its projects, and where it keeps their environments.
#pragma once

#include "probes/projects/location.h"
#include "probes/projects/manager_settings.h"

namespace ortvet {

/// One entry for each manager whose files are in the directory, the most likely first. `python` is not set.
std::vector<ProjectLocation> possible_projects(const Host& host, const std::string& directory);

/// Whether the manager installs into an activated environment that it did not make.
bool takes_activated_environment(ProjectManager::Known manager);

/// The manager's program, on PATH or where its installer puts it.
std::optional<std::string> manager_program(const Host& host, ProjectManager::Known manager);

}  // namespace ortvet
