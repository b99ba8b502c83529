// What a project's dependency files say. A manifest, such as pyproject.toml, has requirements. A lock has the
// exact packages that were chosen for them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/strings.h"
#include "ortvet/fields.h"

namespace ortvet {

/// A requirement in a manifest, in the terms of PEP 508 whatever the manifest's own syntax is.
struct DeclaredRequirement {
  /// The name, the extras and the specifier. Never a URL, which may hold credentials.
  std::string text;
  std::string marker;
  /// The dependency group or the extra that lists the requirement. Both are absent for a main dependency.
  std::optional<std::string> group;
  std::optional<std::string> extra;
  /// A plain sync installs the requirement.
  bool is_default = true;
  /// The package comes from a path, a URL, a repository or an index of its own.
  bool direct = false;
  /// The package comes from a conda channel.
  bool conda = false;
  /// 0 if it is not known.
  int line = 0;
  /// A direct package that comes from an index of its own.
  bool own_index = false;
  /// The file's name, for a direct package that is a wheel.
  std::string wheel;
  ORTVET_FIELDS(text, marker, group, extra, is_default, direct, conda, line, own_index, wheel)
};

struct Manifest {
  /// A specifier. Empty if any Python will do.
  std::string requires_python;
  std::vector<DeclaredRequirement> requirements;
  /// Bounds that apply if the package is installed.
  std::vector<DeclaredRequirement> constraints;
  /// Each replaces every requirement on its package. So one with a false marker keeps the package out.
  std::vector<DeclaredRequirement> overrides;
  /// The names of packages that are never installed.
  Strings excluded;
  /// The manifest names another index or a directory of wheels.
  bool other_sources = false;
  /// The main dependencies are not listed, because the build backend computes them.
  bool dynamic = false;
  /// The requirements files and the constraints files that the manifest includes, by their relative paths.
  Strings requirements_files;
  Strings constraints_files;
  /// The project's own package, normalised. Empty if it has no name.
  std::string name;
  /// The main requirements, or the Python requirement, are in Poetry's own table and not in [project].
  bool poetry_requirements = false;
  bool poetry_python = false;
  ORTVET_FIELDS(requires_python, requirements, constraints, overrides, excluded, other_sources, dynamic,
                requirements_files, constraints_files, name, poetry_requirements, poetry_python)
};

/// How one interpreter would get a locked package. `source`: only other platforms have wheels, so it would be
/// compiled. `source_only`: no platform has a wheel, which is usual for old pure Python packages. `none`: it
/// cannot be installed. `unlisted`: the lock does not name its files. `direct`: it comes from a path, a URL
/// or a repository.
ORTVET_OPEN_ENUM(PinnedForm, wheel, source, source_only, none, unlisted, direct, conda)

/// A package of a lock, as one interpreter would get it.
struct PinnedPackage {
  std::string name;
  std::string version;
  PinnedForm form;
  /// The names of the packages that require this one, if the lock says. The project itself is not
  /// among them.
  Strings needed_by;
  /// The package comes from another index than the default one, so the tables may not describe it.
  bool other_index = false;
  /// The package's wheel is for every platform, so it has no compiled code.
  bool is_pure = false;
  ORTVET_FIELDS(name, version, form, needed_by, other_index, is_pure)
};

/// Defined in formats/project/lock.h.
struct Lock;

}  // namespace ortvet
