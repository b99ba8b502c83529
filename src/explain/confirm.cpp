#include "explain/confirm.h"

#include "diagnose/diagnose.h"

namespace ortvet {
namespace {

Confirmed by_tool(const LogCause& cause, const Facts& facts) {
  const auto wanted = Requirement::parse(cause.fill(cause.signature().tool));
  if (!wanted) return {};
  const auto tool = std::ranges::find_if(
      facts.toolchains, [&](const Tool& one) { return is_in(wanted->name, one.selected_by); });
  if (tool == facts.toolchains.end())
    return {wanted->specifier.empty() ? Confirmation::confirmed : Confirmation::contradicted,
            "this machine has no " + wanted->name + " on PATH"};
  if (!tool->version) return {};
  return {wanted->specifier.allows(version_or_zero(*tool->version)) ? Confirmation::contradicted
                                                                    : Confirmation::confirmed,
          fmt::format("this machine's {} is {}", wanted->name, *tool->version)};
}

Confirmed by_limits(const LogCause& cause, const EnvironmentVerdict& verdict) {
  if (!verdict.runtime) return {};
  const RuntimeSummary& runtime = *verdict.runtime;
  const bool by_ir = !cause.value("ir").empty();
  const auto asked = parse_int(cause.value(by_ir ? "ir" : "opset"));
  const auto reads = by_ir                                    ? runtime.max_ir_version
                     : cause.value("domain") == kOnnxMlDomain ? runtime.max_ml_opset
                                                              : runtime.max_opset;
  if (!asked || !reads) return {};
  return {*asked > *reads ? Confirmation::confirmed : Confirmation::contradicted,
          fmt::format("ONNX Runtime {} in {} reads up to {} {}", runtime.version, verdict.path,
                      by_ir ? "IR" : "opset", *reads)};
}

Confirmed by_release(const LogCause& cause, const Environment& environment) {
  const auto releases = Specifier::parse(cause.signature().releases);
  const auto version = Version::parse(environment.runtime ? environment.runtime->version : "");
  if (!releases || !version) return {};
  return {releases->allows(*version) ? Confirmation::confirmed : Confirmation::contradicted,
          fmt::format("{} has ONNX Runtime {}", environment.path, version->str())};
}

/// A related id is a prefix: "ep." matches every provider finding.
bool is_related(const LogCause& cause, const Finding& finding, const EnvironmentVerdict& verdict) {
  const Signature& signature = cause.signature();
  if (finding.severity == Severity::info && finding.id != signature.id) return false;
  if (signature.check == LogCheck::limits) {
    // A model of exactly the version that this onnx writes was probably made with it.
    const OnnxSummary onnx = verdict.onnx.value_or(OnnxSummary{});
    const auto stamps = [&](const char* name, std::optional<int> own) {
      return own && cause.value(name) == std::to_string(*own);
    };
    return finding.id == "onnx.newer-than-runtime"_id &&
           (stamps("ir", onnx.ir_version) || stamps("opset", onnx.opset));
  }
  if (finding.id == "ep.not-in-build"_id && signature.id != finding.id &&
      !is_in(finding.id, signature.related_ids))
    return false;
  return finding.id == signature.id ||
         std::ranges::any_of(signature.related_ids,
                             [&](const std::string& start) { return finding.id.starts_with(start); });
}

/// The report has no related finding. That contradicts the cause only if the report would have shown it.
Confirmed by_absence(const LogCause& cause, const Goal& goal, const Report& report) {
  const EnvironmentVerdict& verdict = report.environments.front();
  const LogCheck check = cause.signature().check;
  if (check == LogCheck::limits) return by_limits(cause, verdict);
  if ((check == LogCheck::provider && goal.providers.empty()) ||
      (check == LogCheck::install && !goal.install) || report.status == Status::unknown)
    return {};
  if (check == LogCheck::install)
    return {Confirmation::contradicted, fmt::format("for {}: {}", verdict.path, report.summary)};
  // Another import failure would hide this one.
  if (check == LogCheck::import && report.status == Status::error && verdict.runtime)
    return {Confirmation::not_checkable, "another problem comes first: " + report.summary};
  // A real model needs more from a device than ortvet's small test model does.
  if (report.status != Status::error &&
      is_in(cause.signature().id, {"ep.out-of-memory"_id, "ep.init-failed"_id, "ep.device-unsupported"_id,
                                   "model.provider-failed"_id}))
    return {};
  return {Confirmation::contradicted, fmt::format("in {}: {}", verdict.path, report.summary)};
}

}  // namespace

Confirmed confirm(const LogCause& cause, const Snapshot& machine, const Environment& environment,
                  const Knowledge& knowledge) {
  const LogCheck check = cause.signature().check;
  if (check == LogCheck::none) return {};
  if (check == LogCheck::tool) return by_tool(cause, machine.facts);
  if (!cause.value("language").empty() && cause.is_native() == takes_packages(environment)) return {};
  if (check == LogCheck::release) return by_release(cause, environment);

  Goal goal = cause.goal();
  goal.environments = {environment.id};
  const Report report = diagnose(machine, goal, knowledge);
  if (report.environments.empty()) return {};
  // A missing device comes first in a report, but it explains a log only if nothing else does.
  std::vector<Finding> findings = report.findings;
  if (cause.signature().id != "ep.no-device"_id)
    std::ranges::stable_partition(findings, [](const Finding& one) { return one.id != "ep.no-device"_id; });
  for (const Finding& finding : findings) {
    if (!is_related(cause, finding, report.environments.front())) continue;
    // The whole plan, since its steps were solved together.
    return {Confirmation::confirmed, "", finding, report.plan};
  }
  return by_absence(cause, goal, report);
}

}  // namespace ortvet
