#include "app/goal.h"

#include "app/goal_devices.h"
#include "app/upgrade.h"
#include "checks/ecosystems/ecosystem.h"
#include "diagnose/target_platform.h"
#include "knowledge/finding_id.h"
#include "probes/context.h"

namespace ortvet {
namespace {

Strings listed_providers(const Facts& facts) {
  Strings names;
  for (const Environment& environment : facts.environments) {
    if (!environment.runtime) continue;
    const Runtime& runtime = *environment.runtime;
    for (const std::string& name : runtime.providers) add_once(names, name);
    for (const Proof& proof : runtime.proofs) add_once(names, proof.provider);
  }
  return names;
}

Result<> require(const std::string& word, const Knowledge& knowledge, const Facts& facts, Goal& goal) {
  const std::string key = spelling_key(short_provider_name(word));
  const Strings listed = listed_providers(facts);
  const auto in_snapshot = std::ranges::find(
      listed, key, [](const std::string& name) { return spelling_key(short_provider_name(name)); });
  const auto add_provider = [&](const ProviderDevice& named) {
    add_once(goal.providers, named.provider);
    goal.provider_devices.push_back(named);
  };
  if (contains(word, ":")) {
    const auto named = parse_provider_device(word, knowledge);
    ORTVET_TRY(named);
    add_provider(*named);
  } else if (key == "training" || key == "ortmodule") {
    goal.training = true;
    goal.ortmodule = goal.ortmodule || key == "ortmodule";
  } else if (key == "dlpack") {
    goal.dlpack = true;
  } else if (key == "gpu" || key == "npu") {
    if (goal.build) return fail("a build cannot require any {}; name the provider, such as cuda", upper(key));
    add_once(goal.devices, upper(key));
  } else if (in_snapshot != listed.end()) {
    add_provider({*in_snapshot});
  } else if (const Provider* provider = knowledge.provider(word)) {
    add_provider({provider->name});
  } else if (const CpuFeature* feature = knowledge.cpu_feature(word)) {
    add_once(goal.cpu_features, feature->name);
  } else {
    Strings known{"gpu", "npu", "training", "ortmodule", "dlpack"};
    for (const Provider& entry : knowledge.providers.provider)
      known.push_back(lower(short_provider_name(entry.name)));
    for (const CpuFeature& entry : knowledge.cpu.feature) known.push_back(entry.name);
    const std::string hint = did_you_mean(lower(short_provider_name(word)), known);
    return fail("cannot require '{}'{}", word,
                hint.empty() ? "; the choices are " + prose_list(known) : hint);
  }
  return {};
}

std::string choices(const Facts& facts, bool only_with_runtime) {
  Strings lines;
  for (const Environment& environment : facts.environments) {
    if (!only_with_runtime || environment.holds_runtime())
      lines.push_back(fmt::format("{} ({})", environment.id, environment.path));
  }
  lines.insert(lines.end(), {"all", "any"});
  return prose_list(lines, "or");
}

/// python, python3 and python3.12 in one directory of a virtual environment are one interpreter.
bool is_called(const Environment& environment, const std::string& selector) {
  const std::string path = base_name(selector).empty() ? parent_of(selector) : selector;
  if (environment.application) {
    // 0.1.0 knew a Node.js project as its library.
    const std::string library = environment.runtime ? environment.runtime->binary : "";
    return (environment.project && same_path(path, environment.project->directory)) ||
           (!library.empty() && (path == library || selector == environment_id(library)));
  }
  if (!environment.python) return false;
  const Strings names{"python", "python3", "python" + version_or_zero(environment.python->version).series()};
  const bool alias = environment.python->virtual_environment &&
                     parent_of(path) == parent_of(environment.path) && is_in(base_name(path), names);
  return alias || same_path(path, environment.path) ||
         (!path.empty() && same_path(path, environment.python->prefix));
}

bool select_first_chosen(const Facts& facts, Goal& goal) {
  goal.expects_runtime = true;
  for (const Environment& environment : facts.environments) {
    if (!environment.chosen || (!takes_packages(environment) && goal.is_install_or_build())) continue;
    goal.environments = {environment.id};
    return true;
  }
  return false;
}

}  // namespace

Result<Goal> parse_goal(const GoalOptions& words, const Knowledge& knowledge, const Facts& facts, Goal goal) {
  goal.strict = words.strict;
  for (const std::string& list : words.require) {
    // An unset shell variable would otherwise require nothing, and pass.
    if (split(list, ", ").empty()) return fail("'require' is empty; name a provider, such as cpu or cuda");
    for (const std::string& word : split(list, ", ")) ORTVET_TRY(require(word, knowledge, facts, goal));
  }
  ORTVET_TRY(add_target_gpu(words, knowledge, goal));
  for (const std::string& id : split(lower(join(words.ignore, ",")), ", ")) {
    if (knowledge.finding(id) == nullptr)
      return fail("cannot ignore '{}': no finding has that id{}", id,
                  did_you_mean(id, knowledge.finding_ids()));
    goal.ignore.push_back(id);
    // In 0.1.0 these findings had the id probe.failed.
    if (id == "probe.failed"_id)
      goal.ignore.insert(goal.ignore.end(), {"install.not-judged"_id, "model.not-judged"_id});
  }
  if (facts.image && goal.is_install_or_build())
    return fail("an image is judged as it is, so there can be no install or build");
  if (facts.is_target_platform && !goal.is_install_or_build())
    goal.install = default_install(goal, knowledge);
  return goal;
}

Result<Goal> parse_goal_for_both(const GoalOptions& words, const Knowledge& knowledge, const Facts& one,
                                 const Facts& other, const Goal& parts) {
  if (auto goal = parse_goal(words, knowledge, one, parts)) return goal;
  return parse_goal(words, knowledge, other, parts);
}

Result<> select_environment(const std::string& selector, const Facts& facts, Goal& goal) {
  goal.expects_runtime = true;
  goal.any_environment = selector == "any";
  if (selector == "all" || selector == "any") return {};
  auto found = std::ranges::find_if(
      facts.environments, [&](const Environment& one) { return one.id == selector || one.path == selector; });
  if (found == facts.environments.end())
    found = std::ranges::find_if(facts.environments,
                                 [&](const Environment& one) { return is_called(one, selector); });
  if (found == facts.environments.end())
    return fail("there is no environment '{}'; use {}", selector, choices(facts, false));
  if (!takes_packages(*found) && goal.is_install_or_build())
    return fail("'install' and 'build' need a Python environment, and '{}' is not one", selector);
  goal.environments = {found->id};
  return {};
}

Result<Goal> goal_for(const GoalOptions& words, Goal parts, const Knowledge& knowledge, const Facts& facts,
                      Result<> (*by_default)(const Facts&, Goal&)) {
  auto goal = parse_goal(words, knowledge, facts, std::move(parts));
  ORTVET_TRY(goal);
  if (words.environment) {
    ORTVET_TRY(select_environment(*words.environment, facts, *goal));
  } else if (by_default != nullptr) {
    ORTVET_TRY(by_default(facts, *goal));
  }
  if (words.upgrade) keep_own_distribution(facts, knowledge, *goal);
  return goal;
}

Goal with_both_selections(const Goal& earlier, Goal later) {
  if (earlier.environments.empty()) later.environments.clear();
  for (const std::string& id : later.environments.empty() ? Strings() : earlier.environments)
    add_once(later.environments, id);
  return later;
}

Result<> select_chosen_or_any(const Facts& facts, Goal& goal) {
  if (select_first_chosen(facts, goal)) return {};
  // A Python without ONNX Runtime would accept any install, and so hide a conflict in the environment that is
  // in use.
  for (const Environment& environment : facts.environments) {
    if (goal.is_install_or_build() && environment.holds_runtime() && takes_packages(environment))
      goal.environments.push_back(environment.id);
  }
  goal.any_environment = true;
  return {};
}

Result<> select_default_environment(const Facts& facts, Goal& goal) {
  if (select_first_chosen(facts, goal)) return {};
  for (const Environment& environment : facts.environments) {
    if (environment.holds_runtime()) goal.environments.push_back(environment.id);
  }
  if (goal.environments.size() > 1)
    return fail("several environments hold ONNX Runtime; set environment= to {}", choices(facts, true));
  const auto is_python = [&](const Environment& one) {
    return takes_packages(one) && (goal.environments.empty() || is_in(one.id, goal.environments));
  };
  if (goal.is_install_or_build() && !facts.environments.empty() &&
      std::ranges::count_if(facts.environments, is_python) != 1)
    return fail("it is not clear which Python is meant; set environment= to {}", choices(facts, false));
  return {};
}

}  // namespace ortvet
