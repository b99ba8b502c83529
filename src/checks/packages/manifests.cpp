// What a manifest says besides its requirements: its Python, its conda packages, and its extras and groups.
#include "checks/checks.h"
#include "checks/packages/file_issues.h"
#include "checks/packages/install_prediction.h"

namespace ortvet {

void check_manifests(const CheckContext& context, Issues& found) {
  const InstallPrediction& prediction = context.prediction();
  const auto is_runtime = [&](const std::string& text) {
    return context.inventory().slot_of(text_after(text, "", "[<>=!~")) == kRuntime;
  };
  const PlannedInstall* planned = prediction.planned(kRuntime);
  for (const InstallCommand& command : context.goal.install.value().commands) {
    const std::string file = base_name(command.manifest_file);
    if (!allows_python(command.requires_python, context.python().version))
      found.push_back(unsupported_target(context, file, "it is for Python " + command.requires_python));
    if (command.manifest_file.empty()) continue;
    bool has_runtime = planned != nullptr;
    for (const RequirementLine& line : command.lines) {
      if (!is_runtime(line.text) || !context.inventory().applies({.marker = line.marker})) continue;
      has_runtime = true;
      const std::string name = text_after(line.text, "", "[<>=!~");
      if (line.kind != RequirementLine::Kind::conda_package || planned == nullptr ||
          planned->package_version.name == name)
        continue;
      const std::string& other = planned->package_version.name;
      found.push_back(
          {.finding = {.id = "ort.conflicting-packages"_id,
                       .subjects = {Subject::package(name), Subject::package(other)},
                       .title = fmt::format("{} and {} would overwrite each other's files", name, other),
                       .evidence = {fmt::format("{} takes {} from conda, and {} from pip", file, name,
                                                other)}},
           .remedies = {{.text = fmt::format("Remove one of them from {}.", file)}}});
    }
    Selection offered;
    for (const DeclaredRequirement& other : command.unselected) {
      if (is_runtime(other.text))
        (other.extra ? offered.extras : offered.groups)
            .push_back(other.extra.value_or(other.group.value_or("")));
    }
    if (!has_runtime && !offered.empty())
      found.push_back(file_not_judged(file + " has ONNX Runtime only in an extra or a group", {},
                                      how_to_select(offered)));
  }
}

}  // namespace ortvet
