#include "packages/minimal_change_solver.h"

#include "packages/app_solver.h"
#include "packages/log_only_plan.h"
#include "packages/overwritten_packages.h"

namespace ortvet {
namespace {

constexpr int kMaxChanges = 6;
constexpr int kMaxTries = 5000;

/// The rules of a search. They are relaxed one by one when there is no solution.
struct SolverPolicy {
  /// Do not combine a runtime with an onnx that it cannot read.
  bool keep_onnx_fitting;
  /// Do not replace a package that did not come from the package index.
  bool keep_vendor_build;
  /// Do not break the requirements of a package that is not in the tables. Keep the runtime and torch on the
  /// same CUDA.
  bool respect_others;
};

bool have_same_constraints(const PackageVersion& a, const PackageVersion& b) {
  return std::ranges::equal(a.constraints, b.constraints, [](const Constraint& one, const Constraint& other) {
    return one.slot == other.slot && one.specifier.str() == other.specifier.str();
  });
}

/// The releases that are worth trying, the nearest to `own` first. If `own` is null, the newest is first.
///
/// A release is left out if a later patch release of its series is as good: that one has the same
/// constraints, and meets each of `bounds` that the earlier one meets. A series is tried from its last patch
/// release down.
std::vector<const PackageVersion*> in_order_of_preference(const std::vector<const PackageVersion*>& ascending,
                                                          const Version* own,
                                                          const std::vector<const Constraint*>& bounds) {
  const auto is_as_good = [&](const PackageVersion& later, const PackageVersion& earlier) {
    return later.version.series() == earlier.version.series() && have_same_constraints(later, earlier) &&
           std::ranges::all_of(bounds, [&](const Constraint* bound) {
             return bound->specifier.allows(later.version) || !bound->specifier.allows(earlier.version);
           });
  };
  std::vector<const PackageVersion*> earlier_patches;
  std::vector<const PackageVersion*> nearest;
  std::vector<const PackageVersion*> above;
  std::vector<const PackageVersion*> below;
  for (std::size_t i = 0; i < ascending.size(); ++i) {
    const PackageVersion* package_version = ascending[i];
    const bool last_patch =
        i + 1 == ascending.size() || ascending[i + 1]->version.series() != package_version->version.series();
    if (own != nullptr && package_version->version == *own) {
      nearest.insert(nearest.begin(), package_version);
    } else if (last_patch && own != nullptr && package_version->version > *own) {
      above.push_back(package_version);
    } else if (last_patch) {
      below.insert(below.begin(), package_version);
    } else if (!is_as_good(*ascending[i + 1], *package_version)) {
      earlier_patches.push_back(package_version);
    }
  }
  for (std::size_t i = 0; i < std::max(above.size(), below.size()); ++i) {
    if (i < above.size()) nearest.push_back(above[i]);
    if (i < below.size()) nearest.push_back(below[i]);
  }
  for (const PackageVersion* patch : earlier_patches) {
    const auto last = std::ranges::find_if(nearest, [&](const PackageVersion* one) {
      return one->version > patch->version && one->version.series() == patch->version.series();
    });
    nearest.insert(std::next(last), patch);
  }
  return nearest;
}

class Search {
 public:
  Search(const Inventory& inventory, const Needs& needs, SolverPolicy policy)
      : inventory_(inventory), needs_(needs), policy_(policy) {
    for (const std::string& text : needs.packages) {
      const auto requirement = Requirement::parse(text);
      if (!requirement) continue;
      wanted_.push_back({inventory.slot_of(requirement->name), requirement->specifier});
      if (!requirement->extras.empty()) extras_[requirement->name] = requirement->bracketed_extras();
    }
    // The runtime is chosen first, so that the rest follow it.
    std::ranges::stable_partition(wanted_, [](const Constraint& wanted) { return wanted.slot == kRuntime; });
    for (const std::string& text : needs.limits) {
      if (const auto limit = Requirement::parse(text))
        limits_.push_back({inventory.slot_of(limit->name), limit->specifier, true});
    }
    for (const auto& [slot, installed] : inventory.installed()) {
      if (!policy.respect_others || inventory.is_listed(slot)) continue;
      std::ranges::copy(installed.constraints, std::back_inserter(of_others_));
      std::ranges::copy(installed.extra_constraints, std::back_inserter(of_others_));
    }
  }

