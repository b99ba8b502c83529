#include "checks/model/trials.h"

#include "checks/checks.h"
#include "checks/model/trial_view.h"
#include "checks/runtime/failure_text.h"
#include "formats/tensor/tensor.h"
#include "knowledge/failure_tags.h"

namespace ortvet {
namespace {

constexpr std::size_t kInputsShown = 6;
constexpr std::size_t kFallbacksShown = 6;

const Remedy& give_real_inputs() {
  static const Remedy kRemedy{.text =
                                  "Give real inputs with --inputs FILE. In your program, "
                                  "numpy.savez(\"inputs.npz\", **feeds) saves them."};
  return kRemedy;
}

Issue not_tried(const CheckContext& context, const Model& model, const std::string& where) {
  return {.finding = {.id = "model.not-judged"_id,
                      .subjects = {Subject::file(model.name)},
                      .severity = Severity::warning,
                      .title = fmt::format("{} has not been tried {}", model.name, where),
                      .evidence =
                          {"a daemon tries a model only in its configured environments, and only for a "
                           "profile of its own that has try = true",
                           "after a change of the model or the environment, the trial may still be running"}},
          .remedies = {try_remedy(context, {model.name})},
          .unknown = true,
          .required = true};
}

std::string fallback_line(const FallbackOperator& fallback, const std::string& provider) {
  const std::string why = fallback.reason == FallbackReason::no_kernel
                              ? provider + " has no kernel for this operator, type and opset"
                          : fallback.reason == FallbackReason::attributes
                              ? provider + "'s kernel refuses these attributes"
                              : provider + " does not say why";
  return fmt::format("{} ({}): {}", fallback.op, counted(static_cast<std::size_t>(fallback.nodes), "node"),
                     why);
}

class TrialJudge {
 public:
  TrialJudge(const CheckContext& context, const Model& model, const TrialView& trial, Issues& found)
      : context_(context), model_(model), trial_(trial), results_(trial.facts().results), found_(found) {}

  void judge() {
    if (results_.empty()) {
      add_unknown(
          fmt::format("{} was not run: {}", model_.name, trial_.facts().problem.value_or("it has no inputs")),
          {}, {{.text = "Correct --dim, --shape or --inputs, or run the model in your own program."}});
      return;
    }
    for (const TrialResult& result : results_) {
      if (result.threads) continue;
      if (result.failure) {
        judge_failure(result, *result.failure);
        continue;
      }
      judge_outputs(result);
      if (result.provider != kCpuProvider) judge_placement(result);
      if (result.is_slower_than_cpu && !result.failed_stage && !took_no_node(result)) add_slower(result);
    }
    find_untried_providers();
  }

 private:
  const TrialResult& on_cpu() const { return results_.front(); }

  static std::string place_of(const TrialResult& result) {
    return result.provider == kCpuProvider ? "the CPU" : provider_label(result);
  }

  Issue& add(const TrialResult& result, std::string id, Severity severity, std::string title) {
    return found_.emplace_back(
        Issue{.finding = {.id = std::move(id),
                          .subjects = {Subject::file(model_.name), Subject::provider(result.provider),
                                       context_.runtime_subject()},
                          .severity = severity,
                          .provider = result.provider,
                          .title = std::move(title)},
              .required = severity == Severity::error});
  }

  void add_unknown(std::string title, Strings evidence, std::vector<Remedy> remedies) {
    found_.push_back({.finding = {.id = "model.not-judged"_id,
                                  .subjects = {Subject::file(model_.name)},
                                  .severity = Severity::warning,
                                  .title = std::move(title),
                                  .evidence = std::move(evidence)},
                      .remedies = std::move(remedies),
                      .unknown = true,
                      .required = true});
  }

  std::string inputs_line() const {
    Strings inputs;
    const std::vector<TrialInput>& all = trial_.facts().inputs;
    for (const TrialInput& input : all) {
      if (inputs.size() < kInputsShown) inputs.push_back(input.name + " " + shape_text(input.shape));
    }
    if (all.size() > kInputsShown) inputs.push_back(fmt::format("{} more", all.size() - kInputsShown));
    return "the inputs were " + prose_list(inputs);
  }

  void offer_best_provider(const TrialResult& instead_of, Issue& issue) const {
    const TrialResult* best = trial_.best();
    if (best == nullptr || best == &instead_of || best->has_nan) return;
    issue.remedies.push_back({.text = fmt::format("For {}, use {} in place of {}. It ran in this trial.",
                                                  model_.name, best->provider, provider_label(instead_of))});
  }

