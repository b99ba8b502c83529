// A Maven or Gradle project, or the jars that one has built.
#include "checks/ecosystems/application.h"
#include "formats/java/pom.h"

namespace ortvet {

namespace {

class JavaEcosystem final : public ApplicationEcosystem {
 public:
  std::string noun() const override { return "Java application"; }
  std::string flag() const override { return "--library"; }
  Strings registry_packages() const override { return {kJavaCpuPackage, kJavaGpuPackage}; }
  std::string base_image(const EnvironmentView& view) const override {
    const Launcher java = view.environment.application.value_or(Application{}).launcher.value_or(Launcher{});
    const std::int64_t major = version_or_zero(java.version).part(0);
    return fmt::format("eclipse-temurin:{}-jre", major == 1 ? 8 : major == 0 ? 21 : major);
  }
  bool copies_share_files() const override { return true; }

  std::string why_provider_file_is_missing() const override {
    return "no jar on the class path has that library";
  }

  std::vector<Remedy> remedies_for(const EnvironmentView& view, const DependencyNeeds& needs) const override {
    DependencyNeeds whole = needs;
    whole.reinstall = needs.reinstall || needs.provider_files;
    if (view.environment.project) return {{.dependencies = whole}};
    return {
        {.text =
             whole.reinstall
                 ? "If you build this jar yourself, do not filter, minimise or relocate anything below "
                   "ai/onnxruntime."
                 : "If you build this jar yourself, `ortvet --project` gives the edit for your build file.",
         .dependencies = whole}};
  }

  Remedy debug_start(const EnvironmentView& view, const Failure& failure) const override {
    if (failure.kind != "unsupported") return {.text = "Correct that, and check again."};
    return {.text = view.environment.project ? "Build the project, and give the result with --library: the "
                                               "fat jar, or the directory of its jars."
                                             : "Check that the jar still exists, and can be read."};
  }
};

}  // namespace

const Ecosystem& java_ecosystem() {
  static const JavaEcosystem kEcosystem;
  return kEcosystem;
}

}  // namespace ortvet