  std::optional<Solution> run() {
    for (int changes = 0; changes <= kMaxChanges && std::exchange(cut_short_, false); ++changes) {
      if (extend(changes)) return solution();
    }
    return std::nullopt;
  }

 private:
  struct Violation {
    /// The slots whose change could fix the violation.
    Strings slots;
    bool implied = false;
    /// The needs require this change, so every solution has it.
    bool needed = false;
  };
  struct Choice {
    const PackageVersion* package_version;
    bool implied;
  };

  const PackageVersion* current(const std::string& slot) const {
    const auto found = chosen_.find(slot);
    return found == chosen_.end() ? inventory_.installed(slot) : found->second.package_version;
  }

  bool breaks(const Constraint& constraint) const {
    const PackageVersion* package_version = current(constraint.slot);
    return package_version != nullptr && !constraint.specifier.allows(package_version->version);
  }

  /// A need that no release can meet is returned first, which ends a hopeless branch at once.
  std::optional<Violation> unmet_need() const {
    Strings slots;
    const PackageVersion* runtime = current(kRuntime);
    if (needs_.runtime_from && (runtime == nullptr || !is_in(runtime->name, *needs_.runtime_from)))
      slots.emplace_back(kRuntime);
    if (needs_.gpu_fits && runtime != nullptr && runtime->gpu_misfit) add_once(slots, kRuntime);
    for (const Constraint& wanted : wanted_) {
      if (inventory_.is_listed(wanted.slot) && (current(wanted.slot) == nullptr || breaks(wanted)))
        add_once(slots, wanted.slot);
    }
    for (const std::string& slot : needs_.reinstalled) {
      if (inventory_.is_listed(slot) && !chosen_.contains(slot)) add_once(slots, slot);
    }
    if (slots.empty()) return std::nullopt;
    const auto hopeless =
        std::ranges::find_if(slots, [&](const std::string& slot) { return candidates(slot).empty(); });
    return Violation{.slots = {hopeless != slots.end() ? *hopeless : slots.front()}, .needed = true};
  }

  std::optional<Violation> broken_constraint() const {
    for (const auto& [slot, choice] : chosen_) {
      for (const Constraint& constraint : choice.package_version->constraints) {
        if (breaks(constraint)) return Violation{{constraint.slot}};
      }
    }
    for (const auto& [slot, package_version] : inventory_.installed()) {
      if (chosen_.contains(slot) || (!policy_.respect_others && !inventory_.is_listed(slot))) continue;
      for (const Constraint& constraint : package_version.constraints) {
        if (chosen_.contains(constraint.slot) && breaks(constraint)) return Violation{{slot}};
      }
    }
    return std::nullopt;
  }

  bool onnx_must_fit() const { return needs_.onnx_fits || policy_.keep_onnx_fitting; }

  /// This only rules candidates out, so an installed torch is never changed because of CUDA.
  bool cuda_must_fit() const {
    return policy_.respect_others &&
           !cuda_incompatible(inventory_.installed(kRuntime), inventory_.installed("torch"));
  }

  /// If the installed build cannot run on the GPU, that is a separate finding, with its own needs.
  bool gpu_must_fit() const {
    const PackageVersion* own = inventory_.installed(kRuntime);
    return needs_.gpu_fits || own == nullptr || !own->gpu_misfit;
  }

  std::optional<Violation> incompatible_pair() const {
    const PackageVersion* runtime = current(kRuntime);
    const PackageVersion* onnx = current("onnx");

    const bool unproven =
        needs_.onnx_fits && runtime != nullptr && onnx != nullptr && !(runtime->limits && onnx->limits);
    if (unproven || (onnx_must_fit() && onnx_incompatible(runtime, onnx)))
      return Violation{{"onnx", kRuntime}};
    return std::nullopt;
  }

  std::optional<Violation> missing_dependency() const {
    for (const auto& [slot, choice] : chosen_) {
      for (const Constraint& constraint : choice.package_version->constraints) {
        if (current(constraint.slot) == nullptr) return Violation{{constraint.slot}, true};
      }
    }
    return std::nullopt;
  }

