#include "fixes/planner.h"

#include "checks/packages/pinned_set.h"
#include "fixes/build_recipe.h"
#include "fixes/commands.h"
#include "fixes/dependencies/dependency_step.h"
#include "fixes/dockerfile.h"
#include "fixes/lock_advice.h"
#include "fixes/other_python.h"
#include "fixes/package_planner.h"
#include "fixes/projects/project_text.h"
#include "fixes/relax_requirements.h"
#include "fixes/solution_text.h"

namespace ortvet {
namespace {

constexpr std::size_t kMaxCombinations = 64;

/// A finding, and its remedies that can each be met from wheels.
struct Alternatives {
  std::string id;
  std::vector<const Remedy*> remedies;
};

/// A remedy that can be carried out here.
struct FeasibleRemedy {
  const Remedy* remedy = nullptr;
  Fix fix;
  bool caution = false;
  /// The packages that the remedy changes.
  Subjects packages;
  /// What a new environment must meet, if the fix is to use another Python.
  std::optional<Needs> in_other_python;
  /// As in PackagePlan.
  std::size_t loosened = 0;

  bool changes_packages() const { return remedy != nullptr && !remedy->needs.empty(); }
  bool changes_dependencies() const { return remedy != nullptr && remedy->dependencies; }
  bool is_safe() const { return changes_packages() && !caution; }
};

struct CombinedSolution {
  PackagePlan plan;
  std::vector<const Remedy*> remedies;
};

void leave_to_user(Step& step) {
  step.automatic = false;
  step.is_automatic_with_edits = false;
  step.environment_only.clear();
}

std::string sentences(const std::string& first, const std::string& second) {
  return std::string(trim(first + " " + second));
}

std::string text_of(const Remedy& remedy) {
  return remedy.lacks_device
             ? sentences(remedy.text,
                         "That alone is not enough here, as no device for this provider was found.")
             : remedy.text;
}

/// Tries each combination of one remedy per finding, because one change may fix several findings. In a tie,
/// the earlier remedies win. A single finding gets its recommended remedy.
std::optional<CombinedSolution> cheapest_combination(const PackagePlanner& planner,
                                                     const std::vector<Alternatives>& all) {
  std::size_t combinations = 1;
  for (const Alternatives& alternatives : all) {
    if (all.size() > 1)
      combinations = std::min(combinations * alternatives.remedies.size(), kMaxCombinations);
  }
  std::optional<CombinedSolution> best;
  for (std::size_t number = 0; number < combinations; ++number) {
    CombinedSolution combined;
    Needs needs;
    std::size_t digits = number;
    for (const Alternatives& alternatives : all) {
      combined.remedies.push_back(alternatives.remedies[digits % alternatives.remedies.size()]);
      digits /= alternatives.remedies.size();
      needs.merge(combined.remedies.back()->needs);
    }
    auto plan = planner.plan(needs);
    if (!plan) continue;
    combined.plan = *std::move(plan);
    if (!best || combined.plan.cost() < best->plan.cost()) best = std::move(combined);
  }
  return best;
}

class Planner {
 public:
  explicit Planner(const CheckContext& context) : context_(context), build_(context.build()) {}

  void add(Issue& issue) {
    Finding& finding = issue.finding;
    lacks_device_ = lacks_device_ || issue.lacks_required_device;
    std::string why_not;
    std::vector<FeasibleRemedy> feasible = feasible_remedies(issue, why_not);
    const auto is_from_registry = [](const FeasibleRemedy& one) {
      return one.changes_packages() || one.changes_dependencies();
    };
    if (std::ranges::none_of(feasible, is_from_registry)) {
      add_last_resorts(issue, why_not, feasible);
    } else if (const Remedy& best = issue.remedies.front();
               !best.needs.empty() && !best.fallback && !best.in_other_python &&
               find_by(feasible, &FeasibleRemedy::remedy, &best) == nullptr) {
      if (auto option = other_python(best.needs)) feasible.push_back(*std::move(option));
    }
    Alternatives alternatives{finding.id};
    for (const FeasibleRemedy& option : feasible) {
      finding.fixes.push_back(option.fix);
      std::ranges::copy(option.packages, std::back_inserter(finding.related));
      if (option.changes_packages()) alternatives.remedies.push_back(option.remedy);
    }
    if (finding.severity == Severity::info || feasible.empty()) return;
    const FeasibleRemedy& first = feasible.front();
    if (first.changes_packages()) {
      to_combine_.push_back(alternatives);
    } else if (first.changes_dependencies()) {
      dependencies_.emplace_back(finding.id, first.remedy);
    } else if (first.remedy != nullptr && first.remedy->edit) {
      add_once(fixed_by_build_, finding.id);
    } else if (first.in_other_python) {
      moved_.emplace_back(finding.id, first);
    } else {
      // What could not be checked is checked again after the other steps.
      add_manual(finding.id, first,
                 issue.lacks_required_device ? &before_
                 : issue.unknown             ? &last_
                                             : nullptr);
    }
  }

