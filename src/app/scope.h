// Decides which environments to probe, from the command line and the settings.
#pragma once

#include "app/settings.h"
#include "probes/scanner.h"

namespace ortvet {

struct TargetOptions {
  Strings pythons;
  Strings libraries;
  Strings programs;
  Strings projects;
  bool all = false;
  std::string snapshot;
  /// With an image, the other paths are those of the image, `snapshot` is its host, and `platform` chooses
  /// it.
  std::string image;
  bool preload_dlls = false;
  bool all_gpus = false;
  std::string platform;
  std::string python_version;

  bool names_target_platform() const {
    return image.empty() && (!platform.empty() || !python_version.empty());
  }
  bool names_any() const {
    return !pythons.empty() || !libraries.empty() || !programs.empty() || !projects.empty();
  }
};

/// What to probe when the command line names no environment.
enum class Fallback : unsigned char {
  /// The shell's Python if it is activated or has ONNX Runtime, or else the project around the working
  /// directory.
  shell_or_project,
  /// The same, but a project that has no environment yet is skipped. An install or a build needs a Python.
  existing_python,
  /// Both, because a log may come from either.
  shell_and_project,
  configured_and_discovered
};

Result<Scope> scope_for(const TargetOptions& where, Fallback fallback, const Settings& settings,
                        const Host& host);

/// Adds the configured or discovered Python that has this path in its directory, if there is one. Discovery
/// does not start from the path, because a log may name any program.
Result<> add_owner_of(const std::string& path, const Settings& settings, const Host& host, Scope& scope);

}  // namespace ortvet
