#include "diagnose/summaries.h"

#include <set>

#include "checks/checks.h"
#include "checks/packages/pinned_set.h"
#include "diagnose/lock_summary.h"
#include "diagnose/run_summary.h"
#include "diagnose/trial_summary.h"

namespace ortvet {
namespace {

std::string what_will_work(const Report& report, const Goal& goal) {
  if (goal.build)
    return fmt::format("Nothing that ortvet checks stops this build of ONNX Runtime {}", goal.build->version);
  if (report.environments.size() != 1)
    return "The packages install from wheels in " +
           std::string(goal.any_environment ? "at least one environment"
                                            : counted(report.environments.size(), "environment"));
  const std::vector<InstallVerdict>& verdicts = report.environments.front().install;
  const auto count = [&](InstallState state, bool pure_source = false) {
    return static_cast<std::size_t>(std::ranges::count_if(verdicts, [&](const InstallVerdict& verdict) {
      return verdict.state == state && verdict.pure_source == pure_source;
    }));
  };
  const auto unjudged = std::ranges::count_if(verdicts, [](const InstallVerdict& verdict) {
    return verdict.state == InstallState::not_judged && !verdict.unexamined;
  });
  const std::size_t pure = count(InstallState::source, true);
  const bool is_whole_set = std::ranges::none_of(verdicts, &InstallVerdict::unexamined);
  return (count(InstallState::source) > 0
              ? "pip would compile " + counted(count(InstallState::source), "package")
          : count(InstallState::wheel) + pure > 0
              ? counted(count(InstallState::wheel), "package") + " would install from wheels" +
                    (pure > 0 ? fmt::format(" and {} from pure Python source", pure) : "")
              : std::string("Nothing needs installing")) +
         (report.status == Status::ok && is_whole_set ? ", and the set works together" : "") +
         (unjudged > 0 ? fmt::format(" ({} not judged)", unjudged) : "");
}

/// A sentence with a space before it, or nothing.
std::string what_was_not_examined(const Report& report) {
  std::set<std::string> requested;
  std::set<std::string> dependencies;
  for (const EnvironmentVerdict& environment : report.environments) {
    for (const InstallVerdict& verdict : environment.install) {
      if (verdict.unexamined) (verdict.needed_by ? dependencies : requested).insert(verdict.requirement);
    }
  }
  Strings parts;
  if (!requested.empty()) parts.push_back(counted(requested.size(), "requested package"));
  if (!dependencies.empty())
    parts.push_back(fmt::format("{} other {}", dependencies.size(),
                                dependencies.size() == 1 ? "dependency" : "dependencies"));
  if (parts.empty()) return {};
  return fmt::format(" {} {} not looked into; --resolve checks the whole set.", prose_list(parts),
                     requested.size() + dependencies.size() == 1 ? "was" : "were");
}

std::string what_files_show(const Report& report) {
  Strings runtimes;
  for (const EnvironmentVerdict& environment : report.environments) {
    if (environment.runtime && environment.status <= Status::warning)
      runtimes.push_back(environment.runtime->title());
  }
  if (runtimes.empty()) return "No environment with ONNX Runtime was found, and nothing was run";
  return fmt::format("The files of {} show no known {}, and nothing was run",
                     runtimes.size() == 1 ? runtimes.front() : counted(runtimes.size(), "environment"),
                     report.status == Status::ok ? "problem" : "error");
}

/// The end of a sentence, or nothing.
std::string what_models_need(const Goal& goal) {
  if (goal.models.empty()) return {};
  const bool requires_others =
      !goal.devices.empty() ||
      std::ranges::any_of(goal.providers, [](const std::string& name) { return name != kCpuProvider; });
  return fmt::format(", and has what {}{}",
                     goal.models.size() == 1 ? goal.models.front().name + " needs"
                                             : counted(goal.models.size(), "model") + " need",
                     requires_others ? " on the CPU" : "");
}

/// The end of a sentence, or nothing.
std::string what_image_fits(const Report& report, const Goal& goal) {
  Strings parts;
  if (!goal.models.empty())
    parts.push_back(goal.models.size() == 1 ? goal.models.front().name
                                            : counted(goal.models.size(), "model"));
  if (const auto& host = report.image.value().host; host && report.status == Status::ok)
    parts.push_back("the host " + host->hostname);
  if (goal.target_gpu && report.status == Status::ok) parts.emplace_back("the target GPU");
  return parts.empty() ? "" : ". They fit " + prose_list(parts);
}

std::string what_works(const Report& report, const Goal& goal, const Knowledge& knowledge) {
  if (goal.run) return what_program_did(*goal.run, knowledge);
  if (const Lock* lock = lock_of(goal); lock != nullptr && !goal.build)
    return what_lock_installs(report, *lock);
  if (goal.is_install_or_build()) return what_will_work(report, goal);
  if (std::ranges::any_of(report.environments, &EnvironmentVerdict::is_files_only))
    return what_files_show(report) + (report.image ? what_image_fits(report, goal) : "");
  if (goal.needs_trials && !report.tried_models.empty()) return what_trials_show(report);
  std::vector<const EnvironmentVerdict*> working;
  for (const EnvironmentVerdict& environment : report.environments) {
    const bool runs =
        find_by(environment.providers, &ProviderVerdict::state, ProviderState::verified) != nullptr;
    if (runs && environment.status <= Status::warning) working.push_back(&environment);
  }
  if (working.empty())
    return report.environments.size() == 1 ? "No problem is left to report"
                                           : "No environment with a working ONNX Runtime was found";
  const EnvironmentVerdict& first = *working.front();
  if (working.size() > 1 || !first.runtime)
    return "ONNX Runtime works in " + counted(working.size(), "environment");
  Strings proven;
  for (const ProviderVerdict& provider : first.providers) {
    if (provider.state != ProviderState::verified) continue;
    proven.push_back(
        short_provider_name(provider.name) +
        (provider.after_import ? fmt::format(" (after import {})", *provider.after_import) : ""));
  }
  Strings extras = goal.cpu_features;
  if (goal.training) extras.emplace_back("training");
  if (goal.dlpack) extras.emplace_back("DLPack");
  return fmt::format("ONNX Runtime {} runs models on {}{}{}", first.runtime->version, prose_list(proven),
                     extras.empty() ? "" : ", with " + prose_list(extras), what_models_need(goal));
}

}  // namespace

HostSummary summarize_host(const Facts& facts, const Readings& readings, const Goal& goal,
                           const Knowledge& knowledge) {
  HostSummary host{.hostname = facts.hostname,
                   .system = facts.system,
                   .cpu = facts.cpu,
                   .toolchains = facts.toolchains,
                   .readings = readings,
                   .devices = facts.devices,
                   .sdks = facts.sdks,
                   .is_target_platform = facts.is_target_platform};
  const auto has = [&](const std::string& name) {
    return facts.cpu.features.contains(name) && facts.cpu.features.at(name);
  };
  for (const CpuFeature& feature : knowledge.cpu.feature) {
    if (has(feature.name)) host.cpu_features.push_back(feature.name);
  }
  for (const CpuAdvice& advice : knowledge.cpu.advice) {
    if (std::ranges::none_of(advice.with_any, has) || std::ranges::any_of(advice.without, has)) continue;
    host.cpu_advice.push_back(advice.text);
    const auto is_in_model = [&](const std::string& type) {
      return std::ranges::any_of(goal.models,
                                 [&](const Model& model) { return model.data_types.contains(type); });
    };
    if (std::ranges::any_of(advice.data_types, is_in_model)) host.cpu_advice_for_model.push_back(advice.text);
  }
  return host;
}

ModelSummary summarize_model(const Model& model) {
  ModelSummary summary{model.name,   model.size, model.ir_version,
                       model.opsets, {},         {model.data_types.begin(), model.data_types.end()}};
  for (const OperatorUse& use : model.operators) {
    Strings& names = summary.operators[use.domain];
    if (names.empty() || names.back() != use.name) names.push_back(use.name);
  }
  for (const auto& [location, file] : model.external_files) summary.external_files.push_back(location);
  summary.ort_format_version = model.ort_format_version;
  return summary;
}

EnvironmentVerdict summarize_environment(const CheckContext& context, Status status) {
  const Environment& environment = context.environment;
  EnvironmentVerdict verdict{environment.id,     environment.kind, environment.path,
                             environment.chosen, status,           environment.context};
  if (const auto& python = environment.python)
    verdict.python = {python->version, python->manager, python->wheel_tag, context.is_emulated()};
  const Package* package = context.runtime_package();
  if (const Runtime* runtime = context.imported()) {
    verdict.runtime = {runtime->version,   std::nullopt,          runtime->max_ir_version,
                       runtime->max_opset, runtime->max_ml_opset, runtime->training.has_value(),
                       runtime->dlpack};
  } else if (package != nullptr) {
    verdict.runtime = {package->version};
  } else if (environment.holds_runtime() && !context.release_in_files().empty()) {
    verdict.runtime = {context.release_in_files()};
  }
  if (const auto& application = environment.application) {
    if (const RuntimeCopy* copy = application->main_copy(); verdict.runtime && copy != nullptr)
      verdict.runtime->distribution = copy->short_name();
    verdict.application = {application->packaging, application->launcher, application->copies};
    if (environment.runtime && !environment.runtime->binary.empty())
      verdict.application->library = environment.runtime->binary;
  }
  if (verdict.runtime && environment.runtime) verdict.runtime->vc_runtime = environment.runtime->vc_runtime;
  if (verdict.runtime && package != nullptr) verdict.runtime->distribution = package->name;
  if (const auto& onnx = environment.onnx; onnx && !onnx->version.empty()) {
    verdict.onnx = {onnx->version, onnx->ir_version, onnx->opset};
  } else if (const Package* installed = environment.package("onnx")) {
    verdict.onnx = {installed->version};
  }
  verdict.chosen_because = environment.chosen_because;
  if (const auto& project = environment.project)
    verdict.project = {project->directory, project->manager, project->manifest_file, project->lock_file,
                       project->has_environment};
  verdict.surrounding_project = environment.surrounding_project;
  verdict.role = context.role();
  verdict.is_files_only = context.is_files_only();
  verdict.library = environment.library;
  verdict.denied_devices = environment.denied_devices;
  verdict.providers = provider_verdicts(context);
  return verdict;
}

std::string verdict_sentence(const Report& report, const Goal& goal, const Knowledge& knowledge) {
  const auto count = [&](Severity severity) {
    return static_cast<std::size_t>(std::ranges::count(report.findings, severity, &Finding::severity));
  };
  const std::size_t problems = count(Severity::error) + count(Severity::warning);
  if (report.status == Status::ok)
    return what_works(report, goal, knowledge) + "." + what_was_not_examined(report);
  if (report.status == Status::warning)
    return fmt::format("{}; {}.{}", what_works(report, goal, knowledge),
                       counted(count(Severity::warning), "warning"), what_was_not_examined(report));
  const Finding* cause = report.status == Status::unknown
                             ? find_by(report.findings, &Finding::status, Status::unknown)
                             : nullptr;
  if (cause == nullptr) cause = &report.findings.front();
  return cause->title +
         (problems > 1 ? fmt::format("; and {}.", counted(problems - 1, "more problem")) : ".");
}

}  // namespace ortvet