  bool is_ruled_out(const std::string& slot, const PackageVersion& package_version) const {
    const auto any_forbids = [&](const std::vector<Constraint>& constraints) {
      return std::ranges::any_of(constraints, [&](const Constraint& c) {
        return c.slot == slot && !c.specifier.allows(package_version.version);
      });
    };
    const auto breaks_a_choice = [&](const Constraint& c) { return chosen_.contains(c.slot) && breaks(c); };
    if (package_version.gpu_misfit && gpu_must_fit()) return true;
    return any_forbids(wanted_) || any_forbids(limits_) || any_forbids(inventory_.machine_constraints()) ||
           std::ranges::any_of(package_version.constraints, breaks_a_choice) ||
           conflicts_with_a_choice(slot, package_version) ||
           std::ranges::any_of(
               chosen_,
               [&](const auto& entry) { return any_forbids(entry.second.package_version->constraints); }) ||
           any_forbids(of_others_);
  }

  bool conflicts_with_a_choice(const std::string& slot, const PackageVersion& package_version) const {
    const PackageVersion* runtime = chosen_.contains(kRuntime) ? current(kRuntime) : nullptr;
    if (slot == "onnx") return onnx_must_fit() && onnx_incompatible(runtime, &package_version);
    if (slot == "torch") return cuda_must_fit() && cuda_incompatible(current(kRuntime), &package_version);
    const bool torch_stays =
        std::ranges::none_of(wanted_, [&](const Constraint& c) { return c.slot == "torch" && breaks(c); });
    return slot == kRuntime && torch_stays && cuda_must_fit() &&
           cuda_incompatible(&package_version, current("torch"));
  }

  bool is_vendors(const std::string& slot) const {
    const PackageVersion* own = inventory_.installed(slot);
    return slot == kRuntime ? inventory_.view().has_vendor_runtime()
                            : own != nullptr && own->is_local_build();
  }

  std::vector<const PackageVersion*> candidates(const std::string& slot) const {
    if ((policy_.keep_vendor_build && is_vendors(slot)) || chosen_.contains(slot) ||
        is_in(slot, needs_.kept) || !inventory_.is_listed(slot))
      return {};
    const PackageVersion* own = is_in(slot, needs_.newest) ? nullptr : inventory_.installed(slot);
    const Version* near = needs_.near.contains(slot) ? &needs_.near.at(slot)
                          : own != nullptr           ? &own->version
                                                     : nullptr;
    std::vector<const Constraint*> bounds;
    for (const auto& [other, installed] : inventory_.installed()) {
      for (const auto* constraints : {&installed.constraints, &installed.extra_constraints}) {
        for (const Constraint& constraint : *constraints) {
          if (constraint.slot == slot) bounds.push_back(&constraint);
        }
      }
    }
    std::vector<const PackageVersion*> all;
    for (const std::string& name : slot == kRuntime ? runtime_names(inventory_, needs_) : Strings{slot}) {
      std::vector<const PackageVersion*> allowed;
      for (const PackageVersion& package_version : inventory_.installable_versions(name, slot)) {
        if (!is_ruled_out(slot, package_version)) allowed.push_back(&package_version);
      }
      std::ranges::copy(in_order_of_preference(allowed, near, bounds), std::back_inserter(all));
    }
    return all;
  }

  bool extend(int changes_left) {
    std::optional<Violation> violation;
    for (const auto find : {&Search::unmet_need, &Search::broken_constraint, &Search::incompatible_pair,
                            &Search::missing_dependency}) {
      if (!violation) violation = (this->*find)();
    }
    if (!violation) return true;
    if (!violation->implied && !violation->needed && changes_left-- == 0) {
      cut_short_ = true;
      return false;
    }
    for (const std::string& slot : violation->slots) {
      for (const PackageVersion* package_version : candidates(slot)) {
        if (++tries_ > kMaxTries) return false;
        chosen_[slot] = {package_version, violation->implied};
        if (extend(changes_left)) return true;
        chosen_.erase(slot);
      }
    }
    return false;
  }

