// Whether ONNX Runtime is installed, and only once.
#include "checks/checks.h"
#include "checks/packages/install_prediction.h"
#include "checks/providers/cuda_libraries.h"
#include "checks/providers/devices.h"
#include "checks/runtime/failure_text.h"

namespace ortvet {
namespace {

constexpr std::size_t kOthersShown = 3;

Strings other_runtimes(const CheckContext& context) {
  Strings lines;
  for (const Environment& other : context.facts.environments) {
    if (lines.size() < kOthersShown && other.holds_runtime() && other.kind == context.environment.kind) {
      lines.push_back(
          fmt::format("{} has {}", other.path,
                      CheckContext({context.facts, other, context.goal, context.knowledge, context.readings})
                          .runtime_name()));
    }
  }
  for (const std::string& path : context.environment.other_pythons_with_runtime) {
    if (lines.size() < kOthersShown &&
        find_by(context.facts.environments, &Environment::path, path) == nullptr)
      lines.push_back(path + " has it installed");
  }
  return lines;
}

/// An app's bound on onnxruntime also holds for the distribution that replaces onnxruntime.
bool is_excluded_by_an_app(const Inventory& inventory, const Version& runtime) {
  const auto excludes = [&](const Constraint& constraint) {
    return constraint.slot == kRuntime && !constraint.specifier.allows(runtime);
  };
  return std::ranges::any_of(inventory.installed(), [&](const auto& entry) {
    return !inventory.is_listed(entry.first) &&
           (std::ranges::any_of(entry.second.constraints, excludes) ||
            std::ranges::any_of(entry.second.extra_constraints, excludes));
  });
}

}  // namespace

void check_some_runtime(const CheckContext& context, Issues& found) {
  const Facts& facts = context.facts;
  const Goal& goal = context.goal;
  const auto is_selected = [&](const Environment& environment) {
    return affects_status(role_of(environment, goal));
  };
  if (std::ranges::any_of(facts.failures, &ProbeFailure::hides_environments)) return;
  if (std::ranges::any_of(facts.environments, is_selected) ||
      !(goal.expects_runtime || goal.requires_runtime() || goal.is_install_or_build()))
    return;
  Issue issue{
      .finding = {.id = "ort.not-installed"_id,
                  .subjects = {Subject::package("onnxruntime")},
                  .title = goal.is_install_or_build() ? "There is no Python to install into or to build with"
                           : facts.image              ? "ONNX Runtime was not found in this image"
                                                      : "ONNX Runtime was not found on this machine"},
      .required = goal.requires_runtime() || goal.is_install_or_build()};
  const bool no_python = facts.environments.empty() || goal.is_install_or_build();
  issue.finding.evidence.push_back(no_python ? "no Python was found"
                                             : "ONNX Runtime is in none of " +
                                                   counted(facts.environments.size(), "Python environment"));
  issue.remedies.push_back(
      {.text = fmt::format(
           "{}Choose a Python with --python, and ortvet gives the command that installs ONNX Runtime there.",
           no_python ? "Install Python 3 if there is none. " : "")});
  if (facts.image)
    issue.remedies = {{.text = "If a program in the image has ONNX Runtime, give its path with --program, "
                               "--library or --project."}};
  found.push_back(issue);
}

void check_installed(const CheckContext& context, Issues& found) {
  const Environment& environment = context.environment;
  if (environment.holds_runtime() || environment.application ||
      (environment.failure && !(context.is_files_only() && environment.python)) ||
      (context.goal.install && !context.goal.requires_runtime()))
    return;
  // An install that fails has its own finding, whose fix installs the runtime.
  if (std::ranges::any_of(context.prediction().requested,
                          [](const RequestedPackage& requested) { return !requested.lacking.empty(); }))
    return;
  Issue issue{
      .finding = {.id = "ort.not-installed"_id,
                  .subjects = {Subject::package("onnxruntime")},
                  .severity = context.named() ? Severity::error : Severity::info,
                  .title = "ONNX Runtime is not installed for " + environment.path,
                  .evidence = {fmt::format("{} finds no package named onnxruntime", environment.path)}},
      .remedies = with_cuda_libraries(context, {runtime_needs_of_goal(context)}),
      .required = context.named() && context.goal.requires_runtime(),
      .build_flags = build_flags_for(context, "")};
  if (context.facts.is_target_platform) {
    issue.finding.title = "This install does not include ONNX Runtime";
    issue.finding.evidence = {"none of the packages depends on onnxruntime"};
  }
  for (const std::string& name : context.goal.providers) {
    const Provider* provider = context.knowledge.provider(name);
    if (provider == nullptr || !provider->exists_on(context.facts.system.os)) continue;
    if (!provider->vendor_wheel.empty())
      issue.remedies.insert(issue.remedies.begin(), {.text = provider->vendor_wheel});
    add_device_caveat({context, *provider}, issue);
  }
  if (environment.runtime && environment.runtime->import.origin) {
    issue.finding.evidence.push_back(fmt::format("the directory {} can be imported, but contains no package",
                                                 *environment.runtime->import.origin));
  }
  if (const Strings others = other_runtimes(context); !others.empty()) {
    issue.finding.title += ", but another Python has it";
    issue.finding.evidence.insert(issue.finding.evidence.end(), others.begin(), others.end());
    issue.remedies.push_back({.text = "Run your program with the Python that has ONNX Runtime."});
  }
  found.push_back(issue);
}

void check_conflicts(const CheckContext& context, Issues& found) {
  if (!context.has_conflicting_runtimes()) return;
  auto owners = context.environment.runtime_packages();
  const auto failure_text = runtime_failure(context);
  const Runtime* runtime = context.imported();
  const auto is_hidden = [&](const std::string& name) {
    if (!overwritten_by_other_runtime(context, name)) return false;
    if (runtime != nullptr) return !is_in(name, runtime->providers);
    // The distribution that was installed last has its files intact. The others' providers are left behind.
    return context.facts.image &&
           !is_in(context.runtime_package()->name, context.knowledge.provider(name)->distributions);
  };
  const bool hides_provider = std::ranges::any_of(context.goal.providers, is_hidden);
  const bool blocks = (failure_text && !failure_text->failure.inconclusive()) || hides_provider;
  Issue issue{.finding = {.id = "ort.conflicting-packages"_id,
                          .severity = blocks ? Severity::error : Severity::warning},
              .required = blocks && context.goal.requires_runtime()};
  Strings names;
  // Special builds come first, because the user installed them for their extra features.
  std::ranges::stable_partition(owners, [](const Package* owner) { return owner->name != "onnxruntime"; });
  for (const Package* owner : owners) {
    issue.finding.subjects.push_back(Subject::package(owner->name));
    names.push_back(owner->name + " " + owner->version);
    if (context.knowledge.distribution(owner->name, owner->version) == nullptr) continue;
    Needs needs = runtime_needs_of_goal(context);
    needs.merge({.runtime_from = Strings{owner->name}, .reinstalled = {kRuntime}});
    if (const auto version = Version::parse(owner->version);
        version && !context.goal.dlpack && version->local.empty()) {
      needs.near[kRuntime] = *version;
      if (!is_excluded_by_an_app(context.inventory(), *version))
        needs.packages.push_back(fmt::format("{}=={}", kRuntime, version->str()));
    }
    issue.remedies.push_back({needs});
  }
  issue.last_resort = "Uninstall all of these packages, then install the one that you want.";
  issue.finding.title = prose_list(names) + " overwrite each other's files";
  issue.finding.evidence.push_back("each owns " + path_in(owners.front()->location, "onnxruntime"));
  if (runtime != nullptr)
    issue.finding.evidence.push_back(
        fmt::format("the import gives {}, with {}", runtime->version, prose_list(runtime->providers)));
  if (failure_text) issue.finding.evidence.push_back(failure_text->evidence().front());
  found.push_back(issue);
}

}  // namespace ortvet