  /// A failure that the CPU shares has the same cause, so the CPU's finding stands for it.
  bool fails_like_cpu(const TrialResult& result) const {
    return result.failure && on_cpu().failure && result.failed_stage == on_cpu().failed_stage;
  }

  /// With no run on the CPU to show that the invented inputs are valid, they may be the cause.
  bool may_fail_from_guess(const TrialResult& result) const {
    return result.failed_stage == TrialStage::run && on_cpu().failure && trial_.facts().has_invented_inputs();
  }

  /// Nothing ran, but ortvet's limits or its invented inputs may be the cause.
  bool is_undecided() const {
    return std::ranges::any_of(results_, [&](const TrialResult& result) {
      return result.failure && (result.failure->inconclusive() || may_fail_from_guess(result));
    });
  }

  bool blocks_goal(const TrialResult& result) const {
    const bool is_cpu = &result == &on_cpu();
    const bool runs_nowhere = trial_.best() == nullptr && !is_undecided();
    return trial_.is_required(result) || runs_nowhere ||
           (is_cpu && std::ranges::any_of(results_, [&](const TrialResult& other) {
              return trial_.is_required(other) && fails_like_cpu(other);
            }));
  }

  void judge_failure(const TrialResult& result, const Failure& failure) {
    if (&result != &on_cpu() && fails_like_cpu(result)) return;
    if (failure.inconclusive()) {
      add_stopped(result, failure);
    } else if (may_fail_from_guess(result)) {
      Strings evidence = failure_lines(context_.knowledge, failure);
      evidence.push_back(inputs_line());
      add_unknown(fmt::format("{} loads, but the inputs that ortvet invented fail on {}", model_.name,
                              place_of(result)),
                  evidence,
                  {give_real_inputs(),
                   {.text = "Set the right sizes with --dim NAME=N or --shape INPUT=1x3x224x224."}});
    } else {
      add_failed(result, failure);
    }
  }

  /// ortvet stopped the child, or could not start it.
  void add_stopped(const TrialResult& result, const Failure& failure) {
    const bool is_at_load = result.failed_stage == TrialStage::load;
    const std::string doing =
        fmt::format("{} {} on {}", is_at_load ? "Loading" : "Running", model_.name, provider_label(result));
    const bool decides = blocks_goal(result) || &result == &on_cpu() || trial_.best() == nullptr;
    if (failure.kind != "timeout" && failure.kind != "memory") {
      found_.push_back(inconclusive(doing, failure));
    } else {
      Issue& issue = add(result, "model.exceeds-limit"_id, Severity::warning,
                         fmt::format("{} was stopped: {}", doing, failure.message));
      if (!is_at_load) issue.finding.evidence.push_back(inputs_line());
      issue.remedies.push_back(
          {.text = failure.kind == "timeout"
                       ? "If the model or the provider's compiler is just slow, raise --trial-timeout."
                       : "If the machine has more memory to give, raise --trial-memory."});
      if (!is_at_load)
        issue.remedies.push_back({.text = "Use smaller inputs, with --dim, --shape or --inputs."});
      offer_best_provider(result, issue);
    }
    found_.back().unknown = found_.back().required = decides;
  }

  void add_failed(const TrialResult& result, const Failure& failure) {
    const bool is_at_load = result.failed_stage == TrialStage::load;
    const FailedNode node = failed_node(context_.knowledge, failure);
    const char* verb = failure.kind == "crash"
                           ? (is_at_load ? "crashes while it loads" : "crashes when it runs")
                           : (is_at_load ? "does not load" : "fails when it runs");
    // A model that was compiled for one provider never loads on the CPU.
    const bool is_only_reference = &result == &on_cpu() && !context_.goal.providers.empty();
    Issue& issue = add(result, "model.provider-failed"_id,
                       blocks_goal(result) ? Severity::error
                       : is_only_reference ? Severity::info
                                           : Severity::warning,
                       fmt::format("{} {} on {}{}", model_.name, verb, provider_label(result),
                                   node.op ? ", at the operator " + *node.op : ""));
    Strings& evidence = issue.finding.evidence = failure_lines(context_.knowledge, failure);
    // Without an operator, the name may be that of a tensor.
    if (node.name)
      evidence.insert(evidence.begin(),
                      (node.op ? "the node is " : "it stops at ") + short_error_line(*node.name));
    if (!is_at_load) evidence.push_back(inputs_line());
    offer_best_provider(result, issue);
    const auto tags = find_failure_tags(context_.knowledge, failure.message + "\n" + failure.output);
    for (const FailureTag tag :
         {FailureTag::out_of_memory, FailureTag::no_code_for_gpu, FailureTag::dynamic_shapes}) {
      if (!tags->contains(tag)) continue;
      const Signature& cause = *tags->at(tag).signature;
      evidence.insert(evidence.begin(), cause.title);
      for (const std::string& fix : cause.fixes) issue.remedies.push_back({.text = fix});
    }
    if (issue.remedies.empty())
      issue.remedies.push_back(
          {.text = is_at_load
                       ? "Export the model again, or use the release of ONNX Runtime that it was made for."
                       : "Check that the inputs are the ones that your program passes."});
  }

