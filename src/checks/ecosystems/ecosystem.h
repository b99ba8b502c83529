// What differs between the kinds of environment. A check asks its ecosystem for words and remedies, and never
// asks which ecosystem that is. Each ecosystem has one source file here, and is listed by `ecosystem_of`.
#pragma once

#include "checks/issue.h"
#include "knowledge/tables.h"
#include "packages/environment_view.h"

namespace ortvet {

class Ecosystem {
 public:
  Ecosystem() = default;
  Ecosystem(const Ecosystem&) = delete;
  Ecosystem& operator=(const Ecosystem&) = delete;
  virtual ~Ecosystem() = default;

  /// What an environment of this kind is called: "Python".
  virtual std::string noun() const = 0;
  /// The flag that names such an environment: "--python".
  virtual std::string flag() const = 0;
  /// The name of a runtime that belongs to no package.
  virtual std::string runtime_name(const System& system) const = 0;
  /// What a program imports. Empty if programs load a library instead.
  virtual std::string module() const = 0;
  /// Packages come from the package index, so the solver can change them and a goal can install more.
  virtual bool has_packages() const = 0;
  /// A build may list a provider whose library comes in another download.
  virtual bool ships_providers_separately() const = 0;
  virtual std::string why_no_dlpack() const = 0;

  virtual std::vector<Remedy> reinstall_runtime(const EnvironmentView& view) const = 0;
  virtual std::vector<Remedy> restore_provider_library(const EnvironmentView& view,
                                                       const Provider& provider) const = 0;
  virtual Remedy upgrade_runtime(const EnvironmentView& view, const Version& oldest) const = 0;
  /// Says how to get a provider that needs a build flag. `flags` lists every flag that the goal needs.
  virtual void offer_source_build(const Provider& provider, const Strings& flags, Issue& issue) const = 0;
  /// Shows the user a failure that ortvet cannot explain.
  virtual Remedy debug_command(const EnvironmentView& view, const std::string& module) const = 0;
  /// For an environment that could not be probed at all.
  virtual Remedy debug_start(const EnvironmentView& view, const Failure& failure) const = 0;

  /// A container image that has a recent glibc, and what else such an environment runs on.
  virtual std::string base_image(const EnvironmentView& /*view*/) const { return "debian:13-slim"; }

  // The rest is for environments that have an Application.

  /// The ways to meet these needs. There is at least one if they name an oldest release.
  virtual std::vector<Remedy> change_runtime(const EnvironmentView& /*view*/,
                                             const DependencyNeeds& /*needs*/) const {
    return {};
  }
  /// The runtime's packages in the table of artifacts, the usual one first.
  virtual Strings registry_packages() const { return {}; }
  /// A line of evidence, if there is a usual cause.
  virtual std::string why_provider_file_is_missing() const { return {}; }
  /// Each file is taken from the first copy that has it, as on a class path.
  virtual bool copies_share_files() const { return false; }
  /// Why one process cannot load both, if their releases show that.
  virtual std::optional<std::string> why_copies_conflict(const EnvironmentView& /*view*/,
                                                         const RuntimeCopy& /*one*/,
                                                         const RuntimeCopy& /*other*/) const {
    return std::nullopt;
  }
};

const Ecosystem& python_ecosystem();
const Ecosystem& native_ecosystem();
const Ecosystem& node_ecosystem();
const Ecosystem& java_ecosystem();
const Ecosystem* program_ecosystem(const Packaging& packaging);

/// Null for a kind that this version does not know, as a newer agent may send.
const Ecosystem* ecosystem_of(const Environment& environment);

/// Whether a goal can install into the environment, or build with it.
bool takes_packages(const Environment& environment);

}  // namespace ortvet
