// A Node.js project with onnxruntime-node.
#include "checks/ecosystems/application.h"
#include "formats/node/package_json.h"

namespace ortvet {

namespace {

/// A release that the table lacks is taken to be like the nearest older one.
std::string soname_of_release(const ArtifactsTable& table, const std::string& version) {
  std::string soname;
  for (const Artifact& release : table.release) {
    if (release.package == kNodePackage && version_or_zero(release.version) <= version_or_zero(version))
      soname = release.soname;
  }
  return soname;
}

class NodeEcosystem final : public ApplicationEcosystem {
 public:
  std::string noun() const override { return "Node.js project"; }
  std::string flag() const override { return "--project"; }
  std::string base_image(const EnvironmentView& /*view*/) const override { return "node:lts-slim"; }
  bool ships_providers_separately() const override { return true; }
  Strings registry_packages() const override { return {kNodePackage}; }

  std::string why_provider_file_is_missing() const override {
    return "the package's install script downloads that library, and the script was skipped or failed";
  }

  std::vector<Remedy> remedies_for(const EnvironmentView& view, const DependencyNeeds& needs) const override {
    return {{.text = view.environment.project ? ""
                                              : "Do that by installing the global package that has it again.",
             .dependencies = needs}};
  }

  std::optional<std::string> why_copies_conflict(const EnvironmentView& view, const RuntimeCopy& one,
                                                 const RuntimeCopy& other) const override {
    const std::string first = text_after(one.version, "", "-");
    const std::string second = text_after(other.version, "", "-");
    if (first == second || first.empty() || second.empty() || view.facts.system.os == "darwin")
      return std::nullopt;
    const std::string name = view.facts.system.is_windows()
                                 ? "onnxruntime.dll"
                                 : soname_of_release(view.knowledge.artifacts(), first);
    if (!view.facts.system.is_windows() && name != soname_of_release(view.knowledge.artifacts(), second))
      return std::nullopt;
    return fmt::format("both name their library {}, so the second binding gets the first one's library",
                       name);
  }

  Remedy debug_command(const EnvironmentView& view, const std::string& /*module*/) const override {
    const Application application = view.environment.application.value_or(Application{});
    const RuntimeCopy* copy = application.main_copy();
    return {.text = "Load the package by hand to see what happens.",
            .operations = {RunTool{{application.launcher.value_or(Launcher{}).path.value_or("node"), "-e",
                                    "require(process.argv[1])",
                                    copy != nullptr ? copy->path.value_or(kNodePackage) : kNodePackage}}}};
  }

  Remedy debug_start(const EnvironmentView& /*view*/, const Failure& failure) const override {
    return {
        .text =
            failure.kind == "unsupported"
                ? "Give an error from the browser's console to `ortvet explain`."
                : "Check that the project still exists, and that `node --version` prints 14 or later in it."};
  }
};

}  // namespace

const Ecosystem& node_ecosystem() {
  static const NodeEcosystem kEcosystem;
  return kEcosystem;
}

}  // namespace ortvet