  std::vector<Step> finish() {
    add_other_python();
    std::optional<CombinedSolution> combined;
    // Findings are sorted with the root cause first, so the last finding is dropped first.
    while (!to_combine_.empty() && !(combined = cheapest_combination(packages(), to_combine_))) {
      after_.push_back(
          {"No set of releases fixes both this and the other problems; use a separate environment.",
           {},
           false,
           {to_combine_.back().id}});
      to_combine_.pop_back();
    }
    std::vector<Step> changes = combined ? packages().steps(combined->plan) : std::vector<Step>{};
    Strings notes;
    for (std::size_t i = 0; combined && i < to_combine_.size(); ++i) {
      const Remedy& remedy = *combined->remedies[i];
      for (Step& step : changes) {
        add_once(step.resolves, to_combine_[i].id);
        step.caution = step.caution || remedy.guess;
        if (remedy.guess || remedy.manual) leave_to_user(step);
        if (remedy.operations.empty()) add_once(notes, text_of(remedy));
      }
      if (!remedy.operations.empty())
        add_manual(to_combine_[i].id,
                   {&remedy, {.summary = text_of(remedy), .operations = remedy.operations}});
    }
    for (const std::string& note : notes) changes.front().summary = sentences(changes.front().summary, note);
    std::ranges::move(dependency_steps(), std::back_inserter(changes));
    if (build_ != nullptr && !fixed_by_build_.empty()) {
      after_.push_back(corrected_build(*build_));
      after_.back().resolves = fixed_by_build_;
    }
    std::vector<Step> steps;
    for (const auto* part : {&before_, &changes, &after_, &last_})
      steps.insert(steps.end(), part->begin(), part->end());
    for (Step& step : steps) {
      step.environment = context_.environment.id;
      if (lacks_device_ || context_.facts.image) leave_to_user(step);
      if (context_.facts.image) step.edits_project = false;
    }
    return steps;
  }

 private:
  /// Made on first use, as it parses the table of wheels.
  const PackagePlanner& packages() {
    return packages_ ? *packages_ : packages_.emplace(context_.inventory());
  }

  /// A file that shadows a package may break the installer too, so it is renamed first.
  static bool goes_first(const Remedy* remedy) {
    return remedy != nullptr && !remedy->operations.empty() &&
           std::holds_alternative<RenamePath>(remedy->operations.front());
  }

  std::optional<FeasibleRemedy> other_python(const Needs& needs) const {
    if (context_.facts.image) return std::nullopt;
    auto fix = fix_in_other_python(context_.inventory(), needs);
    if (!fix) return std::nullopt;
    return FeasibleRemedy{.fix = *std::move(fix), .in_other_python = needs};
  }

  /// One step for all findings, if one release fixes them all. Otherwise the last findings are left for
  /// later.
  std::vector<Step> dependency_steps() const {
    for (std::size_t count = dependencies_.size(); count > 0; --count) {
      const auto chosen = std::span(dependencies_).first(count);
      DependencyNeeds needs;
      for (const auto& [id, remedy] : chosen) needs.merge(remedy->dependencies.value_or(DependencyNeeds{}));
      auto step = plan_dependencies(context_, needs);
      if (!step) continue;
      Strings notes{step->summary};
      for (const auto& [id, remedy] : chosen) {
        add_once(step->resolves, id);
        add_once(notes, remedy->text);
        if (remedy->manual) leave_to_user(*step);
      }
      const bool lacks_device =
          std::ranges::any_of(chosen, [](const auto& one) { return one.second->lacks_device; });
      step->summary = text_of({.text = std::string(trim(join(notes, " "))), .lacks_device = lacks_device});
      if (step->operations.empty()) step->operations = {ManualStep{step->summary}};
      return {*std::move(step)};
    }
    return {};
  }

