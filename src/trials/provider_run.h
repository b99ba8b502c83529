// One child that loads a model on one provider, runs it, and times it.
#pragma once

#include "formats/onnx/profile.h"
#include "trials/trial.h"

namespace ortvet {

struct ProviderRun {
  TrialResult result;
  TrialReadings readings;
  std::vector<Tensor> outputs;
  std::vector<ProfiledNode> profile;
};

/// `proof` says which provider to use, on which device, and what must be imported first.
ProviderRun run_on_provider(const TrialPlace& place, const TrialRequest& request, const Proof& proof,
                            const std::vector<Tensor>& inputs, std::optional<int> threads = std::nullopt);

}  // namespace ortvet
