// Builds a Goal from what a user typed, in flags or in a query. A typo is an error, so it can never pass a
// gate.
#pragma once

#include "app/goal_options.h"
#include "knowledge/knowledge.h"
#include "ortvet/goal.h"
#include "ortvet/snapshot.h"

namespace ortvet {

/// Adds the options to a goal that already has its model, install and build. The facts may name providers
/// that the knowledge tables do not.
Result<Goal> parse_goal(const GoalOptions& words, const Knowledge& knowledge, const Facts& facts,
                        Goal goal = {});

/// For a comparison. A provider needs to be known on only one side.
Result<Goal> parse_goal_for_both(const GoalOptions& words, const Knowledge& knowledge, const Facts& one,
                                 const Facts& other, const Goal& parts);

/// Narrows a goal to an environment's id, interpreter or directory, or to "all" or "any".
Result<> select_environment(const std::string& selector, const Facts& facts, Goal& goal);

/// Calls `parse_goal`, then selects the environment that the options name. If they name none, `by_default`
/// selects it, if given.
Result<Goal> goal_for(const GoalOptions& words, Goal parts, const Knowledge& knowledge, const Facts& facts,
                      Result<> (*by_default)(const Facts&, Goal&) = nullptr);

/// For a comparison of two snapshots of one machine: the later goal, with the environments of both.
Goal with_both_selections(const Goal& earlier, Goal later);

/// A hub's default when no environment is named: the first chosen environment, or else any environment.
Result<> select_chosen_or_any(const Facts& facts, Goal& goal);

/// A gate's default when no environment is named: the first chosen environment, or else the only one with a
/// runtime.
Result<> select_default_environment(const Facts& facts, Goal& goal);

}  // namespace ortvet
