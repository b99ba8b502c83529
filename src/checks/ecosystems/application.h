// The base of the ecosystems whose environments have an Application. Each states in one function how its
// runtime is changed.
#pragma once

#include "checks/ecosystems/ecosystem.h"

namespace ortvet {

class ApplicationEcosystem : public Ecosystem {
 public:
  std::string runtime_name(const System& /*system*/) const override { return "ONNX Runtime"; }
  std::string module() const override { return {}; }
  bool has_packages() const override { return false; }
  bool ships_providers_separately() const override { return false; }
  std::string why_no_dlpack() const override { return "ortvet finds DLPack only in the Python package"; }

  std::vector<Remedy> change_runtime(const EnvironmentView& view, const DependencyNeeds& needs) const final {
    return view.environment.application ? remedies_for(view, needs)
                                        : std::vector<Remedy>{{.text = "Check this environment again."}};
  }

  std::vector<Remedy> reinstall_runtime(const EnvironmentView& view) const override {
    return change_runtime(view, {.reinstall = true});
  }

  std::vector<Remedy> restore_provider_library(const EnvironmentView& view,
                                               const Provider& provider) const override {
    return change_runtime(view, {.provider = provider.name, .provider_files = true});
  }

  Remedy upgrade_runtime(const EnvironmentView& view, const Version& oldest) const override {
    return change_runtime(view, {.oldest = oldest}).front();
  }

  void offer_source_build(const Provider& provider, const Strings& flags, Issue& issue) const override {
    native_ecosystem().offer_source_build(provider, flags, issue);
  }

  Remedy debug_command(const EnvironmentView& /*view*/, const std::string& /*module*/) const override {
    return {.text = "Run your program with `ortvet run -- COMMAND`, to see what the runtime does in it."};
  }

  /// Only for an environment that has its application.
  virtual std::vector<Remedy> remedies_for(const EnvironmentView& view,
                                           const DependencyNeeds& needs) const = 0;
};

}  // namespace ortvet
