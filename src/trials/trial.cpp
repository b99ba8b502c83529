#include "trials/trial.h"

#include <set>

#include "trials/comparison.h"
#include "trials/input_values.h"
#include "trials/provider_run.h"

namespace ortvet {
namespace {

/// A provider is slower than the CPU if its p50 is this many times the CPU's, and above the CPU's p95.
constexpr double kSlowerFactor = 1.25;

/// The proofs of the providers to try. A provider that lacks only cuDNN may still run this model.
std::vector<Proof> proofs_to_try(const TrialPlace& place) {
  const Runtime& runtime = place.environment.runtime.value();
  std::vector<Proof> proofs = runtime.proofs;
  std::ranges::copy(runtime.device_proofs, std::back_inserter(proofs));
  const auto is_named = [&](const Proof& proof, const ProviderDevice& named) {
    if (named.provider != proof.provider) return false;
    if (proof.requested_device || named.device.empty())
      return proof.requested_device.value_or("") == named.device;
    const Provider* provider = place.knowledge.provider(named.provider);
    return provider != nullptr && provider->is_default_device(named.device, proof.device);
  };
  std::erase_if(proofs, [&](const Proof& proof) {
    const bool is_wanted =
        place.providers.empty() ||
        std::ranges::any_of(place.providers, [&](const auto& named) { return is_named(proof, named); });
    return proof.provider == kCpuProvider || !is_wanted ||
           (proof.failed_stage && proof.runs_without_cudnn != true);
  });
  return proofs;
}

/// The profile also shows the operators of an .ort file, and those inside functions.
Tolerance tolerance_for(const TrialRequest& request, const ProviderRun& on_cpu, bool has_invented_inputs) {
  std::set<std::string> operators;
  for (const OperatorUse& use : request.model.operators) operators.insert(use.name);
  for (const ProfiledNode& node : on_cpu.profile) operators.insert(node.op);
  const auto has = [&](const Strings& parts) {
    return std::ranges::any_of(operators, [&](const std::string& name) {
      return std::ranges::any_of(parts, [&](const std::string& part) { return contains(name, part); });
    });
  };
  const std::set<std::string>& types = request.model.data_types;
  return {.absolute = request.tolerance,
          .has_low_precision = types.contains("float16") || types.contains("bfloat16") ||
                               std::ranges::any_of(on_cpu.profile, &ProfiledNode::uses_half_precision),
          .is_quantised = has({"Quantize", "QLinear", "QGemm", "QAttention", "Integer", "NBits"}),
          .is_random = has({"Random", "Multinomial", "Bernoulli", "Sampling"}),
          .may_have_ties = has_invented_inputs &&
                           has({"ArgMax", "ArgMin", "TopK", "NonMaxSuppression", "Round", "Search"})};
}

/// By default NVIDIA's GPUs multiply in TF32, and many other accelerators in float16.
bool may_lower_precision(const TrialResult& result, const Knowledge& knowledge) {
  if (result.device) return result.device != "CPU";
  const Provider* provider = knowledge.provider(result.provider);
  return provider == nullptr || provider->can_use("GPU") || provider->can_use("NPU");
}

bool is_slower(const TrialReadings& own, const TrialReadings& on_cpu) {
  return own.latency_ms && on_cpu.latency_ms && own.latency_ms->p50 > on_cpu.latency_ms->p95 &&
         own.latency_ms->p50 > kSlowerFactor * on_cpu.latency_ms->p50;
}

class TrialRunner {
 public:
  TrialRunner(const TrialPlace& place, const TrialRequest& request, const TrialProgress& progress)
      : place_(place), opened_(open_for_trial(place)), request_(request), progress_(progress) {}

  TrialRecord run() {
    ModelTrial& trial = record_.trial;
    trial = {.model = base_name(request_.model.name), .model_id = request_.model.id};
    if (const auto found = find_inputs(); !found) {
      trial.problem = found.error().message;
      return std::move(record_);
    }
    trial.inputs = inputs_.described;
    keep(on_cpu_);
    const auto threads = place_.snapshot.facts.cpu.threads_within_limit();
    if (threads && on_cpu_.result.gave_outputs()) try_provider(cpu_proof(), threads);
    for (const Proof& proof : proofs_to_try(place_)) try_provider(proof, std::nullopt);
    return std::move(record_);
  }

 private:
  const Proof& cpu_proof() const { return place_.environment.runtime.value().proofs.front(); }

  void announce(const std::string& provider) const {
    if (progress_) progress_(provider);
  }

  void keep(const ProviderRun& run) {
    record_.trial.results.push_back(run.result);
    record_.readings.push_back(run.readings);
  }

  /// Runs the model on the CPU with one guess after another. If none works, the first one is kept.
  Result<> find_inputs() {
    ORTVET_TRY(request_.inputs);
    announce(kCpuProvider);
    std::set<std::vector<Shape>> tried;
    for (std::size_t guess = 0; guess < kShapeGuesses && !place_.host.stop.stop_requested(); ++guess) {
      const InputShapes shapes = choose_shapes(*request_.inputs, request_.sizes, guess);
      if (!tried.insert(shapes.shapes).second) continue;
      auto inputs = make_inputs(*request_.inputs, shapes, request_.given);
      if (!inputs && guess == 0) return inputs.error();
      if (!inputs) continue;
      ProviderRun run = run_on_provider(place_, opened_, request_, cpu_proof(), inputs->tensors);
      const auto& failure = run.result.failure;
      const bool needs_other_sizes =
          run.result.failed_stage == TrialStage::run && failure && !failure->inconclusive();
      if (guess == 0 || !failure) {
        inputs_ = *std::move(inputs);
        record_.trial.dimensions = shapes.dimensions;
        on_cpu_ = std::move(run);
      }
      if (!needs_other_sizes) break;
    }
    return {};
  }

  void try_provider(const Proof& proof, std::optional<int> threads) {
    if (place_.host.stop.stop_requested()) return;
    announce(proof.provider);
    ProviderRun run = run_on_provider(place_, opened_, request_, proof, inputs_.tensors, threads);
    TrialResult& result = run.result;
    if (result.gave_outputs() && on_cpu_.result.gave_outputs()) {
      Tolerance tolerance = tolerance_for(request_, on_cpu_, record_.trial.has_invented_inputs());
      tolerance.has_low_precision |= may_lower_precision(result, place_.knowledge);
      run.readings.max_abs_diff = compare_outputs(on_cpu_.outputs, run.outputs, tolerance, result);
      result.is_slower_than_cpu = !threads && is_slower(run.readings, on_cpu_.readings);
    }
    keep(run);
  }

  const TrialPlace& place_;
  Result<OpenRuntime> opened_;
  const TrialRequest& request_;
  const TrialProgress& progress_;
  TrialRecord record_;
  InputSet inputs_;
  ProviderRun on_cpu_;
};

}  // namespace

bool can_try(const Environment& environment, const Model& model) {
  if (!model.is_worth_trying() || !environment.runtime || environment.runtime->proofs.empty()) return false;
  // A minimal build refuses the proof model, which is in the ONNX format.
  return !environment.runtime->proofs.front().failed_stage || model.kind == Model::Kind::ort;
}

TrialRecord run_trial(const TrialPlace& place, const TrialRequest& request, const TrialProgress& progress) {
  return TrialRunner(place, request, progress).run();
}

void add_trial(TrialRecord record, Environment& environment, Readings& readings) {
  readings.trials[record.trial.id] = std::move(record.readings);
  environment.trials.push_back(std::move(record.trial));
}

}  // namespace ortvet
