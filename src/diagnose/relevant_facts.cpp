#include "diagnose/relevant_facts.h"

#include "core/units.h"
#include "formats/project/lock.h"
#include "formats/python/requirement.h"

namespace ortvet {
namespace {

/// Machines of one model differ by a few pages of memory.
constexpr std::int64_t kMemoryStep = 8 * kMiB;

std::string required_name(const std::string& text) {
  return Requirement::parse(text).value_or(Requirement{}).name;
}

/// Any requirement on these matters, because a fix may remove them.
bool may_be_replaced(std::string_view name) {
  return name.starts_with("onnxruntime") || name.starts_with("nvidia-");
}

bool matters_to_every_goal(const std::string& name, const Knowledge& knowledge) {
  return may_be_replaced(name) || knowledge.has_wheels_of(name) || name.starts_with("tensorrt") ||
         knowledge.plugin(name) != nullptr;
}

/// A check or a plan asks only whether these are installed.
bool matters_by_presence(const std::string& name, const Knowledge& knowledge) {
  return is_in(name, {"pip", "setuptools", "wheel"}) ||
         std::ranges::any_of(knowledge.releases.modules,
                             [&](const auto& entry) { return entry.second == name; });
}

/// Whether some machine may need `requirement` of a package that is installed with these extras.
bool may_apply(const Requirement& requirement, const Strings& extras) {
  const std::string marker = replace_all(lower(requirement.marker), "_", "-");
  return !contains(marker, "extra") || std::ranges::any_of(extras, [&](const std::string& extra) {
    return contains(marker, normalize_name(extra));
  });
}

/// With package names' spelling of underscores and case.
std::string text_of_failed_imports(const Environment& environment) {
  Strings texts;
  const auto add = [&](const std::optional<Failure>& failure) {
    if (failure) texts.insert(texts.end(), {failure->message, failure->output, join(failure->frames, " ")});
  };
  if (const auto& runtime = environment.runtime) {
    add(runtime->import.failure);
    add(runtime->training.value_or(Training{}).failure);
    if (const Proof* proof = find_by(runtime->proofs, &Proof::provider, kCpuProvider)) add(proof->failure);
  }
  if (const auto& onnx = environment.onnx) add(onnx->import.failure);
  return replace_all(lower(join(texts, " ")), "_", "-");
}

Strings requested_names(const InstallRequest& request) {
  Strings names;
  for (const InstallCommand& command : request.commands) {
    for (const auto* lines : {&command.lines, &command.overrides}) {
      for (const RequirementLine& line : *lines) names.push_back(required_name(line.text));
    }
    if (command.lock == nullptr) continue;
    for (const LockedPackage& package : command.lock->packages) names.push_back(package.name);
  }
  return names;
}

}  // namespace

Relevance Relevance::of(const Goal& goal, const Knowledge& knowledge,
                        const std::function<Strings(const std::string&)>& required_by) {
  Relevance relevance{.is_build = goal.build.has_value()};
  if (goal.build) relevance.packages.emplace("setuptools");
  std::vector<Requirement> waiting;
  for (const std::string& name : goal.install ? requested_names(*goal.install) : Strings()) {
    // A fix may ask for another extra of a requested app.
    const AppPackage* package = knowledge.app_package(name);
    waiting.push_back({.name = name, .extras = package != nullptr ? package->extras : Strings()});
  }
  for (std::set<std::string> followed; !waiting.empty();) {
    const Requirement next = std::move(waiting.back());
    waiting.pop_back();
    if (next.name.empty() || matters_to_every_goal(next.name, knowledge)) continue;
    relevance.packages.insert(next.name);
    // As in PipSimulator, only the packages of apps.toml lead to packages that wheels.toml lacks.
    const AppPackage* package = knowledge.app_package(next.name);
    if (package == nullptr || !followed.insert(next.name + " " + join(next.extras, " ")).second) continue;
    for (const Strings& texts : {package->requirements, required_by(next.name)}) {
      for (const std::string& text : texts) {
        auto requirement = Requirement::parse(text);
        if (requirement && may_apply(*requirement, next.extras)) waiting.push_back(*std::move(requirement));
      }
    }
  }
  return relevance;
}

Strings names_of_interest(const Package& package) {
  Strings names{package.name};
  for (const std::string& text : package.requirements) {
    const auto requirement = Requirement::parse(text);
    if (requirement && (!requirement->specifier.empty() || !requirement->extras.empty() ||
                        may_be_replaced(requirement->name)))
      add_once(names, requirement->name);
  }
  return names;
}

void remove_irrelevant_machine_facts(Facts& facts, bool is_build) {
  facts.homes.clear();
  // On other systems, this is the system's version.
  if (facts.system.os == "linux") facts.system.kernel.clear();
  for (auto* memory : {&facts.system.memory_bytes, &facts.system.memory_limit_bytes})
    *memory = is_build && *memory ? std::optional(**memory - (**memory % kMemoryStep)) : std::nullopt;
  if (is_build) return;
  facts.toolchains.clear();
  facts.sdks.clear();
}

std::vector<Package> remove_irrelevant_packages(Environment& environment, const PackageNames& wanted,
                                                const Knowledge& knowledge) {
  // Each package is compared with the project's lock.
  if (environment.project) return {};
  // Which extras are in use shows in what else is installed.
  PackageNames of_extras;
  for (const Package& package : environment.packages) {
    for (const auto& [extra, texts] : package.extras) {
      of_extras.insert(package.name);
      for (const std::string& text : texts) of_extras.insert(required_name(text));
    }
  }
  const std::string failures = text_of_failed_imports(environment);
  const auto matters = [&](const std::string& name) {
    return wanted.contains(name) || of_extras.contains(name) || matters_to_every_goal(name, knowledge);
  };
  std::vector<Package> removed;
  for (Package& package : std::exchange(environment.packages, {})) {
    if (package.owns_runtime || contains(failures, package.name) ||
        std::ranges::any_of(names_of_interest(package), matters)) {
      environment.packages.push_back(std::move(package));
      continue;
    }
    if (matters_by_presence(package.name, knowledge))
      environment.packages.push_back(
          {.name = package.name, .location = package.location, .installer = package.installer});
    removed.push_back(std::move(package));
  }
  return removed;
}

Facts relevant_facts(Facts facts, const Relevance& relevance, const Knowledge& knowledge) {
  remove_irrelevant_machine_facts(facts, relevance.is_build);
  for (Environment& environment : facts.environments)
    remove_irrelevant_packages(environment, relevance.packages, knowledge);
  return facts;
}

}  // namespace ortvet
