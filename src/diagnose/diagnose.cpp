#include "diagnose/diagnose.h"

#include "checks/checks.h"
#include "checks/packages/install_prediction.h"
#include "diagnose/image.h"
#include "diagnose/run_summary.h"
#include "diagnose/summaries.h"
#include "diagnose/trial_summary.h"
#include "fixes/build_recipe.h"
#include "fixes/global_python.h"
#include "fixes/planner.h"

namespace ortvet {
namespace {

/// Checks the machine or one environment, adds its findings and steps to the report, and gives its status.
Status check_and_plan(const CheckContext& context, Report& report) {
  const Goal& goal = context.goal;
  Issues issues = run_checks(context);
  std::erase_if(issues,
                [&](const Issue& issue) { return !issue.required && is_in(issue.finding.id, goal.ignore); });
  std::ranges::stable_sort(issues, std::greater(), [](const Issue& issue) { return issue.finding.severity; });
  if (context.is_machine() || goal.with_plan) {
    std::vector<Step> steps = plan_fixes(context, issues);
    withhold_global_installs(context, issues, steps);
    std::ranges::move(steps, std::back_inserter(report.plan));
  }
  Status status = Status::ok;
  for (Issue& issue : issues) {
    Finding& finding = issue.finding;
    finding.status = issue.status(goal.strict);
    status = std::max(status, finding.status);
    if (!context.is_machine()) finding.environment = context.environment.id;
    if (const CatalogueEntry* entry = context.knowledge.finding(finding.id))
      finding.references = entry->references;
    if (const auto& image = context.facts.image) add_layers(*image, context.environment, finding);
    report.findings.push_back(std::move(finding));
  }
  return status;
}

Status diagnose_environment(const CheckContext& context, Report& report) {
  const Status status = check_and_plan(context, report);
  EnvironmentVerdict& verdict = report.environments.emplace_back(summarize_environment(context, status));
  verdict.install = context.prediction().verdicts;
  if (const Build* build = context.build()) verdict.build = summarize_build(*build);
  summarize_trials(context, verdict.providers, report);
  if (context.goal.run) correct_provider_verdicts(*context.goal.run, verdict);
  return status;
}

}  // namespace

Report diagnose(const Snapshot& snapshot, const Goal& goal, const Knowledge& knowledge) {
  return diagnose(snapshot.facts, snapshot.readings, snapshot.probed_at, goal, knowledge);
}

Report diagnose(const Facts& facts, const Readings& readings, const std::string& probed_at, const Goal& goal,
                const Knowledge& knowledge) {
  Report report{.probed_at = probed_at,
                .confirmed_at = probed_at,
                .ortvet = std::string(product_version()),
                .knowledge_date = goal.install ? knowledge.wheels().date : knowledge.releases.date,
                .shell = facts.image ? Shell::dockerfile : shell_of(facts),
                .host = summarize_host(facts, readings, goal, knowledge)};
  if (const auto& image = facts.image)
    report.image = {image->name, image->platform, image->program, image->layer_count, image->host};
  for (const Model& model : goal.models) {
    if (model.kind != Model::Kind::onnx && !model.ort_format_version) continue;
    report.models.push_back(summarize_model(model));
    if (&model == &goal.models.front() && model.kind == Model::Kind::onnx)
      report.model = report.models.back();
  }
  const auto view_of = [&](const Environment& environment, const Goal& its_goal) {
    return EnvironmentView{facts, environment, its_goal, knowledge, readings, text_after(probed_at, "", "T")};
  };
  const Status machine = check_and_plan(CheckContext(view_of(CheckContext::no_environment(), goal)), report);
  Status worst = Status::ok;
  std::optional<Status> best;
  for (const Environment& environment : facts.environments) {
    const EnvironmentRole role = role_of(environment, goal);
    if (role == EnvironmentRole::excluded) continue;
    const auto own_goal = goal.run ? std::optional(with_providers_of_program(view_of(environment, goal)))
                          : goal.devices.empty()
                              ? std::nullopt
                              : std::optional(with_providers_for_devices(view_of(environment, goal)));
    const Status status =
        diagnose_environment(CheckContext(view_of(environment, own_goal ? *own_goal : goal)), report);
    const bool counts = affects_status(role);
    if (counts || !goal.expects_runtime) worst = std::max(worst, status);
    if (counts) best = std::min(best.value_or(status), status);
  }
  report.status = std::max(machine, goal.any_environment ? best.value_or(worst) : worst);
  std::ranges::stable_sort(report.findings, std::greater(), &Finding::severity);
  if (goal.run) report.run = *goal.run;
  report.summary = verdict_sentence(report, goal, knowledge);
  return report;
}

}  // namespace ortvet
