// An interpreter with its packages.
#include "checks/ecosystems/ecosystem.h"

namespace ortvet {
namespace {

class PythonEcosystem final : public Ecosystem {
 public:
  std::string noun() const override { return "Python"; }
  std::string flag() const override { return "--python"; }
  std::string runtime_name(const System& /*system*/) const override { return "onnxruntime"; }
  std::string module() const override { return "onnxruntime"; }
  bool has_packages() const override { return true; }
  bool ships_providers_separately() const override { return false; }
  std::string why_no_dlpack() const override { return "its OrtValue has no to_dlpack"; }

  std::string base_image(const EnvironmentView& view) const override {
    return fmt::format("python:{}-slim", version_or_zero(view.python().version).series());
  }

  std::vector<Remedy> reinstall_runtime(const EnvironmentView& view) const override {
    std::vector<Remedy> remedies;
    if (view.has_vendor_runtime()) {
      remedies.push_back({.text = "This build did not come from the package index. Install its original "
                                  "wheel again, with --force-reinstall."});
    }
    remedies.push_back({{.reinstalled = {kRuntime}}});
    return remedies;
  }

  std::vector<Remedy> restore_provider_library(const EnvironmentView& view,
                                               const Provider& /*provider*/) const override {
    return reinstall_runtime(view);
  }

  Remedy upgrade_runtime(const EnvironmentView& /*view*/, const Version& oldest) const override {
    return {{.packages = {fmt::format("{}>={}", kRuntime, oldest.str())}}};
  }

  void offer_source_build(const Provider& /*provider*/, const Strings& flags, Issue& issue) const override {
    issue.build_flags = flags;
  }

  Remedy debug_command(const EnvironmentView& view, const std::string& module) const override {
    return {.text = "Run the import by hand to see what happens.",
            .operations = {RunPython{view.environment.path, "import " + module}}};
  }

  Remedy debug_start(const EnvironmentView& view, const Failure& failure) const override {
    if (failure.kind == "start")
      return {.text =
                  "Check that this Python still exists. If a virtual environment's base Python is gone, "
                  "create the environment again."};
    return {.text =
                "Start this Python by hand to see what happens. Code runs at start-up from sitecustomize and "
                "from .pth files.",
            .operations = {RunPython{view.environment.path, "print(1)"}}};
  }
};

}  // namespace

const Ecosystem& python_ecosystem() {
  static const PythonEcosystem kEcosystem;
  return kEcosystem;
}

}  // namespace ortvet
