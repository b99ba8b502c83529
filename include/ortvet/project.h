// Facts about the project that an environment belongs to. Its files decide what the next sync installs.
#pragma once

#include "ortvet/dependencies.h"

namespace ortvet {

/// `pip` stands for a plain virtual environment, with or without requirements files.
ORTVET_OPEN_ENUM(ProjectManager, pip, uv, poetry, pdm, pixi, pipenv, conda, npm, pnpm, yarn, bun, maven,
                 gradle)

/// The Python that a project's first sync would probably use.
struct ExpectedPython {
  std::string version;
  std::string wheel_tag;
  ORTVET_FIELDS(version, wheel_tag)
};

struct Project {
  std::string directory;
  ProjectManager manager;
  /// The manager's program, where it was found.
  std::optional<std::string> program;
  /// The names of the files in `directory`, such as "pyproject.toml" and "uv.lock".
  std::optional<std::string> manifest_file;
  std::optional<std::string> lock_file;
  Manifest manifest;
  /// What a plain sync installs from the lock into this environment. Empty if there is no lock. To keep
  /// snapshots small, this has only the packages that matter to ONNX Runtime, those that the manifest names,
  /// and those that have no wheel here.
  std::vector<PinnedPackage> locked;
  /// Why the manifest or the lock could not be read.
  std::optional<std::string> unreadable;
  /// False before the first sync. The environment's path is then where the interpreter will be, or the
  /// project's directory if that is not known.
  bool has_environment = true;
  /// Only without an environment: the Python that `locked` is for.
  std::optional<ExpectedPython> expected_python;
  /// For a member of a Node.js workspace or a module of a Java build: the directory that has the lock, and
  /// in which the manager is run.
  std::optional<std::string> workspace;
  /// The manager's major version, where the project's files show it.
  std::optional<int> manager_version;
  /// pnpm-workspace.yaml has settings for overrides or for install scripts.
  bool has_workspace_settings = false;
  /// Where Maven or Gradle keeps what it has downloaded.
  std::optional<std::string> package_cache;
  ORTVET_FIELDS(directory, manager, program, manifest_file, lock_file, manifest, locked, unreadable,
                has_environment, expected_python, workspace, manager_version, has_workspace_settings,
                package_cache)

  const std::string& root() const { return workspace ? *workspace : directory; }
};

}  // namespace ortvet