  /// If possible, one new environment is used for all findings that need another Python.
  void add_other_python() {
    Needs needs;
    for (const auto& [id, option] : moved_) needs.merge(option.in_other_python.value_or(Needs{}));
    const auto shared = moved_.size() > 1 ? other_python(needs) : std::nullopt;
    std::vector<Step> later = std::exchange(after_, {});
    for (const auto& [id, option] : moved_) add_manual(id, shared.value_or(option));
    std::ranges::move(later, std::back_inserter(after_));
  }

  /// The error is empty if there is nothing to do.
  Result<FeasibleRemedy> feasible_remedy(const Remedy& remedy) {
    if (context_.facts.image && !std::ranges::all_of(remedy.operations, fits_dockerfile)) return Error{};
    if (remedy.in_other_python) {
      auto there = other_python(remedy.needs);
      return there ? Result<FeasibleRemedy>(*std::move(there)) : Error{};
    }
    FeasibleRemedy option{&remedy, {.summary = text_of(remedy), .operations = remedy.operations}};
    Fix& fix = option.fix;
    if (remedy.edit && build_ != nullptr) fix.operations = preparations(*build_, *remedy.edit);
    if (remedy.dependencies) {
      const auto step = plan_dependencies(context_, *remedy.dependencies);
      ORTVET_TRY(step);
      fix = {.summary = sentences(step->summary, fix.summary), .operations = step->operations};
    }
    if (remedy.needs.empty()) return option;
    if (!takes_packages(context_.environment)) return Error{};
    const auto plan = packages().plan(remedy.needs);
    if (!plan) return Error{why_no_solution(context_.inventory(), remedy.needs)};
    if (plan->is_empty()) return Error{};
    const Solution* solution = &plan->solution;
    const Step step = packages().steps(*plan).front();
    option.loosened = plan->loosened();
    fix.summary = goes_first(&remedy) ? sentences(text_of(remedy), step.summary)
                                      : sentences(step.summary, text_of(remedy));
    fix.operations.insert(goes_first(&remedy) ? fix.operations.end() : fix.operations.begin(),
                          step.operations.begin(), step.operations.end());
    if (!solution->from_bounds && !solution->changes.empty())
      fix.cost = cost_of(packages().inventory(), *solution);
    option.caution = step.caution;
    for (const Change& change : solution->changes) {
      if (!change.implied) option.packages.push_back(Subject::package(change.name));
    }
    for (const auto* removed : {&solution->removed, &solution->overwritten}) {
      for (const Package* package : *removed) option.packages.push_back(Subject::package(package->name));
    }
    return option;
  }

  std::vector<FeasibleRemedy> feasible_remedies(const Issue& issue, std::string& why_not) {
    std::vector<FeasibleRemedy> feasible;
    for (const Remedy& remedy : issue.remedies) {
      if (remedy.fallback &&
          (remedy.in_other_python ? !feasible.empty()
                                  : std::ranges::any_of(feasible, &FeasibleRemedy::is_safe)))
        continue;
      const auto option = feasible_remedy(remedy);
      if (!option && why_not.empty()) why_not = option.error().message;
      const auto repeats = [&](const FeasibleRemedy& earlier) {
        return !earlier.fix.operations.empty() && earlier.fix.operations == option->fix.operations;
      };
      if (option && std::ranges::none_of(feasible, repeats)) feasible.push_back(*option);
    }

    if (std::ranges::any_of(feasible, &FeasibleRemedy::is_safe))
      std::erase_if(feasible,
                    [](const FeasibleRemedy& option) { return option.caution && option.remedy->fallback; });
    // A fix with a caution is recommended only if there is no other.
    // Nor is a fix that loosens more of a project's own requirements than another.
    std::ranges::stable_sort(feasible, {}, [](const FeasibleRemedy& option) {
      return std::pair(option.caution, option.changes_packages() ? option.loosened : 0);
    });
    return feasible;
  }

