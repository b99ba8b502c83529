// Facts about the project that an environment belongs to. Its files decide what the next sync installs.
#pragma once

#include "ortvet/dependencies.h"

namespace ortvet {

/// `pip` stands for a plain virtual environment, with or without requirements files.
ORTVET_OPEN_ENUM(ProjectManager, pip, uv, poetry, pdm, pixi, pipenv, conda)

struct Project {
  std::string directory;
  ProjectManager manager;
  /// The manager's program, where it was found.
  std::optional<std::string> program;
  /// The names of the files in `directory`, such as "pyproject.toml" and "uv.lock".
  std::optional<std::string> manifest_file;
  std::optional<std::string> lock_file;
  Manifest manifest;
  /// What a plain sync installs from the lock into this environment. Empty if there is no lock.
  std::vector<PinnedPackage> locked;
  /// Why the manifest or the lock could not be read.
  std::optional<std::string> unreadable;
  ORTVET_FIELDS(directory, manager, program, manifest_file, lock_file, manifest, locked, unreadable)
};

}  // namespace ortvet
