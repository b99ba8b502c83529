#include "fixes/package_planner.h"

#include <bit>

#include "fixes/package_step.h"
#include "fixes/projects/lasting_bound.h"
#include "fixes/projects/project_step.h"
#include "fixes/stub_wheel.h"

namespace ortvet {
namespace {

/// Each subset of the project's limits may be tried. Any further limits are always kept.
constexpr std::size_t kMaxLoosenedLimits = 6;

}  // namespace

PackagePlanner::PackagePlanner(const Inventory& inventory) : inventory_(&inventory) {
  const EnvironmentView& view = inventory.view();
  const auto& project = view.environment.project;
  if (!project || !project->manifest_file) return;
  project_ = &*project;
  manager_ = manager_of(project->manager);
  const Package* own = view.environment.package(project->manifest.name);
  if (own == nullptr || !own->direct) return;
  without_project_ = view.environment;
  std::erase_if(without_project_.packages, [&](const Package& package) { return package.name == own->name; });
  inventory_ = &inventory_without_project_.emplace(view_without_project_.emplace(
      EnvironmentView{view.facts, without_project_, view.goal, view.knowledge, view.readings, view.today}));
}

Strings PackagePlanner::limits_of_project(const Needs& needs) const {
  const Strings runtimes = runtime_names(*inventory_, needs);
  const Manifest& manifest = project_->manifest;
  Strings limits;
  for (const auto* list : {&manifest.requirements, &manifest.constraints, &manifest.overrides}) {
    for (const DeclaredRequirement& declared : *list) {
      const auto requirement = applicable(*inventory_, declared);
      if (!requirement || requirement->specifier.empty()) continue;
      const std::string slot = inventory_->slot_of(requirement->name);
      const bool is_in_use =
          declared.is_default || inventory_->view().environment.package(requirement->name) != nullptr;
      if (is_in_use && inventory_->is_listed(slot) &&
          (slot != kRuntime || is_in(requirement->name, runtimes)))
        add_once(limits, requirement->name + requirement->specifier.str());
    }
  }
  return limits;
}

/// If the locked release meets the needs, the project's files do not have to change.
Needs PackagePlanner::near_the_lock(Needs needs) const {
  const Strings runtimes = runtime_names(*inventory_, needs);
  for (const PinnedPackage& pinned : project_->locked) {
    const std::string slot = inventory_->slot_of(pinned.name);
    const auto version = Version::parse(pinned.version);
    if (version && (slot != kRuntime || is_in(pinned.name, runtimes))) needs.near.try_emplace(slot, *version);
  }
  return needs;
}

std::optional<PackagePlan> PackagePlanner::plan_within(const Needs& needs) const {
  auto solution = solve(*inventory_, needs);
  if (!solution) return std::nullopt;
  auto changes = project_changes(*inventory_, *manager_, needs, *solution);
  return PackagePlan{*std::move(solution), std::move(changes)};
}

/// Prefers older releases to a higher Python requirement for the project.
PackagePlan PackagePlanner::for_every_python(PackagePlan plan, Needs needs) const {
  const auto oldest = oldest_python(project_->manifest.requires_python);
  if (!oldest || !plan.project || !plan.project->python) return plan;
  for (const Change& change : plan.solution.changes) {
    const auto& releases = inventory_->installable_versions(change.name, change.slot);
    const auto too_new = std::ranges::find_if(releases, [&](const PackageVersion& release) {
      return oldest_python_of(*inventory_, release) > oldest;
    });
    if (too_new != releases.end() && !change.implied)
      needs.limits.push_back(change.name + "<" + too_new->version.str());
  }
  auto older = plan_within(needs);
  return older && older->cost() <= plan.cost() && older->project && !older->project->python
             ? *std::move(older)
             : std::move(plan);
}

std::optional<PackagePlan> PackagePlanner::plan(const Needs& needs) const {
  if (!is_in_project() || inventory_->view().goal.install) {
    auto solution = solve(*inventory_, needs);
    if (!solution) return std::nullopt;
    PackagePlan plan{*std::move(solution)};
    if (is_in_project() && manager_->traits().has_commands)
      plan.project = fail("these packages are not from the project's files");
    return plan;
  }
  const Strings limits = limits_of_project(needs);
  const std::size_t count = std::min(limits.size(), kMaxLoosenedLimits);
  const Needs near_lock = near_the_lock(needs);
  std::optional<PackagePlan> best;
  for (std::size_t dropped = 0; dropped <= count && !(best && best->solution.cautions.empty()); ++dropped) {
    for (unsigned subset = 0; subset < 1U << count; ++subset) {
      if (std::cmp_not_equal(std::popcount(subset), dropped)) continue;
      Needs within = near_lock;
      for (std::size_t i = 0; i < limits.size(); ++i) {
        if (i >= count || ((subset >> i) & 1U) == 0) within.limits.push_back(limits[i]);
      }
      auto found = plan_within(within);
      if (found && (!best || found->cost() < best->cost()))
        best = for_every_python(*std::move(found), within);
    }
  }
  return best;
}

std::vector<Step> PackagePlanner::steps(const PackagePlan& plan) const {
  const Solution& solution = plan.solution;
  const bool is_managed = is_in_project() && manager_->traits().has_commands;
  std::vector<Step> steps;
  if (!solution.changes.empty()) {
    steps.push_back(
        step_for(inventory_->view(), solution,
                 {outdated_stubs(*inventory_, solution),
                  is_managed ? std::vector<MakeStubWheel>{} : stubs_to_install(*inventory_, solution)}));
  }
  if (plan.project && plan.project->empty()) return steps;
  auto lasting = plan.project ? project_step(*inventory_, *project_, *manager_, *plan.project, solution)
                              : Result<Step>(plan.project.error());
  if (!lasting) {
    const std::string advice = fmt::format("Record the change in {} yourself: ortvet cannot, because {}.",
                                           project_->manifest_file.value_or(""), lasting.error().message);
    if (steps.empty()) return {{.summary = advice, .operations = {ManualStep{advice}}}};
    steps.back().summary += fmt::format(" The next `{}` may undo this. {}", sync_command(*project_), advice);
    return steps;
  }
  if (is_managed && !steps.empty()) {
    if (steps.back().automatic) lasting->environment_only = steps.back().operations;
    steps.clear();
  }
  steps.push_back(*std::move(lasting));
  return steps;
}

}  // namespace ortvet
