#include "diagnose/trial_summary.h"

#include "checks/model/trial_view.h"
#include "checks/providers/proof_verdict.h"

namespace ortvet {
namespace {

Trial trial_row(const CheckContext& context, const TrialView& trial, const TrialResult& result) {
  TrialReadings readings = trial.readings(result);
  Trial row{.provider = result.provider,
            .threads = result.threads,
            .state = result.failed_stage ? TrialState::failed : TrialState::ran,
            .stage = result.failed_stage,
            .nodes = result.nodes,
            .fallbacks = result.fallbacks,
            .copies = result.copies,
            .load_ms = readings.load_ms,
            .first_run_ms = readings.first_run_ms,
            .latency_ms = readings.latency_ms,
            .runs = readings.runs,
            .peak_memory_bytes = readings.peak_memory_bytes,
            .slowest_ops = std::move(readings.slowest_ops),
            .outputs = result.agreement,
            .max_abs_diff = readings.max_abs_diff,
            .is_best = &result == trial.best(),
            .trial_id = trial.facts().id,
            .position = static_cast<std::size_t>(&result - trial.facts().results.data())};
  const Proof on_device{
      .provider = result.provider, .device = result.device, .requested_device = result.requested_device};
  if (const auto device = device_of(context, on_device)) {
    row.device = device->kind;
    row.device_index = device->index;
  }
  if (result.provider == kCpuProvider) row.device = "CPU";
  for (const FallbackOperator& fallback : result.fallbacks) add_once(row.fallback_ops, fallback.op);
  if (const auto& failure = result.failure) {
    const FailedNode node = failed_node(context.knowledge, *failure);
    row.node = node.name;
    row.op = node.op;
    row.reason = failure_lines(context.knowledge, *failure).front();
  } else {
    row.has_nan = result.has_nan;
    row.has_inf = result.has_inf;
    if (result.failed_stage) row.reason = "its outputs differ from the CPU's";
  }
  return row;
}

/// A row for each provider that was not tried, but that is required or broken.
std::vector<Trial> skipped_rows(const Goal& goal, const ModelTrial& trial,
                                const std::vector<ProviderVerdict>& providers) {
  std::vector<Trial> rows;
  for (const ProviderVerdict& provider : providers) {
    const bool is_expected = goal.providers.empty() ? provider.state == ProviderState::broken
                                                    : is_in(provider.name, goal.providers);
    if (is_expected && find_by(trial.results, &TrialResult::provider, provider.name) == nullptr)
      rows.push_back({.provider = provider.name,
                      .reason = provider.reason.value_or("it was not tried"),
                      .trial_id = trial.id});
  }
  return rows;
}

void add_trial_rows(const CheckContext& context, const TrialView& trial, const std::string& name,
                    const std::vector<ProviderVerdict>& providers, Report& report) {
  const ModelTrial& facts = trial.facts();
  TriedModel& tried = report.tried_models.emplace_back(
      TriedModel{name, context.environment.id, std::nullopt, facts.inputs, facts.dimensions, facts.id});
  std::vector<Trial> rows;
  rows.reserve(facts.results.size());
  for (const TrialResult& result : facts.results) rows.push_back(trial_row(context, trial, result));
  if (facts.results.empty())
    rows.push_back({.provider = kCpuProvider, .reason = facts.problem, .trial_id = facts.id});
  std::ranges::move(skipped_rows(context.goal, facts, providers), std::back_inserter(rows));
  for (Trial& row : rows) {
    row.model = name;
    row.environment = context.environment.id;
    row.is_best = row.is_best && row.latency_ms;
    if (row.is_best) tried.best_provider = row.provider;
    report.trials.push_back(std::move(row));
  }
}

/// The providers that ran some of the model's nodes, and did not fail.
Strings providers_that_ran(const Report& report, const TriedModel& model) {
  Strings names;
  for (const Trial& trial : report.trials) {
    const bool is_idle = trial.provider != kCpuProvider && trial.nodes && trial.nodes->on_provider == 0;
    if (trial.trial_id == model.trial_id && trial.state == TrialState::ran && !is_idle)
      add_once(names, short_provider_name(trial.provider));
  }
  return names;
}

bool has_clear_winner(const Report& report) {
  const Trial* best = find_by(report.trials, &Trial::is_best, true);
  const Trial& on_cpu = report.trials.front();
  return best != nullptr && (best->provider == kCpuProvider || !best->latency_ms || !on_cpu.latency_ms ||
                             on_cpu.latency_ms->p50 >= kClearSpeedup * best->latency_ms->p50);
}

}  // namespace

void summarize_trials(const CheckContext& context, const std::vector<ProviderVerdict>& providers,
                      Report& report) {
  if (context.imported() == nullptr) return;
  for (const Model& model : context.goal.models) {
    if (const auto trial = TrialView::of(context, model))
      add_trial_rows(context, *trial, model.name, providers, report);
  }
  if (!context.goal.models.empty()) return;
  for (const ModelTrial& trial : context.environment.trials) {
    if (!trial.is_outdated) add_trial_rows(context, {context, trial}, trial.model, {}, report);
  }
}

std::string what_trials_show(const Report& report) {
  const TriedModel& first = report.tried_models.front();
  Strings common = providers_that_ran(report, first);
  Strings models;
  Strings environments;
  for (const TriedModel& model : report.tried_models) {
    const Strings own = providers_that_ran(report, model);
    std::erase_if(common, [&](const std::string& name) { return !is_in(name, own); });
    add_once(models, model.model);
    add_once(environments, model.environment);
  }
  std::string sentence = fmt::format(
      "{} on {}{}", models.size() == 1 ? first.model + " runs" : counted(models.size(), "model") + " run",
      common.empty() ? "at least one provider" : prose_list(common),
      environments.size() > 1 ? " in " + counted(environments.size(), "environment") : "");
  if (report.tried_models.size() == 1 && common.size() > 1 && first.best_provider && has_clear_winner(report))
    sentence += ", and is fastest on " + short_provider_name(*first.best_provider);
  const auto is_unchecked = [](const Trial& trial) {
    return trial.provider != kCpuProvider && trial.state == TrialState::ran &&
           trial.outputs != Agreement::same && trial.outputs != Agreement::rounding;
  };
  if (std::ranges::any_of(report.trials, is_unchecked))
    sentence += "; not all outputs could be compared with the CPU's";
  return sentence;
}

}  // namespace ortvet
