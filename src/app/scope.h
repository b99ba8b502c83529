// Decides which environments to probe, from the command line and the settings.
#pragma once

#include "app/settings.h"
#include "probes/scanner.h"

namespace ortvet {

struct TargetOptions {
  Strings pythons;
  Strings libraries;
  Strings projects;
  bool all = false;
  std::string snapshot;
  bool preload_dlls = false;
  bool all_gpus = false;
  std::string platform;
  std::string python_version;

  bool names_target_platform() const { return !platform.empty() || !python_version.empty(); }
  bool names_any() const { return !pythons.empty() || !libraries.empty(); }
};

/// What to probe when the command line names no environment.
enum class Fallback : unsigned char { shell_python, configured_and_discovered };

Result<Scope> scope_for(const TargetOptions& where, Fallback fallback, const Settings& settings,
                        const Host& host);

}  // namespace ortvet
