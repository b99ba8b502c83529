#include "fixes/relax_requirements.h"

#include "checks/packages/request_needs.h"
#include "fixes/app_variants.h"
#include "packages/minimal_change_solver.h"

namespace ortvet {
namespace {

constexpr std::size_t kMaxLoosened = 10;
constexpr std::size_t kMaxSets = 3;

/// The packages that are kept from the request, and the labels of the others.
struct Variant {
  /// Empty if the request does not decide the runtime.
  std::string runtime;
  std::vector<RequestedPackage> requested;
  Strings left_out;
  /// The requirements on apps that were changed so that they bring this runtime, in words.
  Strings swaps;
  /// The apps that bring another runtime in any form.
  Strings obstacles;
};

/// The runtimes that could be the only one installed. Special builds come first, because a user who chose one
/// wants its features.
Strings possible_runtimes(const Inventory& inventory, const InstallPrediction& prediction,
                          const Needs& besides) {
  Strings runtimes;
  bool apps_bring_one = false;
  for (const RequestedPackage& requested : prediction.requested) {
    if (requested.slot == kRuntime && has_installable_wheel(inventory, requested))
      add_once(runtimes, requested.requirement.name);
    for (const std::string& name : requested.runtimes) {
      apps_bring_one = true;
      add_once(runtimes, inventory.installable_versions(name, kRuntime).empty() ? "onnxruntime" : name);
    }
  }
  if (const PackageVersion* own = inventory.installed(kRuntime);
      own != nullptr && runtimes == Strings{"onnxruntime"} && !is_in(own->name, prediction.removed))
    add_once(runtimes, own->name);
  std::erase_if(runtimes, [&](const std::string& name) {
    return besides.runtime_from && !is_in(name, *besides.runtime_from);
  });
  if (runtimes.empty() && apps_bring_one) runtimes = besides.runtime_from.value_or(Strings{});
  std::ranges::stable_partition(runtimes, [](const std::string& name) { return name != "onnxruntime"; });
  if (runtimes.empty()) runtimes.emplace_back();
  return runtimes;
}

Variant variant_for(const Inventory& inventory, const InstallPrediction& prediction,
                    const std::string& runtime) {
  Variant variant{runtime};
  for (const RequestedPackage& requested : prediction.requested) {
    const bool brings_another = !requested.runtimes.empty() && requested.runtimes != Strings{runtime};
    if (const auto other =
            brings_another ? variant_of_app(inventory, requested.requirement, runtime) : std::nullopt) {
      variant.swaps.push_back(fmt::format("ask for {} instead of {}", other->str(), requested.label()));
      variant.requested.push_back({*other, "", InstallState::wheel, other->name});
      variant.requested.back().is_in_apps_table = true;
    } else if (has_installable_wheel(inventory, requested) &&
               (requested.slot != kRuntime || requested.requirement.name == runtime)) {
      variant.requested.push_back(requested);
      if (brings_another) add_once(variant.obstacles, requested.requirement.name);
    } else {
      variant.left_out.push_back(requested.label());
    }
  }
  remove_repeats(variant.left_out);
  return variant;
}

/// The sets of requirements to relax, by size: none, each one, each pair, then all. The runtime is relaxed
/// last. A frozen file pins many of the apps' dependencies, so those are suspects only if something points to
/// them.
std::vector<std::vector<std::vector<std::size_t>>> ways_to_loosen(
    const std::vector<RequestedPackage>& requested, const InstallPrediction& prediction) {
  std::vector<std::size_t> bounded;
  for (std::size_t i = 0; i < requested.size(); ++i) {
    if (!requested[i].requirement.specifier.empty()) bounded.push_back(i);
  }
  std::ranges::stable_partition(bounded, [&](std::size_t i) { return requested[i].slot != kRuntime; });
  std::vector<std::size_t> suspects = bounded;
  std::erase_if(suspects, [&](std::size_t i) {
    const RequestedPackage& one = requested[i];
    return bounded.size() > kMaxLoosened && one.is_in_apps_table && one.runtimes.empty() &&
           one.state <= InstallState::wheel && one.lacking.empty() && !is_in(one.slot, prediction.blamed);
  });
  std::vector<std::vector<std::vector<std::size_t>>> levels{{{}}, {}, {}};
  for (std::size_t i = 0; suspects.size() <= kMaxLoosened && i < suspects.size(); ++i) {
    levels[1].push_back({suspects[i]});
    for (std::size_t j = 0; j < i; ++j) levels[2].push_back({suspects[j], suspects[i]});
  }
  if (suspects.size() > 2 && suspects != bounded) levels.push_back({suspects});
  if (bounded.size() > 2) levels.push_back({bounded});
  return levels;
}

std::optional<Remedy> try_set(const Inventory& inventory, const InstallPrediction& prediction, Needs besides,
                              Variant variant, const std::vector<std::size_t>& loosened, bool strictly) {
  const std::vector<RequestedPackage> original = variant.requested;
  std::map<std::string, Version> near;
  for (const std::size_t i : loosened) {
    RequestedPackage& requested = variant.requested[i];
    if (requested.is_in_apps_table) besides.preferred.push_back(requested.requirement.str());
    for (const Version& mentioned : std::exchange(requested.requirement.specifier, {}).mentioned_versions())
      near.emplace(requested.slot, mentioned);
  }
  const bool has_apps = std::ranges::any_of(original, &RequestedPackage::is_in_apps_table);
  if (has_apps && !variant.runtime.empty()) narrow_runtime_choice(besides.runtime_from, {variant.runtime});
  Remedy remedy{needs_of_request(variant.requested, prediction, besides)};
  remedy.needs.near = near;
  const auto solution = (strictly ? solve_strictly : solve)(inventory, remedy.needs);
  if (!solution) return std::nullopt;

  Strings edits = variant.swaps;
  for (const std::size_t i : loosened) {
    const Change* change = find_by(solution->changes, &Change::slot, original[i].slot);
    const PackageVersion* installed = inventory.installed(original[i].slot);
    const auto version = change != nullptr      ? change->version
                         : installed != nullptr ? std::optional(installed->version)
                                                : std::nullopt;
    if (version && !original[i].requirement.specifier.allows(*version))
      edits.push_back(
          fmt::format("ask for {}{}=={} instead of {}", change != nullptr ? change->name : installed->name,
                      original[i].requirement.bracketed_extras(), version->str(), original[i].label()));
  }
  if (!variant.left_out.empty()) edits.push_back("leave out " + prose_list(variant.left_out));
  for (const Change& change : solution->changes) {
    if (change.no_deps) edits.push_back(fmt::format("always install {} with --no-deps", change.name));
  }
  if (!edits.empty()) remedy.text = fmt::format("From now on, {}.", prose_list(edits));
  const auto commands = inventory.view().goal.install.value_or(InstallRequest{}).commands;
  if (std::ranges::any_of(commands, &InstallCommand::hashes)) {
    remedy.text += " Update the hashes to match.";
  } else if (std::ranges::any_of(commands, &InstallCommand::other_sources)) {
    remedy.text += " Add your own index options.";
  }
  if (has_apps && !commands.empty() &&
      !(commands.back().overrides.empty() && commands.back().excluded.empty()))
    remedy.text += " Add your own overrides and exclusions.";
  remedy.text = trim(remedy.text);
  remedy.manual = !remedy.text.empty();
  if (solution->changes.empty()) remedy.needs = {};
  return remedy.manual || !remedy.needs.empty() ? std::optional(remedy) : std::nullopt;
}

std::vector<Remedy> nearest_of(const Inventory& inventory, const InstallPrediction& prediction,
                               const Needs& besides, const Variant& variant, bool strictly) {
  std::vector<Remedy> remedies;
  for (const auto& level : ways_to_loosen(variant.requested, prediction)) {
    for (const auto& loosened : level) {
      if (auto remedy = remedies.size() < kMaxSets
                            ? try_set(inventory, prediction, besides, variant, loosened, strictly)
                            : std::nullopt)
        remedies.push_back(*std::move(remedy));
    }
    if (!remedies.empty()) break;
  }
  return remedies;
}

/// For a runtime that the user chose, next to apps that always bring another one.
std::optional<Remedy> swap_after_install(const Inventory& inventory, const InstallPrediction& prediction,
                                         const Variant& variant) {
  Needs needs{
      .packages = prediction.app_bounds, .runtime_from = Strings{variant.runtime}, .newest = {kRuntime}};
  for (const RequestedPackage& requested : variant.requested) {
    if (requested.slot == kRuntime)
      needs.packages.push_back(kRuntime + requested.requirement.specifier.str());
  }
  if (variant.runtime == "onnxruntime" || !solve(inventory, needs)) return std::nullopt;
  const bool is_there = inventory.view().environment.package(variant.runtime) != nullptr ||
                        std::ranges::any_of(prediction.installs, [&](const PlannedInstall& one) {
                          return one.package_version.name == variant.runtime;
                        });
  return Remedy{.text = fmt::format("To use {} with {}, run the install {}, and then run `ortvet fix`. That "
                                    "removes the other runtime, and keeps it out.",
                                    variant.runtime, prose_list(variant.obstacles),
                                    is_there ? "as it is" : "with " + variant.runtime + " added")};
}

struct WorkingSets {
  std::vector<Remedy> sets;
  /// The way to keep a special runtime, if no set has it.
  std::optional<Remedy> swap;
};

WorkingSets nearest_working_sets(const CheckContext& context, const InstallPrediction& prediction) {
  const Inventory& inventory = context.inventory();
  const Needs besides = needs_besides_request(context);
  std::vector<Remedy> sets;
  std::optional<Remedy> swap;
  for (const std::string& runtime : possible_runtimes(inventory, prediction, besides)) {
    const Variant variant = variant_for(inventory, prediction, runtime);
    if (!variant.obstacles.empty()) {
      if (sets.empty() && !swap) swap = swap_after_install(inventory, prediction, variant);
      continue;
    }
    auto found = nearest_of(inventory, prediction, besides, variant, true);
    if (found.empty()) found = nearest_of(inventory, prediction, besides, variant, false);
    sets.insert(sets.end(), found.begin(), found.end());
  }
  // In another Python the request may work unchanged. That is better than leaving a package out.
  const auto lacks_wheel = [](const RequestedPackage& requested) {
    return requested.state == InstallState::source || !requested.lacking.empty();
  };
  const bool all_have_wheels = std::ranges::all_of(
      prediction.requested,
      [&](const RequestedPackage& requested) { return has_installable_wheel(inventory, requested); });
  if (sets.empty() || (std::ranges::any_of(prediction.requested, lacks_wheel) && sets.front().manual))
    sets.insert(
        all_have_wheels ? sets.end() : sets.begin(),
        {.needs = needs_of_request(prediction.requested, prediction, besides), .in_other_python = true});
  return {sets, swap};
}

/// The other source was not checked. If it has no such wheel, the advice is the same as without it.
void add_advice_without_other_source(const CheckContext& context, Issue& issue) {
  InstallPrediction prediction = context.prediction();
  std::ranges::copy(prediction.left_to_other_source, std::back_inserter(prediction.requested));
  const bool keeps_all = std::ranges::all_of(prediction.requested, [&](const RequestedPackage& requested) {
    return has_installable_wheel(context.inventory(), requested);
  });
  for (const Remedy& remedy : nearest_working_sets(context, prediction).sets) {
    if (keeps_all || remedy.in_other_python) issue.remedies.push_back(remedy);
  }
}

/// The fixes for existing problems must not undo the request.
void hold_to_request(const InstallPrediction& prediction, Issues& issues) {
  Needs request;
  for (const RequestedPackage& requested : prediction.requested)
    request.limits.push_back(requested.requirement.name + requested.requirement.specifier.str());
  for (const Requirement& constraint : prediction.constraints) request.limits.push_back(constraint.str());
  std::ranges::copy_if(
      prediction.app_bounds, std::back_inserter(request.limits),
      [](const std::string& bound) { return bound.find_first_of("<>=") != std::string::npos; });
  for (Issue& issue : issues) {
    for (Remedy& remedy : issue.remedies) {
      if (!remedy.in_other_python && !remedy.needs.empty()) remedy.needs.merge(request);
    }
  }
}

void add_working_sets(const CheckContext& context, Issues& issues) {
  const auto [sets, swap] = nearest_working_sets(context, context.prediction());
  for (Issue& issue : issues) {
    if (!issue.needs_working_set) continue;
    issue.remedies.insert(issue.remedies.begin(), sets.begin(), sets.end());
    if (swap && is_in(issue.finding.id, {"ort.conflicting-packages"_id, "ep.not-in-build"_id})) {
      issue.remedies.insert(issue.remedies.begin(), *swap);
    } else if (sets.size() == 1 && sets.front().in_other_python && issue.last_resort.empty() &&
               issue.remedies.size() == 1) {
      issue.last_resort =
          "No set of wheels for this Python meets all the requirements; try two environments.";
    }
  }
}

}  // namespace

void add_request_remedies(const CheckContext& context, Issues& issues) {
  std::vector<Issue*> open_issues;
  for (Issue& issue : issues) {
    if (issue.unknown && std::exchange(issue.needs_working_set, false)) open_issues.push_back(&issue);
  }
  if (std::ranges::none_of(issues, &Issue::needs_working_set)) {
    hold_to_request(context.prediction(), issues);
  } else {
    add_working_sets(context, issues);
  }
  for (Issue* issue : open_issues) add_advice_without_other_source(context, *issue);
}

}  // namespace ortvet