  const Package* one_that_bounds(const std::string& name) const {
    for (const Package& package : inventory_.view().environment.packages) {
      for (const std::string& text : package.requirements) {
        const auto requirement = Requirement::parse(text);
        if (requirement && requirement->name == name && !requirement->specifier.empty() &&
            inventory_.applies(*requirement))
          return &package;
      }
    }
    return nullptr;
  }

  void add_changes(Solution& solution) const {
    const auto package_in = [&](const std::string& slot) {
      return inventory_.installed(slot) != nullptr ? inventory_.installed(slot)->package : nullptr;
    };
    for (const auto& [slot, choice] : chosen_) {
      solution.changes.push_back({slot, choice.package_version->name, choice.package_version->version,
                                  package_in(slot), choice.implied, "",
                                  extras_.contains(slot) ? extras_.at(slot) : "", choice.package_version});
      solution.changes.back().no_deps =
          std::ranges::any_of(choice.package_version->constraints, [&](const Constraint& constraint) {
            return constraint.slot == kRuntime && !constraint.undeclared &&
                   constraint.name != current(kRuntime)->name;
          });
    }
    std::ranges::stable_partition(solution.changes,
                                  [](const Change& change) { return change.slot == kRuntime; });
    for (const Constraint& wanted : wanted_) {
      if (inventory_.is_listed(wanted.slot) || (package_in(wanted.slot) != nullptr && !breaks(wanted)))
        continue;
      solution.changes.push_back(
          {wanted.slot, wanted.slot, std::nullopt, package_in(wanted.slot), false, wanted.specifier.str()});
      if (const Package* other = package_in(wanted.slot) != nullptr ? one_that_bounds(wanted.slot) : nullptr)
        solution.cautions.push_back(
            {Caution::Kind::may_break_requirement, other->name + " " + other->version, wanted.slot});
    }
    for (const std::string& slot : needs_.reinstalled) {
      if (!inventory_.is_listed(slot))
        solution.changes.push_back({slot, slot, std::nullopt, package_in(slot)});
    }
  }

  void add_bounds(Solution& solution) const {
    const auto add = [&](const std::vector<Constraint>& constraints, bool owner_changes) {
      for (const Constraint& constraint : constraints) {
        const auto target = chosen_.find(constraint.slot);
        const bool pinned = target != chosen_.end() && !target->second.implied;
        if (constraint.undeclared && !pinned && constraint.slot != kRuntime &&
            (owner_changes || current(constraint.slot) != nullptr) && !breaks(constraint))
          solution.bounds.push_back(constraint);
      }
    };
    add(inventory_.machine_constraints(), false);
    add(limits_, false);
    for (const auto& [slot, choice] : chosen_) add(choice.package_version->constraints, true);
    for (const auto& [slot, package_version] : inventory_.installed()) {
      if (!chosen_.contains(slot)) add(package_version.constraints, false);
    }
  }

  Solution solution() const {
    Solution solution;
    add_changes(solution);
    remove_overwritten(inventory_, needs_, solution);
    add_bounds(solution);
    const auto add_caution = [&](const Caution& caution) {
      if (std::ranges::count(solution.cautions, caution) == 0) solution.cautions.push_back(caution);
    };
    const EnvironmentView& view = inventory_.view();
    if (chosen_.contains(kRuntime)) {
      const auto owners = view.environment.runtime_packages();
      const Package* own = view.runtime_package();
      if (view.has_conflicting_runtimes() || (own != nullptr && own->name != current(kRuntime)->name))
        solution.removed = owners;
      // An installer would take the stub for the real onnxruntime.
      const Package* stub = view.environment.package(current(kRuntime)->name);
      if (stub != nullptr && stub->is_runtime_stub()) solution.removed.push_back(stub);
    }
    for (const auto& [slot, choice] : chosen_) {
      if (is_vendors(slot)) add_caution({Caution::Kind::replaces_vendor_build});
    }
    if (const Change* change = find_by(solution.changes, &Change::slot, kRuntime)) {
      const Distribution* distribution =
          find_by(view.knowledge.releases.distribution, &Distribution::name, change->name);
      if (distribution != nullptr && distribution->community)
        add_caution({Caution::Kind::community_build, change->name});
    }
    const PackageVersion* torch = current("torch");
    if (cuda_incompatible(current(kRuntime), torch) &&
        !cuda_incompatible(inventory_.installed(kRuntime), inventory_.installed("torch")))
      add_caution({Caution::Kind::other_cuda, torch->str()});
    for (const auto& [slot, package_version] : inventory_.installed()) {
      for (const auto* constraints : {&package_version.constraints, &package_version.extra_constraints}) {
        for (const Constraint& constraint : *constraints) {
          if (!chosen_.contains(slot) && chosen_.contains(constraint.slot) && breaks(constraint))
            add_caution({Caution::Kind::breaks_requirement, package_version.str(),
                         constraint.name + constraint.specifier.str()});
        }
      }
    }
    return solution;
  }

