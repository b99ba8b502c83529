#include "checks/packages/package_set.h"

namespace ortvet {

const PackageVersion* PackageSet::at(const std::string& slot) const {
  if (const PlannedInstall* planned = prediction_.planned(slot)) return &planned->package_version;
  if (prediction_.replaces_all) return nullptr;
  const PackageVersion* installed = context_.inventory().installed(slot);
  return installed != nullptr && is_in(installed->name, prediction_.removed) ? nullptr : installed;
}

Strings PackageSet::slots() const {
  Strings slots;
  for (const PlannedInstall& planned : prediction_.installs) slots.push_back(planned.slot);
  for (const auto& [slot, installed] : context_.inventory().installed()) {
    if (at(slot) != nullptr) slots.push_back(slot);
  }
  remove_repeats(slots);
  return slots;
}

bool PackageSet::is_untested(const std::string& slot) const {
  return is_planned(slot) || (context_.environment.failure && is_from_index(slot));
}

bool PackageSet::is_from_index(const std::string& slot) const {
  const PackageVersion* installed = context_.inventory().installed(slot);
  if (installed == nullptr || installed->package == nullptr || at(slot) != installed) return false;
  return installed->package->installer != "conda" && !installed->is_local_build() &&
         (slot != kRuntime || !context_.has_vendor_runtime());
}

bool PackageSet::replaces_runtime() const {
  if (prediction_.replaces_all) return true;
  const Package* installed = context_.runtime_package();
  return (installed != nullptr && is_in(installed->name, prediction_.removed)) || is_planned(kRuntime) ||
         std::ranges::any_of(prediction_.requested, [](const RequestedPackage& requested) {
           return requested.slot == kRuntime && requested.state != InstallState::installed;
         });
}

bool PackageSet::ships(const Provider& provider) const {
  const std::string& runtime = at(kRuntime)->name;
  const auto is_there = [&](const Plugin& plugin) {
    return plugin.distribution == runtime || at(plugin.distribution) != nullptr;
  };
  return (provider.distributions.empty() && provider.plugins.empty()) ||
         is_in(runtime, provider.distributions) || std::ranges::any_of(provider.plugins, is_there);
}

std::string PackageSet::describe(const std::string& slot) const {
  return (is_planned(slot) ? prediction_.installed_by + " " : "this environment has ") + at(slot)->str();
}

Issue PackageSet::issue(Finding finding, const Strings& slots, std::vector<Remedy> remedies) const {
  Issue made{std::move(finding)};
  for (const std::string& slot : slots) {
    made.finding.subjects.push_back(subject(slot));
    made.needs_working_set = made.needs_working_set || is_planned(slot);
  }
  if (!made.needs_working_set || prediction_.pinned) made.remedies = std::move(remedies);
  return made;
}

}  // namespace ortvet