  /// Adds the options for when no wheel fits this Python: another Python, a source build, and the check's own
  /// advice.
  void add_last_resorts(Issue& issue, const std::string& why_not, std::vector<FeasibleRemedy>& feasible) {
    std::vector<FeasibleRemedy> others;
    if (!why_not.empty()) {
      issue.finding.evidence.push_back(why_not);
      for (const Remedy& remedy : issue.remedies) {
        if (auto option = others.empty() && !remedy.needs.empty() && takes_packages(context_.environment)
                              ? other_python(remedy.needs)
                              : std::nullopt)
          others.push_back(*std::move(option));
      }
    }
    if (issue.build_flags && !context_.facts.image) {
      for (Fix& fix : source_recipes(context_, *issue.build_flags))
        others.push_back({nullptr, std::move(fix)});
    }
    // A vendor's wheel is less trouble than a build.
    const std::string words = sentences(feasible.empty() && others.empty() ? why_not : "", issue.last_resort);
    if (!words.empty())
      others.insert(context_.is_jetson() ? others.begin() : others.end(), {nullptr, {words}});
    feasible.insert(feasible.end(), others.begin(), others.end());
  }

  void add_manual(const std::string& id, const FeasibleRemedy& option, std::vector<Step>* place = nullptr) {
    std::vector<Step>& steps = place != nullptr ? *place : goes_first(option.remedy) ? before_ : after_;
    const Operations operations =
        option.fix.operations.empty() ? Operations{ManualStep{option.fix.summary}} : option.fix.operations;
    const auto same = std::ranges::find(steps, operations, &Step::operations);
    if (same == steps.end()) {
      steps.push_back({.summary = option.fix.summary, .resolves = {id}, .operations = operations});
    } else {
      add_once(same->resolves, id);
    }
  }

  const CheckContext& context_;
  const Build* build_;
  std::optional<PackagePlanner> packages_;
  bool lacks_device_ = false;
  Strings fixed_by_build_;
  std::vector<Alternatives> to_combine_;
  std::vector<std::pair<std::string, FeasibleRemedy>> moved_;
  std::vector<std::pair<std::string, const Remedy*>> dependencies_;
  std::vector<Step> before_;
  std::vector<Step> after_;
  std::vector<Step> last_;
};

template <class FixOrStep>
void write_out(FixOrStep& one, const EnvironmentView& view) {
  one.commands = view.facts.image ? dockerfile_lines(one.operations, view)
                                  : shell_commands(one.operations, view.shell());
  one.diff = diff_of(one.operations);
}

/// The remedies for the machine change no package.
std::vector<Step> plan_machine(const CheckContext& context, Issues& issues) {
  std::vector<Step> steps;
  for (Issue& issue : issues) {
    Finding& finding = issue.finding;
    for (const Remedy& remedy : issue.remedies)
      write_out(finding.fixes.emplace_back(Fix{.summary = remedy.text, .operations = remedy.operations}),
                context);
    if (finding.severity != Severity::info && !finding.fixes.empty())
      steps.push_back({finding.fixes.front().summary, finding.fixes.front().commands, false, {finding.id}});
  }
  return steps;
}

}  // namespace

std::vector<Step> plan_fixes(const CheckContext& context, Issues& issues) {
  if (context.is_machine()) return plan_machine(context, issues);
  if (const Lock* lock = lock_of(context.goal)) {
    advise_on_lock(context, *lock, issues);
  } else if (context.goal.install) {
    add_request_remedies(context, issues);
  }
  Planner planner(context);
  for (Issue& issue : issues) {
    planner.add(issue);
    for (Fix& fix : issue.finding.fixes) write_out(fix, context);
  }
  std::vector<Step> steps = planner.finish();
  for (Step& step : steps) write_out(step, context);
  return steps;
}

}  // namespace ortvet
