#include "checks/packages/pinned_set.h"

#include "checks/checks.h"
#include "checks/goal_needs.h"
#include "checks/packages/file_issues.h"
#include "formats/project/lock.h"

namespace ortvet {
namespace {

std::vector<const PinnedPackage*> pinned_runtimes(const CheckContext& context) {
  std::vector<const PinnedPackage*> runtimes;
  for (const PinnedPackage& package : context.prediction().pinned.value()) {
    if (context.knowledge.distribution(package.name, package.version) != nullptr)
      runtimes.push_back(&package);
  }
  return runtimes;
}

void check_pinned_runtimes(const CheckContext& context, Issues& found) {
  const InstallPrediction& prediction = context.prediction();
  Strings names;
  Strings evidence;
  for (const PinnedPackage* runtime : pinned_runtimes(context)) {
    names.push_back(runtime->name);
    evidence.push_back(
        fmt::format("{} {} {}{}", prediction.installed_by, runtime->name, runtime->version,
                    runtime->needed_by.empty() ? "" : ", for " + prose_list(runtime->needed_by)));
  }
  if (!names.empty() && !prediction.replaces_all) {
    for (const Package* owner : context.environment.runtime_packages()) {
      if (!is_in(owner->name, names))
        evidence.push_back(fmt::format("this environment has {} {}", owner->name, owner->version));
      add_once(names, owner->name);
    }
  }
  if (names.size() < 2) return;
  Issue issue{.finding = {.id = "ort.conflicting-packages"_id,
                          .title = prose_list(names) + " would overwrite each other's files",
                          .evidence = evidence},
              .needs_working_set = true};
  std::ranges::transform(names, std::back_inserter(issue.finding.subjects), Subject::package);
  // A user who chose a special build wants its features, where it can be installed.
  std::ranges::stable_partition(names, [](const std::string& name) { return name != "onnxruntime"; });
  for (const std::string& name : names) {
    const PinnedPackage* package = find_by(prediction.pinned.value(), &PinnedPackage::name, name);
    if ((package == nullptr || package->form != PinnedForm::none) &&
        (name != "onnxruntime" || issue.remedies.empty()))
      issue.remedies.push_back({{.runtime_from = Strings{name}, .reinstalled = {kRuntime}}});
  }
  found.push_back(std::move(issue));
}

/// The checks of the goal's needs look at the runtime's slot, which a runtime from conda leaves empty.
void check_required_runtime(const CheckContext& context, Issues& found) {
  const InstallPrediction& prediction = context.prediction();
  if (!context.goal.requires_runtime() || !prediction.replaces_all || prediction.planned(kRuntime) != nullptr)
    return;
  if (const auto runtimes = pinned_runtimes(context); !runtimes.empty()) {
    found.push_back(file_not_judged(
        fmt::format("ortvet cannot tell what this build of {} has", runtimes.front()->name),
        {"the tables describe only the wheels of the package index"}, "Run the install, and check again."));
    return;
  }
  found.push_back({.finding = {.id = "ort.not-installed"_id,
                               .subjects = {Subject::package("onnxruntime")},
                               .title = prediction.installed_by + " no ONNX Runtime"},
                   .remedies = {{runtime_needs_of_whole_goal(context)}},
                   .required = true,
                   .needs_working_set = true});
}

/// An OK must not seem to cover an ONNX Runtime that was not judged.
void check_lock_has_runtime(const CheckContext& context, const Lock& lock, Issues& found) {
  const auto runtimes = pinned_runtimes(context);
  if (!runtimes.empty()) {
    if (runtimes.front()->form == PinnedForm::unlisted)
      found.push_back(
          file_not_judged(fmt::format("ortvet cannot tell whether {} {} has a wheel", runtimes.front()->name,
                                      runtimes.front()->version),
                          {"the lock does not list its files, and ortvet's tables do not have this build"},
                          "Give the project's manifest, and add --resolve."));
    const PinnedPackage& runtime = *runtimes.front();
    const bool is_built_elsewhere = runtime.form == PinnedForm::conda || runtime.form == PinnedForm::direct;
    if (is_built_elsewhere && !context.goal.requires_runtime())
      found.push_back(file_not_judged(
          fmt::format("{} {} does not come from the package index, so it was not judged", runtime.name,
                      runtime.version),
          {"the tables describe only the wheels of the package index"}, "Run the install, and check again."));
    check_required_runtime(context, found);
    return;
  }
  if (lock.resolver && context.environment.holds_runtime()) return;
  const bool is_optional = std::ranges::any_of(lock.packages, [&](const LockedPackage& package) {
    return context.knowledge.distribution(package.name, package.version) != nullptr;
  });
  const std::string title = context.prediction().installed_by + " no ONNX Runtime";
  if (is_optional && !lock.offered.empty()) {
    found.push_back(file_not_judged(lock.file_name + " has ONNX Runtime, but this sync would not install it",
                                    {"it is in an extra or a group, or for another platform"},
                                    how_to_select(lock.offered)));
  } else if (lock.resolver && !lock.resolver->left_out.empty()) {
    found.push_back(file_not_judged(title + ", but some requirements were left out",
                                    {"--resolve builds nothing, and asks only about Python package indexes"},
                                    "Give the project's lock with -r."));
  } else if (!context.goal.requires_runtime()) {
    found.push_back({.finding = {.id = "ort.not-installed"_id,
                                 .severity = Severity::info,
                                 .title = title + " for " + python_and_platform(context)}});
  } else {
    check_required_runtime(context, found);
  }
}

Issue resolver_refusal(const CheckContext& context, const ResolverRun& run) {
  if (run.outcome == ResolverRun::Outcome::not_asked)
    return file_not_judged(
        run.installer +
            (run.is_offline ? " could not reach the package index" : " could not resolve this install"),
        run.explanation,
        run.is_offline
            ? "--resolve needs the network. Check the connection and the proxy, or give a lock with "
              "-r, which is judged offline."
            : "Correct what the installer reports, or give a lock with -r.");
  const bool lacks_wheel = run.outcome == ResolverRun::Outcome::no_wheel;
  Issue issue{.finding = {.id = lacks_wheel ? "install.no-wheel"_id : "install.dependency-conflict"_id,
                          .subjects = {Subject::python(Subject::kVersion)},
                          .evidence = run.explanation},
              .required = true};
  if (!run.package.empty()) issue.finding.subjects.push_back(Subject::package(run.package));
  const std::string package = run.package.empty() ? "a package" : run.package;
  issue.finding.title = lacks_wheel
                            ? fmt::format("{} finds no wheel of {} that fits the requirements, for {}",
                                          run.installer, package, python_and_platform(context))
                            : fmt::format("{} finds no release of {} that meets all the requirements, for {}",
                                          run.installer, package, python_and_platform(context));
  issue.remedies = {{.text = lacks_wheel
                                 ? fmt::format("Use a Python version and a platform that {0} has wheels "
                                               "for, or loosen the requirements that lead to {0}.",
                                               package)
                                 : "Loosen one of the requirements that conflict."}};
  return issue;
}

}  // namespace

void check_lock_installs(const CheckContext& context, Issues& found) {
  const Lock& lock = *lock_of(context.goal);
  if (!context.wheel_tag()) {
    check_install_is_known(context, found);
  } else if (lock.resolver && lock.resolver->outcome != ResolverRun::Outcome::resolved) {
    found.push_back(resolver_refusal(context, *lock.resolver));
  } else if (const std::string& refusal = context.prediction().lock_refusal; !refusal.empty()) {
    found.push_back(unsupported_target(context, lock.file_name, refusal));
  } else {
    const std::size_t before = found.size();
    check_pinned_wheels(context, lock, found);
    check_pinned_runtimes(context, found);
    check_lock_has_runtime(context, lock, found);
    for (std::size_t i = before; i < found.size() && !lock.assumption.empty(); ++i)
      found[i].finding.evidence.push_back(lock.assumption);
  }
}

}  // namespace ortvet