  void judge_outputs(const TrialResult& result) {
    if (result.has_nan && (&result == &on_cpu() || on_cpu().failure)) add_nan(result);
    const bool is_required = trial_.is_required(result);
    if (result.agreement == Agreement::undecided) {
      Issue& issue = add(result, "model.not-judged"_id, is_required ? Severity::warning : Severity::info,
                         fmt::format("{} gives other outputs on {}, which may come from the invented inputs",
                                     model_.name, provider_label(result)));
      issue.finding.evidence = {"the model ranks or rounds values, and random inputs make them nearly equal"};
      issue.remedies = {give_real_inputs()};
      issue.unknown = issue.required = is_required;
    } else if (result.agreement == Agreement::different || result.agreement == Agreement::rounding) {
      add_different(result);
    }
  }

  /// For a result that has no other result to be compared with.
  void add_nan(const TrialResult& result) {
    if (trial_.facts().has_invented_inputs()) {
      add_unknown(fmt::format("{} runs, but the inputs that ortvet invented give NaN on {}", model_.name,
                              place_of(result)),
                  {inputs_line()}, {give_real_inputs()});
      return;
    }
    add(result, "model.outputs-nan"_id, Severity::warning,
        fmt::format("{} gives NaN for these inputs on {}", model_.name, place_of(result)))
        .remedies = {
        {.text = "Check the inputs and their scaling. If the model is float16, try its float32 version."}};
  }

  void add_different(const TrialResult& result) {
    const bool is_rounding = result.agreement == Agreement::rounding;
    const bool has_new_nan = result.has_nan && !on_cpu().has_nan;
    const bool has_new_inf = result.has_inf && !on_cpu().has_inf;
    const char* what = has_new_nan              ? "NaN"
                       : has_new_inf            ? "Inf"
                       : result.has_other_shape ? "outputs of another shape"
                                                : "other numbers";
    Issue& issue =
        add(result, "model.outputs-differ"_id,
            trial_.is_required(result) && !is_rounding ? Severity::error : Severity::warning,
            fmt::format("{} gives {} on {}{} on the CPU", model_.name, what, provider_label(result),
                        has_new_nan || has_new_inf ? ", and not" : " than"));
    Strings& evidence = issue.finding.evidence;
    if (result.worst_output) evidence.push_back("the output that differs most is " + *result.worst_output);
    if (const auto gap = trial_.readings(result).max_abs_diff; gap > 0)
      evidence.push_back(fmt::format("the largest difference is {:.3g}", gap.value_or(0)));
    if (is_rounding) {
      evidence.emplace_back("the model is quantised, and providers round in different ways");
      issue.remedies.push_back(
          {.text = "Measure your task's accuracy on this provider. If it is good enough, accept "
                   "the difference with --tolerance. If not, use the float model."});
      return;
    }
    if (model_.data_types.contains("int8") || model_.data_types.contains("uint8"))
      evidence.emplace_back("8-bit sums can saturate on some CPUs, so either provider may be the wrong one");
    offer_best_provider(result, issue);
    if (trial_.facts().has_invented_inputs()) issue.remedies.push_back(give_real_inputs());
    issue.remedies.push_back(
        {.text = "If this difference is acceptable, pass a larger value as --tolerance."});
  }

