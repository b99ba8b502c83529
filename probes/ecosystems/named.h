// Finds the environments that a flag or a setting names. A path may turn out to be of another kind than the
// flag's own: --library also takes a jar, a package of Node.js, and a program.
#pragma once

#include "probes/ecosystems/ecosystem.h"

namespace ortvet {

/// For a flag. Fails, and says what to give, if the value names no environment.
Result<Target> resolve_named(EnvironmentKind::Known flag, const Host& host, const std::string& given);

/// For a setting. The environment need not exist.
Target locate_named(EnvironmentKind::Known setting, const Host& host, const std::string& given);

/// The environments of a project that is not Python's. With `file`, only those of that manifest's ecosystem.
struct OtherProjects {
  std::vector<Target> with_runtime;
  /// The directory's own project, whether or not that has the runtime.
  std::optional<Target> own;
};

OtherProjects other_projects_in(const Host& host, const std::string& directory, const std::string& file = "");

/// The environments of the nearest such project in or above a directory, if that project has the runtime.
std::vector<Target> other_projects_around(const Host& host, const std::string& directory);

}  // namespace ortvet
