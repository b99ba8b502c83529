// Whether onnx imports, and whether the runtime reads the models that onnx writes.
#include "checks/checks.h"
#include "checks/runtime/failure_text.h"
#include "formats/python/requirement.h"

namespace ortvet {
namespace {

constexpr const char* kMismatch = "onnx.dependency-mismatch"_id;

/// What onnx needs of other packages: according to its generated code, the tables and its metadata.
Strings true_requirements(const CheckContext& context, const Onnx& onnx, const Package& package) {
  Strings requirements;
  if (const auto gencode = Version::parse(onnx.protobuf_gencode.value_or("")))
    requirements.push_back("protobuf>=" + gencode->str());
  for (const Bound& bound : context.knowledge.releases.bound) {
    if (bound.package == "onnx" && satisfies(package.version, bound.versions))
      requirements.push_back(bound.requirement);
  }
  requirements.insert(requirements.end(), package.requirements.begin(), package.requirements.end());
  return requirements;
}

std::optional<Issue> dependency_incompatible(const CheckContext& context, const Onnx& onnx,
                                             const FailureText& failure_text) {
  const Package* package = context.environment.package("onnx");
  if (package == nullptr) return std::nullopt;
  std::optional<Issue> issue;
  Needs needs{.kept = {"onnx"}};
  Needs instead{.packages = {"onnx!=" + version_or_zero(package->version).str()}};
  for (const std::string& text : true_requirements(context, onnx, *package)) {
    const auto requirement = Requirement::parse(text);
    if (!requirement || !requirement->marker.empty()) continue;
    const Package* other = context.environment.package(requirement->name);
    if (other == nullptr || requirement->specifier.allows(version_or_zero(other->version))) continue;
    if (!is_in(other->name, {"protobuf", "ml-dtypes", "numpy"})) continue;
    needs.packages.push_back(requirement->str());
    instead.kept.push_back(other->name);
    if (!issue) {
      issue = {{.id = kMismatch,
                .subjects = {failure_text.subject, Subject::package(other->name)},
                .title = fmt::format("{} needs {}, and {} is installed", failure_text.component,
                                     requirement->str(), other->version),
                .evidence = failure_text.evidence()}};
    }
  }
  if (issue) issue->remedies = {{needs}, {instead}};
  return issue;
}

/// ml_dtypes is the only dependency that is compiled against NumPy.
std::optional<Issue> stale_ml_dtypes(const CheckContext& context, const FailureText& failure_text) {
  const Package* numpy = context.environment.package("numpy");
  const Package* ml_dtypes = context.environment.package("ml-dtypes");
  if (numpy == nullptr || ml_dtypes == nullptr || package_at_fault(context, failure_text) != "ml-dtypes")
    return std::nullopt;
  if (!failure_text.has(FailureTag::numpy_1_module) && !failure_text.has(FailureTag::numpy_mismatch))
    return std::nullopt;
  return Issue{
      {.id = kMismatch,
       .subjects = {failure_text.subject, Subject::package("ml-dtypes"), Subject::package("numpy")},
       .title = fmt::format("{} needs ml-dtypes, whose version {} does not work with NumPy {}",
                            failure_text.component, ml_dtypes->version, numpy->version),
       .evidence = failure_text.evidence(FailureTag::numpy_1_module)},
      {{{.packages = {"ml-dtypes>" + version_or_zero(ml_dtypes->version).str()}, .newest = {"ml-dtypes"}}}}};
}

Issue import_failed(const CheckContext& context, const Onnx& onnx, const Failure& failure) {
  if (failure.inconclusive()) return inconclusive("Importing onnx", failure);
  const Package* package = context.environment.package("onnx");
  const FailureText failure_text =
      failure_text_of(context.knowledge, package != nullptr ? "onnx " + package->version : "onnx",
                      Subject::package("onnx"), "onnx", onnx.import, failure);
  const std::string origin = onnx.import.origin.value_or("");
  if (const std::string own = base_name(origin) == "onnx.py" ? origin : parent_of(origin);
      package != nullptr && parent_of(own) != package->location) {
    return {{.id = "onnx.import-failed"_id,
             .subjects = {failure_text.subject, Subject::file(own)},
             .title = fmt::format("{} is imported in place of the installed {}", own, failure_text.component),
             .evidence = failure_text.evidence()},
            {{.text = "Rename that file or directory.", .operations = {RenamePath{own}}}}};
  }
  if (auto found = shadowed_dependency(context, failure_text, "onnx.import-failed"_id)) return *found;
  if (auto found = illegal_instruction(context, failure_text)) return *found;
  if (auto found = dependency_incompatible(context, onnx, failure_text)) return *found;
  if (auto found = stale_ml_dtypes(context, failure_text)) return *found;
  if (auto found = missing_dependency(context, failure_text, kMismatch)) return *found;
  return unexplained(context, failure_text, "onnx.import-failed"_id);
}

std::optional<Issue> newer_than_runtime(const CheckContext& context, const Onnx& onnx) {
  const auto limits = context.runtime_reads();
  if (!onnx.ir_version || !onnx.opset || !limits) return std::nullopt;
  const OnnxVersions writes{*onnx.ir_version, *onnx.opset};
  const OnnxVersions reads = *limits;
  if (writes.within(reads)) return std::nullopt;
  const bool trains =
      (context.imported() != nullptr && context.imported()->training) || context.goal.training;
  Issue issue = onnx_too_new(context.goal, "onnx " + onnx.version, writes, context.runtime_name(),
                             context.runtime_subject(), reads, trains);
  issue.required = context.goal.training;
  if (!trains) {
    issue.remedies.push_back(
        {.text = fmt::format("Keep both, and pass ir_version={} and "
                             "opset_imports=[onnx.helper.make_opsetid(\"\", {})] to make_model.",
                             std::min(reads.ir, writes.ir), std::min(reads.opset, writes.opset))});
  }
  return issue;
}

}  // namespace

Issue onnx_too_new(const Goal& goal, const std::string& onnx, const OnnxVersions& writes,
                   const std::string& runtime, const Subject& runtime_package, const OnnxVersions& reads,
                   bool trains) {
  const auto excess = [&](const OnnxVersions& side) {
    Strings parts;
    if (writes.ir > reads.ir) parts.push_back(fmt::format("IR {}", side.ir));
    if (writes.opset > reads.opset) parts.push_back(fmt::format("opset {}", side.opset));
    return prose_list(parts);
  };
  // A model that exists is judged by itself.
  const bool is_harmless = !goal.models.empty() && !goal.training;
  return {
      {.id = "onnx.newer-than-runtime"_id,
       .subjects = {Subject::package("onnx"), runtime_package},
       .severity = is_harmless ? Severity::info
                   : trains    ? Severity::error
                               : Severity::warning,
       .title =
           fmt::format("{} writes {}, and {} reads up to {}", onnx, excess(writes), runtime, excess(reads)),
       .evidence = {trains ? "training generates models with onnx, so the runtime will refuse them"
                           : "existing models still load; a model that you build with this onnx is refused"}},
      {{{.onnx_fits = true, .kept = {kRuntime}}},
       {{.onnx_fits = true, .kept = {"onnx"}}},
       {{.onnx_fits = true}}}};
}

void check_onnx(const CheckContext& context, Issues& found) {
  const auto& onnx = context.environment.onnx;
  const Goal& goal = context.goal;
  if (!onnx || onnx->import.is_namespace) return;
  if (!onnx->import.failure) {
    if (auto issue = newer_than_runtime(context, *onnx)) found.push_back(*issue);
    return;
  }
  // With no onnx installed, a script of that name is simply the user's own.
  if (context.environment.package("onnx") == nullptr) return;
  Issue issue = import_failed(context, *onnx, *onnx->import.failure);
  // One broken NumPy stops both packages, and is one finding.
  const bool is_about_numpy = std::ranges::count(issue.finding.subjects, Subject::package("numpy")) > 0;
  const auto same_cause = [&](const Issue& earlier) {
    const auto failure_text = runtime_failure(context);
    return (!issue.finding.subjects.empty() && earlier.finding.subjects == issue.finding.subjects) ||
           (failure_text && failure_text->failure.summary() == onnx->import.failure->summary() &&
            earlier.finding.severity != Severity::info) ||
           (!context.environment.numpy_origin && failure_text && is_about_numpy);
  };
  if (std::ranges::any_of(found, same_cause)) return;
  // Inference does not need onnx.
  if (!goal.training && (goal.requires_runtime() || !goal.cpu_features.empty())) {
    issue.finding.severity = Severity::warning;
    issue.unknown = false;
  }
  issue.required = goal.training;
  found.push_back(issue);
}

}  // namespace ortvet
