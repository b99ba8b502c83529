// What happened when a user's model was run in one environment.
//
// The outcome is a fact, and a part of the snapshot's identity. Times, memory and differences vary from one
// trial to the next, so they are readings.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "ortvet/failure.h"

namespace ortvet {

/// Where an input's values came from. `given`: from the user. The others are invented. `ids` are random whole
/// numbers, and `positions` count up.
ORTVET_OPEN_ENUM(InputValues, given, random, ids, positions, constant, words)

struct TrialInput {
  std::string name;
  std::string type;
  std::vector<std::int64_t> shape;
  InputValues values;
  /// The range of invented numbers.
  std::optional<double> lowest;
  std::optional<double> highest;
  ORTVET_FIELDS(name, type, shape, values, lowest, highest)
};

/// The nodes that ran, without the copies that the runtime added.
struct NodeCounts {
  /// Both are absent if the provider compiled its nodes into subgraphs, and the runtime does not list them.
  std::optional<std::int64_t> total;
  std::optional<std::int64_t> on_provider;
  std::int64_t on_cpu = 0;
  /// The number of subgraphs that the provider compiled.
  std::int64_t subgraphs = 0;
  ORTVET_FIELDS(total, on_provider, on_cpu, subgraphs)
};

/// Why a provider left a node to the CPU. `shapes`: the node computes shapes or indices, or controls the
/// flow, which is normal. `no_kernel`: for this operator, type and opset. `attributes`: the kernel refuses
/// them.
ORTVET_OPEN_ENUM(FallbackReason, unknown, shapes, no_kernel, attributes)

struct FallbackOperator {
  std::string op;
  std::int64_t nodes = 0;
  FallbackReason reason;
  ORTVET_FIELDS(op, nodes, reason)
};

/// How outputs compare with the CPU's. `rounding`: a quantised model is outside the tolerance, by as much as
/// other rounding explains. `undecided`: they differ, but the model ranks values, and invented inputs give it
/// ties. `random`: the model draws random numbers.
ORTVET_OPEN_ENUM(Agreement, not_compared, same, rounding, different, undecided, random)

ORTVET_OPEN_ENUM(TrialStage, load, run, output)

/// One model on one provider and device.
struct TrialResult {
  std::string provider;
  /// As in Proof.
  std::optional<std::string> device;
  std::optional<std::string> requested_device;
  /// Set if the number of threads was not the runtime's default.
  std::optional<int> threads;
  std::optional<TrialStage> failed_stage;
  /// Absent for the stage `output`.
  std::optional<Failure> failure;
  std::optional<NodeCounts> nodes;
  std::vector<FallbackOperator> fallbacks;
  /// The number of nodes that copy between the CPU and the device.
  std::optional<std::int64_t> copies;
  Agreement agreement;
  /// The output that is furthest outside the tolerance.
  std::optional<std::string> worst_output;
  bool has_other_shape = false;
  bool has_nan = false;
  bool has_inf = false;
  /// By more than the times vary.
  bool is_slower_than_cpu = false;
  ORTVET_FIELDS(provider, device, requested_device, threads, failed_stage, failure, nodes, fallbacks, copies,
                agreement, worst_output, has_other_shape, has_nan, has_inf, is_slower_than_cpu)

  bool gave_outputs() const { return !failure; }
};

struct ModelTrial {
  /// The key in Readings::trials. A daemon derives it from all that the outcome depends on.
  std::string id;
  /// The name is only shown. `model_id` is as in Model::id.
  std::string model;
  std::string model_id;
  /// The profile that asked for the trial, or empty.
  std::string profile;
  /// The model or the environment has changed since, and a new trial has not finished.
  bool is_outdated = false;
  /// Why there are no inputs, and so no results.
  std::optional<std::string> problem;
  std::vector<TrialInput> inputs;
  /// The sizes of the inputs' named dimensions.
  std::map<std::string, std::int64_t> dimensions;
  /// The CPU provider comes first.
  std::vector<TrialResult> results;
  ORTVET_FIELDS(id, model, model_id, profile, is_outdated, problem, inputs, dimensions, results)

  bool has_invented_inputs() const {
    return std::ranges::any_of(inputs,
                               [](const TrialInput& one) { return one.values != InputValues::given; });
  }
};

struct Latency {
  double p50 = 0;
  double p95 = 0;
  /// A CPU quota pauses a few runs for long, which the percentiles can miss.
  double mean = 0;
  ORTVET_FIELDS(p50, p95, mean)
};

struct OperatorTime {
  std::string op;
  /// From 0 to 1.
  double share = 0;
  ORTVET_FIELDS(op, share)
};

/// The measurements of one TrialResult.
struct TrialReadings {
  std::optional<double> load_ms;
  std::optional<double> first_run_ms;
  std::optional<Latency> latency_ms;
  /// The number of runs behind `latency_ms`.
  std::int64_t runs = 0;
  /// Of the whole process, without a device's own memory.
  std::optional<std::int64_t> peak_memory_bytes;
  std::vector<OperatorTime> slowest_ops;
  std::optional<double> max_abs_diff;
  ORTVET_FIELDS(load_ms, first_run_ms, latency_ms, runs, peak_memory_bytes, slowest_ops, max_abs_diff)
};

}  // namespace ortvet
