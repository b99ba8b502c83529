#include "trials/provider_run.h"

#include <cmath>

#include "platform/scratch.h"
#include "probes/runtime/attempts.h"
#include "trials/comparison.h"
#include "trials/placement.h"

namespace ortvet {
namespace {

constexpr std::size_t kMaxProfileSize = 256 * kMiB;
/// For a system that does not say how much memory it has.
constexpr std::int64_t kAssumedMemory = 8 * kGiB;

/// Four fifths of what is available, so that the machine's other programs survive.
std::int64_t memory_limit_for(const TrialRequest& request, const Snapshot& snapshot) {
  const System& system = snapshot.facts.system;
  const std::int64_t available =
      snapshot.readings.memory_available_bytes.value_or(system.memory_bytes.value_or(kAssumedMemory));
  return request.memory_limit.value_or(std::min(available, system.memory_limit_bytes.value_or(available)) /
                                       5 * 4);
}

/// Returns whether the user gave options for this provider. An option may choose another device.
bool add_user_options(const TrialRequest& request, Attempt& attempt, TrialResult& result) {
  const auto found = request.options.find(result.provider);
  if (found == request.options.end()) return false;
  Provider& provider = attempt.provider;
  for (const auto& [name, value] : found->second) {
    provider.options[name] = value;
    if (name == provider.index_option) result.requested_device = value;
    if (provider.choose.empty() || !provider.choose.front().options.contains(name)) continue;
    result.device.reset();
    for (const DeviceChoice& choice : provider.choose) {
      if (value.starts_with(choice.device)) result.device = choice.device;
    }
  }
  return true;
}

std::optional<double> in_milliseconds(std::optional<std::int64_t> nanoseconds) {
  if (!nanoseconds) return std::nullopt;
  return std::round(static_cast<double>(*nanoseconds) / 100) / 10'000;
}

TrialReadings readings_of(TrialAnswers& answers) {
  TrialReadings readings{.load_ms = in_milliseconds(answers.load_ns),
                         .first_run_ms = in_milliseconds(answers.first_run_ns),
                         .runs = std::ssize(answers.run_ns),
                         .peak_memory_bytes = answers.peak_memory};
  std::vector<std::int64_t>& times = answers.run_ns;
  if (times.empty()) return readings;
  std::ranges::sort(times);
  // The nearest rank, so each percentile is a time that was measured.
  const auto percentile = [&](std::size_t percent) {
    return in_milliseconds(times[(((times.size() * percent) + 99) / 100) - 1]).value_or(0);
  };
  double sum = 0;
  for (const std::int64_t time : times) sum += static_cast<double>(time);
  const auto mean = static_cast<std::int64_t>(sum / static_cast<double>(times.size()));
  readings.latency_ms = {percentile(50), percentile(95), in_milliseconds(mean).value_or(0)};
  return readings;
}

/// An output that cannot be read has no type.
std::vector<Tensor> read_outputs(const ScratchFolder& scratch, const std::vector<WrittenOutput>& written) {
  std::vector<Tensor> outputs;
  std::size_t room = kMaxTensorBytes;
  for (const WrittenOutput& one : written) {
    Tensor output{one.name, element_type(one.type), one.shape,
                  scratch.read_file(fmt::format("output-{}", outputs.size()), room).value_or("")};
    room -= output.bytes.size();
    if (output.type == nullptr || !check_size(output)) output = {one.name, nullptr, one.shape};
    outputs.push_back(std::move(output));
  }
  return outputs;
}

Result<ScratchFolder> scratch_with(const std::vector<Tensor>& inputs, const Command& context) {
  auto scratch = ScratchFolder::make(context.variables, context.user);
  ORTVET_TRY(scratch);
  for (std::size_t i = 0; i < inputs.size(); ++i)
    ORTVET_TRY(scratch->add_file(fmt::format("input-{}", i), inputs[i].bytes));
  return scratch;
}

Result<> run_child_into(ProviderRun& run, const TrialPlace& place, const Result<OpenRuntime>& opened,
                        const TrialRequest& request, const Proof& proof, const std::vector<Tensor>& inputs) {
  const Runtime& runtime = place.environment.runtime.value();
  ORTVET_TRY(opened);
  auto attempt =
      attempt_of({place.host, place.knowledge, {}, runtime.version, opened->package_folders}, runtime, proof);
  if (!attempt) return fail("the provider is no longer installed");
  const RuntimeChild child =
      proof.after_import ? opened->child.importing_first(*proof.after_import) : opened->child;
  const auto scratch = scratch_with(inputs, child.context());
  ORTVET_TRY(scratch);
  TrialResult& result = run.result;
  const TrialSetup setup{.model = absolute_path(request.model.name, place.host.cwd),
                         .scratch = scratch->path(),
                         .inputs = inputs,
                         .threads = result.threads.value_or(0),
                         .runs = request.runs,
                         .timeout = request.timeout,
                         .memory_limit = memory_limit_for(request, place.snapshot),
                         .has_user_options = add_user_options(request, *attempt, result)};
  Strings steps = preparing_steps(child, *attempt, place.environment.context.preload_dlls);
  steps.insert(steps.end(), {"load", "run", "time"});
  ChildResults answered = child.run(steps, *attempt, &setup);

  run.readings = readings_of(answered.trial);
  for (const auto& [name, step] : answered.steps) {
    if (!step.failure) continue;
    Failure& failure = result.failure.emplace(*step.failure);
    opened->hide_unpacked_folder(failure);
    if (failure.kind == "memory")
      failure.message =
          fmt::format("it used more than {} MiB of memory", setup.memory_limit / std::int64_t{kMiB});
    result.failed_stage = answered.passed("load") ? TrialStage::run : TrialStage::load;
    return {};
  }
  run.outputs = read_outputs(*scratch, answered.trial.outputs);
  note_special_values(run.outputs, result);
  for (const std::string& path : place.host.files->matching_paths(scratch->path(), "profile*.json"))
    run.profile = read_profile(scratch->read_file(base_name(path), kMaxProfileSize).value_or(""));
  note_placement(run.profile, answered.trial, place.knowledge, result);
  run.readings.slowest_ops = slowest_operators(run.profile);
  return {};
}

}  // namespace

Result<OpenRuntime> open_for_trial(const TrialPlace& place) {
  const Environment& environment = place.environment;
  Target target = place.target;
  target.cwd = environment.context.cwd;
  if (environment.context.groups_dropped) {
    target.user = find_user(environment.context.user);
    if (!target.user) return fail("there is no user '{}'", environment.context.user);
    target.user->groups.clear();
  }
  return ecosystem_probe_of(target.kind).open(place.host, target, environment, place.knowledge);
}

ProviderRun run_on_provider(const TrialPlace& place, const Result<OpenRuntime>& opened,
                            const TrialRequest& request, const Proof& proof,
                            const std::vector<Tensor>& inputs, std::optional<int> threads) {
  ProviderRun run{{proof.provider, proof.device, proof.requested_device, threads}};
  if (const auto started = run_child_into(run, place, opened, request, proof, inputs); !started) {
    run.result.failed_stage = TrialStage::load;
    run.result.failure = Failure{.kind = "start", .message = started.error().message};
  }
  return run;
}

}  // namespace ortvet
