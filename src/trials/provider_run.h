// One child that loads a model on one provider, runs it, and times it.
#pragma once

#include "formats/onnx/profile.h"
#include "probes/ecosystems/ecosystem.h"
#include "trials/trial.h"

namespace ortvet {

struct ProviderRun {
  TrialResult result;
  TrialReadings readings;
  std::vector<Tensor> outputs;
  std::vector<ProfiledNode> profile;
};

/// The children run as the probes' did. For an environment that was discovered, the probes chose their user
/// and directory.
Result<OpenRuntime> open_for_trial(const TrialPlace& place);

/// `proof` says which provider to use, on which device, and what must be imported first.
ProviderRun run_on_provider(const TrialPlace& place, const Result<OpenRuntime>& opened,
                            const TrialRequest& request, const Proof& proof,
                            const std::vector<Tensor>& inputs, std::optional<int> threads = std::nullopt);

}  // namespace ortvet
