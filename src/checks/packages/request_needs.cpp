#include "checks/packages/request_needs.h"

#include "checks/goal_needs.h"
#include "packages/app_solver.h"

namespace ortvet {
namespace {

/// Whether a release of the app that the user's bound rules out can be installed, and still has a runtime.
bool has_other_release(const Inventory& inventory, Requirement app) {
  if (std::exchange(app.specifier, {}).empty()) return false;
  const InstallCommand command = wheels_only_command(inventory.view());
  PipSimulator simulator(inventory);
  simulator.begin(command, {});
  return !runtimes_in(simulator.resolve({app}), inventory.view().knowledge).empty();
}

}  // namespace

bool has_installable_wheel(const Inventory& inventory, const RequestedPackage& requested) {
  const auto is_offered = [&](const std::string& name, const std::string& slot) {
    const Knowledge& knowledge = inventory.view().knowledge;
    if (knowledge.app_package(name) == nullptr) return !inventory.installable_versions(name, slot).empty();
    const auto releases = knowledge.wheels_of(name).published(
        name, inventory.wheel_tag().value_or(WheelTag{}), inventory.view().python().version);
    return std::ranges::any_of(*releases,
                               [](const Published& one) { return one.has_wheel && !one.release->yanked; });
  };
  return requested.state == InstallState::installed ||
         (is_offered(requested.requirement.name, requested.slot) &&
          (requested.lacking.empty() || requested.lacking == requested.requirement.name ||
           is_offered(requested.lacking, inventory.slot_of(requested.lacking)) ||
           (requested.is_in_apps_table && has_other_release(inventory, requested.requirement))));
}

Needs needs_of_request(const std::vector<RequestedPackage>& requested, const InstallPrediction& prediction,
                       Needs besides) {
  Needs needs;
  for (const RequestedPackage& one : requested) {
    if (one.is_in_apps_table) {
      needs.apps.push_back(one.requirement.str());
      continue;
    }
    Requirement requirement = one.requirement;
    const std::string name = std::exchange(requirement.name, one.slot);
    needs.packages.push_back(requirement.str());
    add_once(needs.newest, one.slot);
    if (one.reinstalled) add_once(needs.reinstalled, one.slot);
    if (one.slot == kRuntime) narrow_runtime_choice(needs.runtime_from, {name});
  }
  for (const Requirement& constraint : prediction.constraints) needs.limits.push_back(constraint.str());
  besides.merge(needs);
  // An extra, such as olive-ai[gpu], may be what brings the runtime.
  const PlannedInstall* runtime = prediction.planned(kRuntime);
  if (runtime != nullptr && !besides.runtime_from && besides.apps.empty() &&
      runtime->package_version.name != "onnxruntime")
    besides.runtime_from = Strings{runtime->package_version.name};
  return besides;
}

Needs needs_besides_request(const CheckContext& context) {
  const PlannedInstall* runtime = context.prediction().planned(kRuntime);
  Needs needs = runtime_needs_of_whole_goal(context);
  if (runtime != nullptr && runtime->package_version.cuda_build) needs.gpu_fits = true;
  return needs;
}

}  // namespace ortvet
