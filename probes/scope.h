// What a scan looks at.
#pragma once

#include "probes/context.h"

namespace ortvet {

struct Scope {
  std::vector<Target> chosen;
  bool discover = false;
  Strings search;
  bool with_kernels = true;
  bool with_runtime = true;
  bool with_onnx = true;
  /// As in Target.
  std::vector<ProviderDevice> devices;
  bool all_gpus = false;
  Strings only_providers;
  /// The locations that a build command names: SDK directories by kind, and programs by the tool that they
  /// stand for.
  std::map<std::string, std::string> sdks;
  std::map<std::string, std::string> tools;
  /// For how long an environment's new facts are held back during an install. Zero turns this off.
  std::chrono::seconds install_wait{0};
  /// The directory of the project around the working directory, if that project has an environment.
  std::string surrounding_project;
};

/// What to probe in an environment whose files have not changed. With `changes`, nothing. With `routine`,
/// everything except the proofs that passed on accelerators, because a program may be using those devices.
enum class ScanDepth : unsigned char { changes, routine, everything };

/// Receives the number of finished environments and the total. Several threads call it.
using ProgressCallback = std::function<void(std::size_t done, std::size_t total)>;

}  // namespace ortvet