  void judge_placement(const TrialResult& result) {
    const std::string label = provider_label(result);
    if (!result.nodes && trial_.is_required(result))
      add_unknown(
          fmt::format("{} runs, but it is not known whether {} took any of its nodes", model_.name, label),
          {"the runtime wrote no profile"}, {{.text = "Check that the temporary directory has free space."}});
    Strings evidence;
    Strings operators;
    for (const FallbackOperator& fallback : result.fallbacks) {
      if (fallback.reason == FallbackReason::shapes || evidence.size() == kFallbacksShown) continue;
      evidence.push_back(fallback_line(fallback, label));
      add_once(operators, fallback.op);
    }
    if (!result.nodes || (evidence.empty() && !took_no_node(result))) return;
    if (result.copies > 0)
      evidence.push_back(fmt::format(
          "{} data between the CPU and the device",
          result.copies == 1 ? "1 node copies" : fmt::format("{} nodes copy", result.copies.value_or(0))));
    // Some providers are made to take only a few kinds of operator.
    const Provider* known = context_.knowledge.provider(result.provider);
    const Severity if_required = took_no_node(result)                 ? Severity::error
                                 : known != nullptr && known->partial ? Severity::info
                                                                      : Severity::warning;
    Issue& issue =
        add(result, "model.cpu-fallback"_id, trial_.is_required(result) ? if_required : Severity::info,
            took_no_node(result)
                ? fmt::format("{} takes no node of {}, so all of it runs on the CPU", label, model_.name)
                : fmt::format("{} leaves {} of {} to the CPU", label,
                              counted(static_cast<std::size_t>(result.nodes->on_cpu), "node"), model_.name));
    issue.finding.evidence = evidence;
    if (took_no_node(result)) offer_best_provider(result, issue);
    if (issue.finding.severity == Severity::info || operators.empty()) return;
    issue.remedies.push_back(
        {.text = fmt::format("Export the model without {}, or with other types or another opset. If "
                             "the speed is good enough, add --ignore model.cpu-fallback.",
                             prose_list(operators, "or"))});
  }

  void add_slower(const TrialResult& result) {
    // Without a requirement, the table and the choice of the best provider already say this.
    if (!trial_.is_required(result)) return;
    Issue& issue =
        add(result, "model.slower-than-cpu"_id, Severity::warning,
            fmt::format("{} is slower on {} than on the CPU", model_.name, provider_label(result)));
    const auto own = trial_.readings(result).latency_ms;
    const auto cpu = trial_.readings(on_cpu()).latency_ms;
    if (own && cpu)
      issue.finding.evidence.push_back(
          fmt::format("p50 is {:.4g} ms, against {:.4g} ms", own->p50, cpu->p50));
    issue.finding.evidence.push_back(inputs_line());
    offer_best_provider(result, issue);
    issue.remedies.push_back(
        {.text = "An accelerator gains more on large inputs. Try your real sizes, with --dim or --inputs."});
  }

  /// A required provider that does not work has a finding of its own.
  void find_untried_providers() {
    for (const ProviderVerdict& provider : provider_verdicts(context_)) {
      if (provider.state != ProviderState::verified || !is_in(provider.name, context_.goal.providers))
        continue;
      for (const std::string& device : context_.goal.devices_of(provider.name)) {
        const auto is_its = [&](const TrialResult& result) {
          return trial_.is_for(result, provider.name, device);
        };
        if (std::ranges::none_of(results_, is_its))
          found_.push_back(not_tried(context_, model_, "on " + short_provider_name(provider.name)));
      }
    }
  }

  const CheckContext& context_;
  const Model& model_;
  const TrialView& trial_;
  const std::vector<TrialResult>& results_;
  Issues& found_;
};

}  // namespace

void judge_trial(const CheckContext& context, const Model& model, Issues from_files, Issues& found) {
  // Such files and runtimes have findings of their own.
  if (!model.is_worth_trying() || (runtime_failure(context) && !is_minimal_build(context))) return;
  const auto trial = TrialView::of(context, model);
  const bool has_loaded = trial && std::ranges::any_of(trial->facts().results, [](const TrialResult& result) {
                            return result.failed_stage != TrialStage::load;
                          });
  std::erase_if(from_files, [&](const Issue& issue) { return has_loaded || issue.unknown; });
  for (Issue& issue : from_files) {
    issue.required = true;
    found.push_back(std::move(issue));
  }
  if (!from_files.empty()) return;
  if (trial) {
    TrialJudge(context, model, *trial, found).judge();
  } else {
    found.push_back(not_tried(context, model, "in this environment"));
  }
}

Remedy try_remedy(const CheckContext& context, Strings models) {
  TryModels command{std::move(models), context.ecosystem().flag(), context.environment.path};
  for (const std::string& provider : context.goal.providers) {
    for (const std::string& device : context.goal.devices_of(provider))
      command.providers.push_back(
          lower(short_provider_name(provider) + (device.empty() ? "" : ":" + device)));
  }
  return {.text = "Run the model itself, and compare its outputs with the CPU's.", .operations = {command}};
}

}  // namespace ortvet