  const Inventory& inventory_;
  const Needs& needs_;
  SolverPolicy policy_;
  std::vector<Constraint> wanted_;
  std::vector<Constraint> limits_;
  /// What the packages that the search cannot change require, if the policy respects them.
  std::vector<Constraint> of_others_;
  std::map<std::string, std::string> extras_;
  std::map<std::string, Choice> chosen_;
  int tries_ = 0;
  /// The last round stopped a branch at the change limit, so a higher limit may succeed.
  bool cut_short_ = true;
};

/// If the runtime and onnx are already incompatible, that is a separate finding, with its own needs.
SolverPolicy strict_policy(const Inventory& inventory) {
  return {!onnx_incompatible(inventory.installed(kRuntime), inventory.installed("onnx")), true, true};
}

/// ortvet does not know conda's releases. So conda gets the bounds on the runtime, and the search does the
/// rest.
std::optional<Solution> solve_with_conda_build(const Inventory& inventory, Needs needs) {
  const Package* own = inventory.view().runtime_package();
  Change change{.slot = kRuntime, .name = "onnxruntime", .replaces = own};
  change.conda_build = std::exchange(needs.conda_build, {});
  Strings bounds;
  std::erase_if(needs.packages, [&](const std::string& text) {
    const Requirement requirement = Requirement::parse(text).value_or(Requirement{});
    if (requirement.name == kRuntime && !requirement.specifier.empty())
      bounds.push_back(requirement.specifier.str());
    return requirement.name == kRuntime;
  });
  change.specifier = join(bounds, ",");
  std::erase(needs.reinstalled, kRuntime);
  needs.runtime_from.reset();
  needs.gpu_fits = false;
  needs.kept = {kRuntime};
  auto solution = solve(inventory, needs);
  if (!solution) return std::nullopt;
  solution->changes.insert(solution->changes.begin(), change);
  for (const Package* owner : inventory.view().environment.runtime_packages()) {
    if (owner->installer != "conda") solution->removed.push_back(owner);
  }
  return solution;
}

}  // namespace

Strings runtime_names(const Inventory& inventory, const Needs& needs) {
  const PackageVersion* own = inventory.installed(kRuntime);
  const bool known =
      own != nullptr && inventory.view().knowledge.distribution(own->name, own->version.str()) != nullptr;
  Strings names = needs.runtime_from.value_or(Strings{known ? own->name : "onnxruntime"});
  if (own != nullptr)
    std::ranges::stable_partition(names, [&](const std::string& name) { return name == own->name; });
  return names;
}

std::optional<Solution> solve_strictly(const Inventory& inventory, const Needs& needs) {
  if (!needs.conda_build.empty()) return std::nullopt;
  if (!needs.apps.empty()) return solve_with_apps(inventory, needs, solve_strictly);
  return Search(inventory, needs, strict_policy(inventory)).run();
}

std::optional<Solution> solve(const Inventory& inventory, const Needs& needs) {
  if (is_known_from_log_only(inventory.view())) return plan_from_bounds(inventory, needs);
  if (!needs.apps.empty()) return solve_with_apps(inventory, needs, solve);
  if (!needs.conda_build.empty()) return solve_with_conda_build(inventory, needs);
  for (const SolverPolicy policy :
       {strict_policy(inventory), SolverPolicy{false, true, true}, SolverPolicy{false, true, false},
        SolverPolicy{false, false, true}, SolverPolicy{false, false, false}}) {
    if (auto solution = Search(inventory, needs, policy).run()) return solution;
  }
  return std::nullopt;
}

}  // namespace ortvet
