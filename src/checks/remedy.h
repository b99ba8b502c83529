// The ways to fix a finding, as a check states them.
#pragma once

#include "ortvet/operation.h"
#include "packages/needs.h"

namespace ortvet {

/// The changes that a source build needs.
struct BuildEdit {
  /// The names of flags to drop, and the flags to add. An added flag replaces any flag of the same name.
  Strings drop;
  std::vector<BuildFlag> add;
  /// For --cmake_extra_defines.
  std::map<std::string, std::string> defines;
  std::map<std::string, std::string> variables;
  /// Requirements to install in a separate build environment, such as "cmake>=3.28".
  Strings tools;
  /// What to do in the checkout first.
  Operations operations;
};

/// What must become true of the runtime that an Application has. Its release must always have a library for
/// the platform.
struct DependencyNeeds {
  std::optional<Version> oldest;
  /// A provider that it must have.
  std::string provider;
  /// The major version of CUDA that it must be built for. 0 for any.
  int cuda = 0;
  /// It has that provider, and the provider's own files must be added.
  bool provider_files = false;
  bool one_copy = false;
  bool install = false;
  bool reinstall = false;

  void merge(const DependencyNeeds& other) {
    oldest = std::max(oldest, other.oldest);
    if (provider.empty()) provider = other.provider;
    cuda = std::max(cuda, other.cuda);
    provider_files = provider_files || other.provider_files;
    one_copy = one_copy || other.one_copy;
    install = install || other.install;
    reinstall = reinstall || other.reinstall;
  }
};

/// One way to fix a finding.
struct Remedy {
  Needs needs;
  /// Shown after the planner's description of the package changes, or alone if no package changes.
  std::string text;
  /// The steps needed besides the package changes.
  Operations operations;
  /// The cause is not known, so the remedy may not help. It is never applied automatically.
  bool guess = false;
  /// The user must also change something by hand, so the remedy is never applied automatically.
  bool manual = false;
  /// Offered only if no set of wheels satisfies an earlier remedy.
  bool fallback = false;
  /// The remedy is not for this Python. It only states the needs that another Python must meet.
  bool in_other_python = false;
  std::optional<BuildEdit> edit;
  /// This machine lacks the provider's device, so the remedy is not enough by itself.
  bool lacks_device = false;
  /// For an application whose runtime comes from npm or Maven, in place of `needs`.
  std::optional<DependencyNeeds> dependencies;
};

}  // namespace ortvet
