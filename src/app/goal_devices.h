// The devices that a user names: `--require cuda:1`, and `--target-gpu`.
#pragma once

#include "app/goal_options.h"

namespace ortvet {

/// Reads "cuda:1" or "openvino:gpu".
Result<ProviderDevice> parse_provider_device(const std::string& word, const Knowledge& knowledge);

/// The devices that a scan must try for these options. A word that is wrong is left to `parse_goal`.
std::vector<ProviderDevice> devices_to_try(const GoalOptions& words, const Knowledge& knowledge);

/// The providers that the options require. Empty if they require none, or if any provider might meet them.
Strings only_required_providers(const GoalOptions& words, const Knowledge& knowledge);

/// Sets the goal's target GPU, if the options name one. That also requires CUDA.
Result<> add_target_gpu(const GoalOptions& words, const Knowledge& knowledge, Goal& goal);

}  // namespace ortvet
