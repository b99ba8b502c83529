#include "packages/app_solver.h"

namespace ortvet {
namespace {

std::vector<Requirement> parsed_requirements(const Strings& texts) {
  std::vector<Requirement> requirements;
  for (const std::string& text : texts) {
    if (auto requirement = Requirement::parse(text)) requirements.push_back(*std::move(requirement));
  }
  return requirements;
}

class AppSolver {
 public:
  AppSolver(const Inventory& inventory, const Needs& needs, Solver& solver)
      : inventory_(inventory),
        needs_(needs),
        solver_(solver),
        command_(wheels_only_command(inventory.view())),
        simulator_(inventory) {
    simulator_.use_undeclared_bounds();
    for (const Requirement& requirement : parsed_requirements(needs.preferred))
      simulator_.prefer(requirement);
  }

  std::optional<Solution> run() {
    const Resolution newest = resolve({});
    if (!has_one_runtime_at_most(newest)) return std::nullopt;
    if (auto solution = solve_within(newest)) return solution;
    // The newest apps leave no runtime that works, for example on this GPU. So the runtime is chosen first.
    Needs needs = without_apps(newest);
    if (!needs.runtime_from || needs.runtime_from->empty()) return std::nullopt;
    needs.packages.emplace_back(kRuntime);
    const auto alone = solver_(inventory_, needs);
    if (!alone) return std::nullopt;
    Strings pins;
    for (const Change& change : alone->changes) {
      if (change.version && !change.implied) pins.push_back(change.name + "==" + change.version->str());
    }
    const Resolution older = resolve(pins);
    return has_one_runtime_at_most(older) && runtimes(older) == runtimes(newest) ? solve_within(older)
                                                                                 : std::nullopt;
  }

 private:
  Strings runtimes(const Resolution& resolution) const {
    return runtimes_in(resolution, inventory_.view().knowledge);
  }

  bool has_one_runtime_at_most(const Resolution& resolution) const {
    return resolution.unmet.empty() && !resolution.gave_up && runtimes(resolution).size() <= 1;
  }

  Resolution resolve(const Strings& pins) {
    std::vector<Requirement> constraints = parsed_requirements(needs_.limits);
    std::ranges::copy(parsed_requirements(pins), std::back_inserter(constraints));
    for (const Constraint& constraint : inventory_.machine_constraints())
      constraints.push_back({constraint.slot, constraint.specifier});
    std::vector<Requirement> requirements = parsed_requirements(needs_.apps);
    const Strings names = runtime_names(inventory_, needs_);
    for (Requirement& requirement : parsed_requirements(needs_.packages)) {
      if (requirement.name != kRuntime) {
        // A plugin's own runtime is left to the solver, which can install the plugin without it.
        const bool is_plugin = inventory_.view().knowledge.plugin(requirement.name) != nullptr;
        (is_plugin ? constraints : requirements).push_back(std::move(requirement));
      } else if (names.size() == 1 && needs_.runtime_from) {
        requirement.name = names.front();
        requirements.push_back(std::move(requirement));
      }
    }
    simulator_.begin(command_, constraints);
    return simulator_.resolve(requirements);
  }

  Needs without_apps(const Resolution& resolution) const {
    Needs needs = needs_;
    needs.apps.clear();
    if (const Strings names = runtimes(resolution); !names.empty())
      narrow_runtime_choice(needs.runtime_from, names);
    return needs;
  }

  std::optional<Solution> solve_within(const Resolution& resolution) const {
    Needs needs = without_apps(resolution);
    std::ranges::copy(bounds_of_apps(inventory_, resolution.dependencies),
                      std::back_inserter(needs.packages));
    auto solution = solver_(inventory_, needs);
    if (!solution) return std::nullopt;
    const Knowledge& knowledge = inventory_.view().knowledge;
    std::map<std::string, Requirement> named;
    for (const Requirement& requirement : parsed_requirements(needs_.apps)) {
      Requirement& merged = named[requirement.name];
      for (const std::string& extra : requirement.extras) add_once(merged.extras, extra);
    }
    for (const auto& [name, candidate] : resolution.chosen) {
      const auto found = named.find(name);
      const std::string extras = found == named.end() ? "" : found->second.bracketed_extras();
      if (knowledge.app_package(name) == nullptr || (candidate.release == nullptr && extras.empty()))
        continue;
      const Package* replaced =
          candidate.release == nullptr ? nullptr : inventory_.view().environment.package(name);
      solution->changes.push_back(
          {name, name, *candidate.version, replaced, found == named.end(), "", extras});
    }
    return solution;
  }

  const Inventory& inventory_;
  const Needs& needs_;
  Solver& solver_;
  InstallCommand command_;
  PipSimulator simulator_;
};

}  // namespace

std::optional<Solution> solve_with_apps(const Inventory& inventory, const Needs& needs, Solver& solver) {
  return AppSolver(inventory, needs, solver).run();
}

InstallCommand wheels_only_command(const EnvironmentView& view) {
  InstallCommand command{.only_binary = {":all:"}};
  if (view.goal.install && !view.goal.install->commands.empty()) {
    command.overrides = view.goal.install->commands.back().overrides;
    command.excluded = view.goal.install->commands.back().excluded;
  }
  return command;
}

Strings bounds_of_apps(const Inventory& inventory, const std::vector<Dependency>& dependencies) {
  const Knowledge& knowledge = inventory.view().knowledge;
  Strings bounds;
  for (const Dependency& dependency : dependencies) {
    const Requirement& requirement = dependency.requirement;
    if (knowledge.app_package(dependency.owner) != nullptr && knowledge.has_wheels_of(requirement.name))
      bounds.push_back(inventory.slot_of(requirement.name) + requirement.specifier.str());
  }
  remove_repeats(bounds);
  return bounds;
}

}  // namespace ortvet
