// What an install does to the one directory that all distributions of ONNX Runtime share.
#include "checks/checks.h"
#include "checks/packages/install_prediction.h"
#include "checks/runtime/failure_text.h"

namespace ortvet {

void check_planned_runtimes(const CheckContext& context, Issues& found) {
  Strings names;
  Strings evidence;
  const auto add = [&](const std::string& name, const std::string& how) {
    if (!is_in(name, names)) evidence.push_back(how);
    add_once(names, name);
  };
  for (const PlannedInstall& planned : context.prediction().installs) {
    if (planned.slot == kRuntime)
      add(planned.package_version.name, "pip would install " + planned.package_version.str() +
                                            (planned.needed_by.empty() ? "" : ", for " + planned.needed_by));
  }
  const bool from_index = !names.empty();
  for (const WheelName& file : context.prediction().wheel_files) {
    if (is_runtime_wheel(file, context.knowledge))
      add(file.package, fmt::format("pip would install {} {} from a file", file.package, file.version));
  }
  for (const RequestedPackage& requested : context.prediction().left_to_other_source) {
    if (requested.slot == kRuntime && !names.empty())
      add(requested.requirement.name, "you ask for " + requested.label());
  }
  if (names.empty()) return;
  for (const Package* owner : context.environment.runtime_packages()) {
    if (!is_in(owner->name, context.prediction().removed))
      add(owner->name, fmt::format("this environment has {} {}", owner->name, owner->version));
  }
  if (names.size() < 2) return;
  found.push_back({{.id = "ort.conflicting-packages"_id,
                    .title = prose_list(names) + " would overwrite each other's files",
                    .evidence = evidence}});
  std::ranges::transform(names, std::back_inserter(found.back().finding.subjects), Subject::package);
  found.back().needs_working_set = from_index;
  if (!from_index) found.back().remedies = {{.text = fmt::format("Uninstall {} first.", names.back())}};
}

void check_uninstalled_runtime(const CheckContext& context, Issues& found) {
  const InstallPrediction& prediction = context.prediction();
  const auto is_runtime = [&](const std::string& name) {
    return context.inventory().slot_of(name) == kRuntime;
  };
  const auto removed = std::ranges::find_if(prediction.removed, is_runtime);
  if (removed == prediction.removed.end()) return;
  const PlannedInstall* planned = prediction.planned(kRuntime);
  if (planned != nullptr && !planned->files_deleted) return;
  Strings left = planned != nullptr ? Strings{planned->package_version.name} : Strings{};
  for (const Package* owner : context.environment.runtime_packages()) {
    if (!is_in(owner->name, prediction.removed)) left.push_back(owner->name);
  }
  if (!left.empty()) {
    found.push_back(
        {{.id = "ort.conflicting-packages"_id,
          .subjects = {Subject::package(*removed), Subject::package(left.front())},
          .title = fmt::format("Uninstalling {} would also delete the files of {}", *removed, left.front()),
          .evidence = {"pip would still list " + left.front() +
                       " as installed, and would not install it again"}},
         {{.text = fmt::format("Uninstall both, and then install {}.", left.front())}}});
  } else if (context.goal.requires_runtime() ||
             std::ranges::none_of(prediction.wheel_files, is_runtime, &WheelName::package)) {
    found.push_back(inconclusive(
        "Which ONNX Runtime would be left is not known",
        {.message = *removed + " would be uninstalled, and no release that ortvet knows replaces it"}));
    found.back().finding.id = "install.not-judged"_id;
    found.back().remedies = {
        {.text = "Name the ONNX Runtime package in the command, or check again after the install."}};
    found.back().required = true;
  }
}

}  // namespace ortvet
