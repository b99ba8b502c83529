// Runs one model in one environment: first on the CPU, and then on each other provider.
//
// Each provider gets a child of its own, so that a crash or a hang is only that provider's result. The
// children run one at a time, so that they do not slow each other.
#pragma once

#include <functional>

#include "knowledge/knowledge.h"
#include "ortvet/snapshot.h"
#include "probes/context.h"
#include "trials/input_shapes.h"

namespace ortvet {

struct TrialRequest {
  /// Its name is the file's path.
  Model model;
  Result<std::vector<ModelInput>> inputs;
  GivenSizes sizes;
  /// Each has the name and the type of one of `inputs`.
  std::vector<Tensor> given;
  /// By the provider's full name.
  std::map<std::string, std::map<std::string, std::string>> options;
  std::optional<double> tolerance;
  std::optional<int> runs;
  /// For each child.
  std::chrono::seconds timeout{};
  /// Without a limit, a child gets most of the available memory.
  std::optional<std::int64_t> memory_limit;
};

/// Where a trial runs.
struct TrialPlace {
  const Host& host;
  const Knowledge& knowledge;
  const Snapshot& snapshot;
  const Environment& environment;
  const Target& target;
  /// The providers to try besides the CPU's. Empty means each one that works.
  std::vector<ProviderDevice> providers;
};

struct TrialRecord {
  ModelTrial trial;
  std::vector<TrialReadings> readings;
};

/// Receives the provider that is about to run.
using TrialProgress = std::function<void(const std::string& provider)>;

/// Whether the environment's runtime works well enough, and the model's files are whole.
bool can_try(const Environment& environment, const Model& model);

/// Only if `can_try`. The caller sets the trial's id and profile. After a stop request, the result must be
/// discarded.
TrialRecord run_trial(const TrialPlace& place, const TrialRequest& request,
                      const TrialProgress& progress = {});

/// Adds the facts to the environment, and the measurements to the readings.
void add_trial(TrialRecord record, Environment& environment, Readings& readings);

}  // namespace ortvet
