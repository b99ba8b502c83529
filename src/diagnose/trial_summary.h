// The report's account of the models that were run.
#pragma once

#include "checks/check_context.h"

namespace ortvet {

/// Adds one environment's trials: those of the goal's models, or all of them if the goal names no model.
void summarize_trials(const CheckContext& context, const std::vector<ProviderVerdict>& providers,
                      Report& report);

/// Where the models ran, as a sentence without its full stop.
std::string what_trials_show(const Report& report);

}  // namespace ortvet
