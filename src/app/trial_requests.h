// Turns what a user typed into one request for each model. A name that no model has is an error, so that a
// typo cannot leave ortvet's own guess in place.
#pragma once

#include "app/settings.h"
#include "trials/trial.h"

namespace ortvet {

/// In the order of the models.
Result<std::vector<TrialRequest>> read_trial_requests(const GoalOptions& words,
                                                      const std::vector<Model>& models,
                                                      const Settings& settings, const Knowledge& knowledge);

/// As in TrialPlace.
std::vector<ProviderDevice> providers_to_try(const Goal& goal);

}  // namespace ortvet
