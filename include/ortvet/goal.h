#pragma once

#include <memory>
#include <string>

#include "core/strings.h"
#include "ortvet/build.h"
#include "ortvet/devices.h"
#include "ortvet/install.h"
#include "ortvet/model.h"
#include "ortvet/run.h"

namespace ortvet {

/// What the user needs from a machine. With nothing set, the goal is "what is installed works".
struct Goal {
  /// Full provider names.
  Strings providers;
  /// "GPU" or "NPU": some provider must work on such a device.
  Strings devices;
  /// The devices that `providers` must work on. A provider with no entry must work on its default device.
  std::vector<ProviderDevice> provider_devices;
  /// Packages are chosen for this GPU and driver, which the machine does not have yet.
  std::optional<NvidiaDriver> target_gpu;
  Strings cpu_features;
  bool training = false;
  bool ortmodule = false;
  bool dlpack = false;
  /// Models that must load.
  std::vector<Model> models;
  /// The models must also have run, according to the environment's trials.
  bool needs_trials = false;
  /// If a model has several trials, the one of this profile counts.
  std::string profile;
  /// Packages that must install from wheels, and work with the installed packages.
  std::optional<InstallRequest> install;
  /// A build that must be able to succeed.
  std::optional<BuildRequest> build;
  /// A program that was watched. It must have used the providers and the devices, and it is what is judged.
  std::shared_ptr<const ProgramRun> run;
  /// Those of `providers` that the user does not require. They are checked because the program asked for
  /// them.
  Strings program_providers;

  /// Finding ids to silence.
  Strings ignore;
  /// Warnings count as errors.
  bool strict = false;

  /// The ids of the environments to judge. Empty means all of them.
  Strings environments;
  /// One passing environment is enough.
  bool any_environment = false;
  /// The goal is about ONNX Runtime even if nothing is required, so a machine without it fails.
  bool expects_runtime = false;

  /// Fixes and a plan are wanted. They are most of the work, and change no verdict.
  bool with_plan = true;

  /// The devices that a provider must work on, as in ProviderDevice. There is at least one.
  Strings devices_of(const std::string& provider) const {
    Strings named;
    for (const ProviderDevice& one : provider_devices) {
      if (one.provider == provider) add_once(named, one.device);
    }
    return named.empty() ? Strings{""} : named;
  }
  /// The goal is about a future install or build, so a Python with no runtime is also checked.
  bool is_install_or_build() const { return install || build; }
  bool requires_runtime() const {
    return !providers.empty() || !devices.empty() || training || ortmodule || dlpack || !models.empty();
  }
};

}  // namespace ortvet
