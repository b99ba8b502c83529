// The table of ecosystems: all that depends on an environment's kind. To add a kind, add a directory here and
// a row in ecosystem.cpp.
#pragma once

#include <span>

#include "knowledge/knowledge.h"
#include "probes/changes/install_signs.h"
#include "probes/context.h"
#include "probes/ecosystems/open_runtime.h"
#include "probes/loader/linkage.h"

namespace ortvet {

class PythonTrust;

/// What the discovery of one ecosystem passes on to the next, and to the scanner.
struct Discovery {
  /// The directories of the `search` setting.
  Strings search;
  /// Locations that discovery came across, and that may hold a runtime.
  Strings conda_prefixes;
  Strings node_modules;
  /// The directories in which a new environment would appear.
  Strings watched;
};

/// What the environments of one scan share.
struct ScanContext {
  const Host& host;
  const Knowledge& knowledge;
  PythonTrust& python_trust;
};

/// The environments of the project in one directory, by their paths.
struct ProjectEnvironments {
  /// Empty if the directory has no project of that ecosystem.
  std::string own;
  /// The project or its members, if they have the runtime or will have it after an install.
  Strings with_runtime;
};

/// A function before `read` is null if the ecosystem's environments cannot be found in that way.
struct EcosystemProbe {
  EnvironmentKind::Known kind;

  /// The paths of the environments in the usual places, sorted. Runs nothing.
  Strings (*discover)(const Host& host, Discovery& discovery);
  /// The environment's path for a configured name or path, whether or not the environment exists.
  std::string (*locate)(const Host& host, const std::string& given);
  /// Like `locate`, for a flag's value. Fails if the value is not an environment of this kind.
  Result<std::string> (*resolve)(const Host& host, const std::string& given);

  /// The environment's path, if a path that was given as a library is of this kind.
  std::optional<std::string> (*recognise)(const Host& host, const std::string& path);
  /// For --project. Python's projects are found by probes/projects, because their environments can move.
  ProjectEnvironments (*in_project)(const Host& host, const std::string& directory);
  /// Parts of the names of its manifests and locks, with spaces between them.
  std::string_view project_files;

  // `read` and `run` never fail: an error is recorded as one of the facts.
  /// Reads the facts from files. The failure is "not-run", or "start" if the files show that the environment
  /// cannot run.
  Environment (*read)(const Host& host, const Target& target, const Knowledge& knowledge);
  /// Gets the facts from files and child processes. Only for a host that may run programs.
  Environment (*run)(const ScanContext& scan, Target target);

  /// Prepares children for an environment that `run` has proven, so that they can run a model.
  Result<OpenRuntime> (*open)(const Host& host, const Target& target, const Environment& environment,
                              const Knowledge& knowledge);
  /// The files whose change can change the environment's facts.
  Strings (*watched_files)(const FileSystem& files, const Environment& environment);
  /// Where an installer writes. Before the first probe, only the environment's path is known.
  InstallFolders (*install_folders)(const FileSystem& files, const Environment& environment);
};

/// In the order of discovery.
std::span<const EcosystemProbe> ecosystem_probes();
const EcosystemProbe& ecosystem_probe_of(EnvironmentKind::Known kind);

}  // namespace ortvet
