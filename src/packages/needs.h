// What must become true for a finding to go away. Checks state needs; only the planner writes commands.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/strings.h"
#include "core/version.h"

namespace ortvet {

/// A placeholder package name for whichever distribution ships ONNX Runtime.
inline constexpr const char* kRuntime = "runtime";

struct Needs {
  /// Requirements such as "numpy<2" or "runtime>=1.21". Each package must be installed, and within bounds.
  Strings packages;
  /// The distributions that the runtime may come from, the preferred one first.
  std::optional<Strings> runtime_from;
  /// Packages that must be reinstalled. For the runtime, this also removes the other distributions.
  Strings reinstalled;
  /// The runtime reads what onnx writes.
  bool onnx_fits = false;
  /// Packages that, if they change, go to the newest release that fits instead of the nearest.
  Strings newest;
  /// Packages to leave as they are. This makes one alternative differ from another. A combined plan ignores
  /// it.
  Strings kept;
  /// Bounds that apply if the package is installed. They do not cause it to be installed.
  Strings limits;
  /// By package: the release to stay near, in place of the installed one.
  std::map<std::string, Version> near;

  /// The runtime's CUDA build runs on the GPUs in use.
  bool gpu_fits = false;
  /// If not empty, the runtime is a build from conda-forge, which conda chooses by these specs.
  Strings conda_build;
  /// Requirements on packages of apps.toml. Each is installed, and the other packages keep to its bounds.
  Strings apps;
  /// Requirements on those packages that are met if possible. Otherwise the nearest release is taken.
  Strings preferred;

  bool empty() const {
    return packages.empty() && !runtime_from && reinstalled.empty() && !onnx_fits && !gpu_fits &&
           conda_build.empty() && apps.empty();
  }
  void merge(const Needs& other);
};

/// Keeps the distributions that both lists allow. An absent list allows any.
void narrow_runtime_choice(std::optional<Strings>& choice, const Strings& allowed);

}  // namespace ortvet
