// One trial's facts with their readings, for the checks and for the report.
#pragma once

#include "checks/check_context.h"

namespace ortvet {

struct FailedNode {
  std::optional<std::string> name;
  std::optional<std::string> op;
};

class TrialView {
 public:
  TrialView(const CheckContext& context, const ModelTrial& trial) : context_(context), trial_(trial) {}

  /// The model's trial in this environment. Empty if there is none, or if it is out of date.
  static std::optional<TrialView> of(const CheckContext& context, const Model& model);

  const ModelTrial& facts() const { return trial_; }
  // Each `result` below is one of this trial's results.
  /// Empty on a hub, which judges many devices at once and without their readings.
  TrialReadings readings(const TrialResult& result) const;
  bool is_required(const TrialResult& result) const;
  /// Whether the result is for this provider and device. The device is named as in ProviderDevice.
  bool is_for(const TrialResult& result, const std::string& provider, const std::string& device) const;
  /// The fastest result that has the right outputs, and that used its provider. Null if no result has them.
  const TrialResult* best() const;

 private:
  const CheckContext& context_;
  const ModelTrial& trial_;
};

/// "CUDA", "CUDA:1" or "OpenVINO:GPU".
std::string provider_label(const TrialResult& result);

/// Whether the provider left every node to the CPU.
bool took_no_node(const TrialResult& result);

FailedNode failed_node(const Knowledge& knowledge, const Failure& failure);
/// The lines that say why a step failed, the most telling first. There is at least one.
Strings failure_lines(const Knowledge& knowledge, const Failure& failure);

}  // namespace ortvet
