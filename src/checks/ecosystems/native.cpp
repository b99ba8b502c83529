// A shared library that programs use through the C API.
#include "checks/ecosystems/ecosystem.h"

namespace ortvet {
namespace {

class NativeEcosystem final : public Ecosystem {
 public:
  std::string noun() const override { return "library"; }
  std::string flag() const override { return "--library"; }
  std::string runtime_name(const System& system) const override {
    return system.is_windows() ? "onnxruntime.dll" : "libonnxruntime";
  }
  std::string module() const override { return {}; }
  bool has_packages() const override { return false; }
  /// The npm and NuGet packages list the CUDA provider, but do not contain its library.
  bool ships_providers_separately() const override { return true; }
  std::string why_no_dlpack() const override {
    return "DLPack is part of the Python package, not of the C API";
  }

  std::vector<Remedy> reinstall_runtime(const EnvironmentView& /*view*/) const override {
    return {{.text = "Install or unpack this build again, with all its files."}};
  }

  std::vector<Remedy> restore_provider_library(const EnvironmentView& /*view*/,
                                               const Provider& /*provider*/) const override {
    return {{.text = "Put the provider libraries of this same build beside the runtime's library. Some "
                     "packages ship them separately."}};
  }

  Remedy upgrade_runtime(const EnvironmentView& /*view*/, const Version& oldest) const override {
    return {.text = fmt::format("Use ONNX Runtime {} or later.", oldest.str())};
  }

  void offer_source_build(const Provider& provider, const Strings& /*flags*/, Issue& issue) const override {
    issue.last_resort =
        fmt::format("Use a build that has this provider, or build with {}.", provider.build_flag);
  }

  Remedy debug_command(const EnvironmentView& view, const std::string& /*module*/) const override {
    if (view.facts.system.os != "linux")
      return {
          .text =
              "Run `ortvet snapshot` to see which libraries this library needs, and where each is found."};
    return {.text = "See how the loader resolves this library's dependencies.",
            .operations = {ListNeededLibraries{view.environment.path}}};
  }

  Remedy debug_start(const EnvironmentView& /*view*/, const Failure& /*failure*/) const override {
    return {.text = "Check that the library still exists, and can be read."};
  }
};

}  // namespace

const Ecosystem& native_ecosystem() {
  static const NativeEcosystem kEcosystem;
  return kEcosystem;
}

}  // namespace ortvet
