// The three kinds of program. ortvet does not see how a program was built, so it says what the next build
// needs.
#include "checks/ecosystems/application.h"

namespace ortvet {

namespace {

class ProgramEcosystem : public ApplicationEcosystem {
 public:
  std::string noun() const override { return "program"; }
  std::string flag() const override { return "--program"; }

  Remedy debug_start(const EnvironmentView& /*view*/, const Failure& failure) const override {
    return {.text = failure.kind == "unsupported" ? "Run ortvet on the system that the program is for."
                                                  : "Check that the program still exists, and can be read."};
  }
};

class ExecutableEcosystem final : public ProgramEcosystem {
 public:
  bool ships_providers_separately() const override { return true; }

  std::vector<Remedy> remedies_for(const EnvironmentView& view, const DependencyNeeds& needs) const override {
    const auto& links = view.environment.application.value().links;
    if (needs.oldest) {
      return {
          {.text = fmt::format(fmt::runtime(links && links->release
                                                ? "Build the program again with ONNX Runtime {} or later. It "
                                                  "accepts only the release that it was linked with."
                                                : "Give the program ONNX Runtime {} or later."),
                               needs.oldest->str())}};
    }
    if (needs.provider_files) return native_ecosystem().restore_provider_library(view, {});
    return needs.reinstall ? native_ecosystem().reinstall_runtime(view) : std::vector<Remedy>();
  }
};

class BundleEcosystem final : public ProgramEcosystem {
 public:
  std::string module() const override { return "onnxruntime"; }

  std::string why_provider_file_is_missing() const override {
    return "the runtime opens that library by itself, so PyInstaller leaves it out unless it is told to "
           "collect it";
  }

  std::vector<Remedy> remedies_for(const EnvironmentView& view, const DependencyNeeds& needs) const override {
    if (needs.provider_files) {
      return {{.text = "Build the bundle again, and add `--collect-binaries onnxruntime` to the pyinstaller "
                       "command. In a "
                       ".spec file, add `collect_dynamic_libs(\"onnxruntime\")` to `binaries`."}};
    }
    if (needs.reinstall || needs.install) {
      return {{.text = "Build the bundle again in an environment that has ONNX Runtime, and add "
                       "`--collect-all onnxruntime` to the "
                       "pyinstaller command. If the bundle is a directory, copy all of it."}};
    }
    const Provider* provider = view.knowledge.provider(needs.provider);
    if (!needs.oldest && (provider == nullptr || provider->distributions.empty())) return {};
    const std::string wanted = needs.oldest ? fmt::format("ONNX Runtime {} or later", needs.oldest->str())
                                            : provider->distributions.front();
    return {{.text = fmt::format("Install {} in the environment that builds the bundle, and build it again. "
                                 "`ortvet --python` with the "
                                 "same goal gives the command for that environment.",
                                 wanted)}};
  }
};

class DotnetEcosystem final : public ProgramEcosystem {
 public:
  bool copies_share_files() const override { return true; }

  std::string why_provider_file_is_missing() const override {
    return "the program's directory does not have that library";
  }

  std::vector<Remedy> remedies_for(const EnvironmentView& view, const DependencyNeeds& needs) const override {
    constexpr const char* kCpu = "Microsoft.ML.OnnxRuntime";
    const Application& application = view.environment.application.value();
    const RuntimeCopy* copy = application.main_copy();
    const bool has_gpu = std::ranges::any_of(
        application.copies, [](const RuntimeCopy& one) { return contains(one.package, ".Gpu"); });
    const std::string publish =
        fmt::format("publish it again with `-r {}`", runtime_id_of(application.platform));
    if (needs.reinstall || needs.provider_files)
      return {{.text = fmt::format("In the program's project, {}, and copy the whole directory. The package "
                                   "must have a library for that platform.",
                                   publish)}};
    const Provider* provider = view.knowledge.provider(needs.provider);
    if (provider != nullptr && provider->vendor != "nvidia") return {};
    const std::string package = has_gpu || provider != nullptr ? std::string(kCpu) + ".Gpu"
                                : copy != nullptr              ? copy->package
                                                               : kCpu;
    const std::string version =
        needs.oldest ? fmt::format("{}.*", needs.oldest->series())
                     : application.binding_version.value_or(copy != nullptr ? copy->version : "*");
    Remedy remedy{.text = fmt::format("In the program's project, change the package. Then {}.", publish)};
    for (const RuntimeCopy& other : application.copies) {
      if (!other.package.starts_with(package) || (package == kCpu && other.package != kCpu))
        remedy.operations.emplace_back(RunTool{{"dotnet", "remove", "package", other.package}});
    }
    remedy.operations.emplace_back(RunTool{{"dotnet", "add", "package", package, "--version", version}});
    return {remedy};
  }

 private:
  static std::string runtime_id_of(std::string platform) {
    for (const auto& [ours, theirs] : std::map<std::string, std::string>{{"windows", "win"},
                                                                         {"darwin", "osx"},
                                                                         {"x86_64", "x64"},
                                                                         {"aarch64", "arm64"},
                                                                         {"i686", "x86"},
                                                                         {"armv7l", "arm"},
                                                                         {" ", "-"}})
      platform = replace_all(std::move(platform), ours, theirs);
    return platform;
  }
};

}  // namespace

const Ecosystem* program_ecosystem(const Packaging& packaging) {
  static const ExecutableEcosystem kExecutable;
  static const BundleEcosystem kBundle;
  static const DotnetEcosystem kDotnet;
  if (packaging == Packaging::executable) return &kExecutable;
  if (packaging == Packaging::pyinstaller) return &kBundle;
  return packaging == Packaging::dotnet ? &kDotnet : nullptr;
}

}  // namespace ortvet
