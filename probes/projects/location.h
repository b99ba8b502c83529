// Finds a Python project and its environment from files, as the project's manager would. No manager is run.
#pragma once

#include "probes/context.h"

namespace ortvet {

struct ProjectLocation {
  std::string directory;
  ProjectManager::Known manager = ProjectManager::pip;
  /// The names of the files that exist in `directory`. Empty if there is no such file.
  std::string manifest_file;
  std::string lock_file;
  /// The directories where the manager looks for the environment, in its order. They need not exist.
  Strings prefixes;
  /// The project's other environments, such as those for another version of Python.
  Strings other_prefixes;
  /// The interpreter of the first of `prefixes` that has one.
  std::optional<std::string> python;
  /// The paths whose change can change this location.
  Strings watched;

  /// The path that stands for the environment, whether or not the environment exists.
  std::string environment_path() const;
  /// The files that say which Python runs, and what a sync installs.
  Strings deciding_files() const;
};

/// The project whose files are in this directory. For a member of a uv workspace, that workspace.
std::optional<ProjectLocation> project_in(const Host& host, const std::string& directory);

/// The nearest project in or above a directory. A project that has neither a manager nor an environment is
/// skipped, because a requirements.txt alone says nothing about which Python is meant.
std::optional<ProjectLocation> project_around(const Host& host, const std::string& directory);

/// The project whose sync changes this environment, if there is one.
std::optional<ProjectLocation> project_of(const Host& host, const Environment& environment);

/// The host with the variables that this target's user has, which say where the managers keep their files.
Host host_for(const Host& host, const Target& target);

/// The directory of the shell's activated environment, or nothing. conda's base environment does not count,
/// because conda activates it in every shell.
std::string activated_prefix(const Variables& variables);

}  // namespace ortvet
