// Judges what happened when the goal's models were run.
#pragma once

#include "checks/check_context.h"

namespace ortvet {

/// `from_files` is what the model's files predict. It counts only if the trial does not show otherwise, and
/// it then replaces the trial's failures, because it has better fixes.
void judge_trial(const CheckContext& context, const Model& model, Issues from_files, Issues& found);

/// The `ortvet try` command for these models, in this environment and on the goal's providers.
Remedy try_remedy(const CheckContext& context, Strings models);

}  // namespace ortvet
