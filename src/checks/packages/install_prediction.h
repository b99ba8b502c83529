// The predicted result of a `pip install`: for each requirement alone, and for all of them together.
#pragma once

#include "checks/check_context.h"

namespace ortvet {

/// A requirement that applies on this machine, for a package that the tables list.
struct RequestedPackage {
  Requirement requirement;
  std::string origin;
  InstallState state = InstallState::none;
  /// kRuntime, or the package's name.
  std::string slot;
  /// The package that cannot be installed: this package or a dependency. Empty if all can be installed.
  std::string lacking;
  std::string reason;
  /// The package's files are written again even if that release is installed.
  bool reinstalled = false;
  bool is_in_apps_table = false;
  /// For such a package: the distributions of ONNX Runtime that it needs.
  Strings runtimes;

  std::string label() const { return requirement.str() + (origin.empty() ? "" : " (" + origin + ")"); }
};

/// A release that pip would install.
struct PlannedInstall {
  PackageVersion package_version;
  std::string slot;
  bool compiled = false;
  /// Empty if the user asked for this package.
  std::string needed_by;
  bool no_deps = false;
  /// A later command uninstalls another distribution of ONNX Runtime, which has the same files.
  bool files_deleted = false;
};

/// pip would go back to a release of an app that lacks a requested extra.
struct MissingExtra {
  Requirement requirement;
  std::string extra;
  Version chosen;
  Version newest;
  /// Why the newest release does not fit.
  std::string reason;
};

struct InstallPrediction {
  std::vector<InstallVerdict> verdicts;
  std::vector<RequestedPackage> requested;
  /// The requirements that the package index cannot meet with wheels, in a command that names another source.
  std::vector<RequestedPackage> left_to_other_source;
  std::vector<Requirement> constraints;
  /// What the chosen apps require of the runtime, NumPy and the like, as in Needs.
  Strings app_bounds;
  std::vector<PlannedInstall> installs;
  /// The packages that a command uninstalls, and that no later command installs again.
  Strings removed;
  /// The wheels that are given as files. `wheel_files` fit this Python, and `wrong_wheels` do not.
  std::vector<WheelName> wheel_files;
  Strings wrong_wheels;
  /// The conflicting requirements as text, and the packages that they apply to.
  Strings conflict;
  Subjects conflicting;
  /// The requested packages that take part in the conflict.
  Strings blamed;
  std::vector<MissingExtra> missing_extras;
  bool gave_up = false;
  /// How evidence introduces a package: "uv.lock has" for a lock.
  std::string installed_by = "pip would install";
  /// Set for a lock: the packages that arrive, without a stub.
  std::optional<std::vector<PinnedPackage>> pinned;
  /// No installed package stays, as after a sync.
  bool replaces_all = false;
  /// Why the lock is not for this interpreter. Usually empty.
  std::string lock_refusal;

  const PlannedInstall* planned(const std::string& slot) const {
    return find_by(installs, &PlannedInstall::slot, slot);
  }
};

InstallPrediction predict_install(const Inventory& inventory, const InstallRequest& request);

/// False for a wheel with a runtime's name and no compiled code, which only stands in for that runtime.
bool is_runtime_wheel(const WheelName& file, const Knowledge& knowledge);

/// "Python 3.12 on win_arm64".
std::string python_and_platform(const EnvironmentView& context);

}  // namespace ortvet
