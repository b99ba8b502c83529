// What the tables can tell about packages that have not been run: those that pip would install, and those of
// an environment that was only read.
#include "checks/checks.h"
#include "checks/packages/package_set.h"
#include "checks/providers/cuda_fit.h"
#include "checks/providers/cuda_libraries.h"

namespace ortvet {
namespace {

/// Only --no-deps and an uninstall can leave a dependency out.
std::optional<Issue> left_out_dependency(const CheckContext& context, const std::string& slot,
                                         const Constraint& constraint) {
  const PackageSet set(context);
  const InstallPrediction& prediction = context.prediction();
  const bool is_removed = is_in(constraint.name, prediction.removed);
  if (constraint.undeclared || (is_removed && constraint.slot == kRuntime) ||
      !(is_removed || (set.is_planned(slot) && prediction.planned(slot)->no_deps)) ||
      find_by(prediction.wheel_files, &WheelName::package, constraint.name) != nullptr)
    return std::nullopt;
  // ONNX Runtime declares protobuf as a dependency, but imports without it.
  const bool breaks_import = slot != kRuntime || constraint.slot == "numpy";
  return Issue{{.id = "install.dependency-conflict"_id,
                .subjects = {set.subject(slot), Subject::package(constraint.name)},
                .severity = breaks_import ? Severity::error : Severity::warning,
                .title = fmt::format("{} needs {}, which would not be installed", set.at(slot)->str(),
                                     constraint.name),
                .evidence = {set.describe(slot), is_removed ? "the command uninstalls " + constraint.name
                                                            : "--no-deps leaves its dependencies out"}},
               {{.text = is_removed ? fmt::format("Do not uninstall {}, or install it again afterwards.",
                                                  constraint.name)
                                    : fmt::format("Leave out --no-deps, or add {}{} to the command.",
                                                  constraint.name, constraint.specifier.str())}}};
}

std::optional<Issue> broken_bound(const CheckContext& context, const std::string& slot,
                                  const Constraint& constraint) {
  const PackageSet set(context);
  const PackageVersion* target = set.at(constraint.slot);
  if (target == nullptr) return left_out_dependency(context, slot, constraint);
  const bool is_planned = set.is_planned(slot) || set.is_planned(constraint.slot);
  // An installed set that breaks only its metadata often works. `pip check` lists such problems.
  const bool is_plugin = constraint.slot == kRuntime && context.knowledge.plugin(slot) != nullptr;
  const bool is_known_to_fail =
      constraint.undeclared && set.is_untested(slot) && (slot == kRuntime || slot == "onnx" || is_plugin);
  if (constraint.specifier.allows(target->version) || !(is_planned || is_known_to_fail)) return std::nullopt;
  const bool abi = constraint.undeclared && slot == kRuntime && constraint.slot == "numpy";
  const std::string needed = target->name + constraint.specifier.str();
  Finding finding{
      .id = abi              ? "ort.numpy-abi"_id
            : is_plugin      ? "ep.plugin-incompatible"_id
            : slot == "onnx" ? "onnx.dependency-mismatch"_id
                             : "install.dependency-conflict"_id,
      .title = fmt::format("{} needs {}, and {} {}", set.at(slot)->str(), needed,
                           is_planned ? "would get" : "has", target->version.str()),
      .evidence = {set.describe(slot), set.describe(constraint.slot),
                   !constraint.undeclared ? "pip would warn, and install anyway"
                   : is_planned
                       ? "the package's metadata omits this requirement, so pip would not notice"
                       : "the package's metadata omits this requirement, so `pip check` does not notice"}};
  const std::string newer = abi ? context.knowledge.releases.numpy2 : "!=" + set.at(slot)->version.str();
  Issue issue = set.issue(
      std::move(finding), {slot, constraint.slot},
      {{{.packages = {needed}, .kept = {slot}}}, {{.packages = {slot + newer}, .kept = {constraint.slot}}}});
  // Inference does not need onnx.
  if (!is_planned && slot == "onnx" && context.goal.requires_runtime() && !context.goal.training)
    issue.finding.severity = Severity::warning;
  return issue;
}

/// The inventory has no bounds on the packages of apps.toml, so those come from the installed metadata.
void check_bounds_on_app_packages(const CheckContext& context, Issues& found) {
  const InstallPrediction& prediction = context.prediction();
  const auto is_from_apps = [&](const PlannedInstall& one) {
    return context.knowledge.app_package(one.slot) != nullptr;
  };
  if (std::ranges::none_of(prediction.installs, is_from_apps)) return;
  for (const Package& package : context.environment.packages) {
    if (prediction.planned(package.name) != nullptr || is_in(package.name, prediction.removed)) continue;
    for (const std::string& text : package.requirements) {
      const auto requirement = Requirement::parse(text);
      if (!requirement) continue;
      const PlannedInstall* planned = prediction.planned(requirement->name);
      if (planned == nullptr || !is_from_apps(*planned) || !context.inventory().applies(*requirement) ||
          requirement->specifier.allows(planned->package_version.version))
        continue;
      found.push_back(
          {{.id = "install.dependency-conflict"_id,
            .subjects = {Subject::package(package.name), Subject::package(planned->slot)},
            .title = fmt::format("{} {} needs {}, and would get {}", package.name, package.version,
                                 requirement->str(), planned->package_version.version.str()),
            .evidence = {PackageSet(context).describe(planned->slot), "pip would warn, and install anyway"}},
           {{.text =
                 fmt::format("Add {} to the request, so that pip chooses releases that fit it too, or use a "
                             "separate environment.",
                             package.name)}}});
    }
  }
}

std::string cuda_libraries_of(const PackageVersion& build) {
  return fmt::format("CUDA {}{}", build.cuda,
                     build.cudnn == 0 ? "" : fmt::format(" and cuDNN {}", build.cudnn));
}

Issue not_proven_yet(const CheckContext& context, const PackageSet& set) {
  Issue issue{
      .finding = {.id = "probe.failed"_id,
                  .severity = Severity::warning,
                  .title = fmt::format(
                      "{} should have what you require, but ortvet can prove that only after it is {}",
                      set.at(kRuntime)->str(), set.is_planned(kRuntime) ? "installed" : "run"),
                  .evidence = {set.describe(kRuntime)}},
      .remedies = {{.text = set.is_planned(kRuntime) ? "Run the install, and check again."
                                                     : context.how_to_prove()}},
      .unknown = true,
      .required = true};
  for (const std::string& name : context.goal.providers) {
    const Provider* provider = context.knowledge.provider(name);
    if (provider != nullptr && !provider->needs.empty())
      issue.finding.evidence.push_back(
          fmt::format("{} also needs {}", short_provider_name(name), provider->needs));
  }
  return issue;
}

}  // namespace

void check_bounds(const CheckContext& context, Issues& found) {
  const PackageSet set(context);
  for (const std::string& slot : set.slots()) {
    std::vector<Constraint> constraints = set.at(slot)->constraints;
    if (set.is_untested(slot))
      std::ranges::copy(set.at(slot)->broken_bounds, std::back_inserter(constraints));
    Strings reported;
    for (const Constraint& constraint : constraints) {
      auto issue = is_in(constraint.slot, reported) ? std::nullopt : broken_bound(context, slot, constraint);
      if (!issue) continue;
      reported.push_back(constraint.slot);
      found.push_back(*std::move(issue));
    }
  }
  check_bounds_on_app_packages(context, found);
}

void check_cpu_baseline(const CheckContext& context, Issues& found) {
  const PackageSet set(context);
  for (const Constraint& constraint : context.inventory().machine_constraints()) {
    const std::string& slot = constraint.slot;
    if (!set.is_untested(slot) || constraint.specifier.allows(set.at(slot)->version)) continue;
    found.push_back(set.issue({.id = "cpu.illegal-instruction"_id,
                               .title = set.at(slot)->str() + " uses instructions that this CPU lacks",
                               .evidence = {set.describe(slot)}},
                              {slot}, {{{.packages = {slot + constraint.specifier.str()}}}}));
  }
}

void check_onnx_versions(const CheckContext& context, Issues& found) {
  const PackageSet set(context);
  const PackageVersion* runtime = set.at(kRuntime);
  const PackageVersion* onnx = set.at("onnx");
  if (!onnx_incompatible(runtime, onnx) || !(set.is_untested(kRuntime) || set.is_untested("onnx"))) return;
  const Distribution* distribution = context.knowledge.distribution(runtime->name, runtime->version.str());
  const bool trains = context.goal.training || (distribution != nullptr && distribution->training);
  Issue issue = onnx_too_new(context.goal, onnx->str(), onnx->limits.value_or(OnnxVersions{}), runtime->str(),
                             set.subject(kRuntime), runtime->limits.value_or(OnnxVersions{}), trains);
  issue.finding.evidence.insert(issue.finding.evidence.begin(),
                                {set.describe("onnx"), set.describe(kRuntime)});
  issue.finding.subjects.clear();
  found.push_back(set.issue(issue.finding, {"onnx", kRuntime}, issue.remedies));
}

void check_cuda_build(const CheckContext& context, Issues& found) {
  const PackageSet set(context);
  const PackageVersion* runtime = set.at(kRuntime);
  // In an image, the provider's own library is compared with the host.
  if (runtime == nullptr || runtime->cuda == 0 || context.facts.image) return;
  // An installed runtime may get its libraries from the system, so only an install is compared with torch's
  // CUDA.
  if (const PackageVersion* torch = set.at("torch");
      cuda_incompatible(runtime, torch) && (set.is_planned(kRuntime) || set.is_planned("torch"))) {
    found.push_back(set.issue(
        {.id = "ep.library-mismatch"_id,
         .severity = Severity::warning,
         .provider = kCudaProvider,
         .title = fmt::format("{} is built for {}, and {} brings {}", runtime->str(),
                              cuda_libraries_of(*runtime), torch->str(), cuda_libraries_of(*torch)),
         .evidence = {set.describe(kRuntime), set.describe("torch"),
                      "NVIDIA's cuDNN packages share one directory, so pip cannot install both versions"}},
        {kRuntime, "torch"}, {}));
  }
  if (!set.is_untested(kRuntime) || !runtime->cuda_build || !runtime->gpu_misfit) return;
  Finding finding = describe_misfit(context, runtime->str(), *runtime->cuda_build, gpus_in_use(context),
                                    *runtime->gpu_misfit);
  finding.evidence.insert(finding.evidence.begin(), set.describe(kRuntime));
  found.push_back(
      set.issue(std::move(finding), {kRuntime},
                with_cuda_libraries(context, {{.runtime_from = Strings{runtime->name}, .gpu_fits = true}})));
}

void check_runtime_meets_goal(const CheckContext& context, Issues& found) {
  const Goal& goal = context.goal;
  const PackageSet set(context);
  if (!goal.requires_runtime()) return;
  // A runtime that cannot be imported hides what else it lacks. With the tables, one plan covers both.
  const bool is_hidden =
      !context.environment.failure && context.imported() == nullptr && set.is_from_index(kRuntime);
  if (!is_hidden && !set.is_untested(kRuntime)) return;
  // The fix for conflicting runtimes already chooses the one that meets the goal.
  const bool is_undecided = context.has_conflicting_runtimes() && !set.is_planned(kRuntime);
  const PackageVersion& runtime = *set.at(kRuntime);
  const std::size_t before = found.size();
  const auto lacks = [&](const std::string& id, const std::string& title) -> Issue& {
    found.push_back(
        set.issue({.id = id, .title = runtime.str() + title, .evidence = {set.describe(kRuntime)}},
                  {kRuntime}, with_cuda_libraries(context, {runtime_needs_of_whole_goal(context)})));
    found.back().required = true;
    return found.back();
  };
  for (const std::string& name : goal.providers) {
    const Provider* provider = context.knowledge.provider(name);
    if (provider == nullptr || is_undecided || set.ships(*provider) ||
        !provider->exists_on(context.facts.system.os))
      continue;
    Finding& finding =
        lacks("ep.not-in-build"_id, fmt::format(" has no {} provider", short_provider_name(name))).finding;
    finding.provider = name;
    finding.subjects.push_back(Subject::provider(name));
  }
  const bool trains = context.knowledge.distribution(runtime.name, runtime.version.str())->training;
  if (goal.training && !trains)
    lacks("ort.training-missing"_id, " is built without training").build_flags = build_flags_for(context, "");
  if (goal.dlpack && !trains && !satisfies(runtime.version.str(), context.knowledge.releases.dlpack))
    lacks("ort.dlpack-missing"_id, " is built without DLPack");
  // An image has checks of its own for the rest.
  if (context.facts.image && !goal.ortmodule) return;
  for (const Model& model : goal.models) {
    if (runtime.limits && !reads_versions_of(*runtime.limits, model))
      lacks(model.ir_version > runtime.limits->ir ? "model.ir-too-new"_id : "model.opset-too-new"_id,
            fmt::format(" reads up to IR {} and opset {}, which is too old for {}", runtime.limits->ir,
                        runtime.limits->opset, model.name));
  }
  if (found.size() == before && !is_undecided && (set.is_planned(kRuntime) || context.is_files_only()) &&
      (!goal.providers.empty() || !goal.models.empty() || goal.ortmodule))
    found.push_back(not_proven_yet(context, set));
}

}  // namespace ortvet
