#include "http/history_diff.h"

#include "app/goal.h"
#include "diagnose/diagnose.h"

namespace ortvet {
namespace {

Goal with_choice(const Snapshot& snapshot, Goal goal, EnvironmentChoice choose) {
  if (choose != nullptr) static_cast<void>(choose(snapshot.facts, goal));
  return goal;
}

}  // namespace

DiffSide verdict_side(const Snapshot& snapshot, Goal goal, EnvironmentChoice choose,
                      const Knowledge& knowledge) {
  goal.with_plan = false;
  const Report report = diagnose(snapshot, with_choice(snapshot, std::move(goal), choose), knowledge);
  return {std::nullopt, snapshot.facts.hostname, snapshot.probed_at, report.status, report.summary};
}

Diff compare_in_history(const Snapshot& from, const Snapshot& to, const Goal& goal, EnvironmentChoice choose,
                        const Knowledge& knowledge) {
  if (choose == nullptr) return compare(from, to, goal, knowledge);
  const DiffSide before = verdict_side(from, goal, choose, knowledge);
  const DiffSide after = verdict_side(to, goal, choose, knowledge);
  Diff diff = compare(from, to,
                      before.status == after.status ? goal
                                                    : with_both_selections(with_choice(from, goal, choose),
                                                                           with_choice(to, goal, choose)),
                      knowledge);
  diff.from = before;
  diff.to = after;
  return diff;
}

}  // namespace ortvet
