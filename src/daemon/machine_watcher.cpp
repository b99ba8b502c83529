#include "daemon/machine_watcher.h"

#include "app/goal.h"
#include "app/stale_findings.h"
#include "diagnose/diagnose.h"
#include "diff/diff.h"

namespace ortvet {
namespace {

constexpr std::chrono::seconds kWatchInterval{1};
/// Only a daemon that could not store its events falls behind by more than one snapshot.
constexpr std::int64_t kMaxSnapshotsBehind = 100;

/// A profile is judged as at its gate.
Result<Goal> goal_of_policy(const Policy& policy, const Facts& facts, const Knowledge& knowledge) {
  return goal_for(policy.words, *policy.parts, knowledge, facts,
                  policy.name.empty() ? nullptr : select_default_environment);
}

}  // namespace

MachineWatcher::MachineWatcher(Monitor& monitor, History& history, Events& events, const Settings& settings,
                               const Knowledge& knowledge)
    : monitor_(monitor),
      history_(history),
      events_(events),
      knowledge_(knowledge),
      labels_(parse_labels(settings.label).value_or({})) {
  thread_ = std::jthread([this](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      // The history has the same database, and logs its faults.
      static_cast<void>(catch_up());
      std::unique_lock lock(mutex_);
      pause_.wait_until(lock, stop, Clock::now() + kWatchInterval, [] { return false; });
    }
  });
}

Result<> MachineWatcher::catch_up() {
  const std::scoped_lock lock(mutex_);
  const Monitor::Answer latest = monitor_.state().latest;
  if (!latest || !latest->stored) return {};
  const Policies::List policies = events_.policies.current();
  if (latest->stored->id == judged_ && policies == judged_by_) return {};
  auto writer = writer_ ? std::exchange(writer_, std::nullopt).value()
                        : EventWriter::load(events_.store, events_.webhooks, "");
  ORTVET_TRY(writer);
  ORTVET_TRY(judge_history(*writer, latest->stored->id, policies));
  writer_ = *std::move(writer);
  judged_ = latest->stored->id;
  judged_by_ = policies;
  return {};
}

std::optional<Snapshot> MachineWatcher::stored(std::int64_t id) {
  auto snapshot = parse_snapshot(history_.document(id).value_or({}).value_or(""));
  return snapshot ? std::optional(*std::move(snapshot)) : std::nullopt;
}

Result<> MachineWatcher::judge_history(EventWriter& writer, std::int64_t newest,
                                       const Policies::List& policies) {
  auto standings = events_.store.standings({""});
  ORTVET_TRY(standings);
  Standing& standing = (*standings)[""];
  Strings names;
  for (const auto& policy : policies) names.push_back(policy->name);
  writer.keep_only(names, standing);
  // The last snapshot that was judged comes first, to see what a changed profile or a newer ortvet makes of
  // it.
  std::optional<Snapshot> earlier;
  for (std::int64_t id = std::clamp(standing.mark.snapshot, newest - kMaxSnapshotsBehind, newest);
       id <= newest; ++id) {
    auto snapshot = id > 0 ? stored(id) : std::nullopt;
    if (!snapshot) continue;
    const Moment moment{{"", printable(snapshot->facts.hostname)}, labels_, standing.mark.snapshot, id};
    for (const auto& policy : policies) {
      if (policy->can_be_judged())
        judge(writer, moment, earlier ? &*earlier : nullptr, *snapshot, *policy, standing);
    }
    standing.mark.snapshot = id;
    earlier = std::move(snapshot);
  }
  writer.keep("", standing);
  writer.note_all_judged(policies);
  return writer.commit();
}

void MachineWatcher::judge(EventWriter& writer, const Moment& moment, const Snapshot* earlier,
                           const Snapshot& snapshot, const Policy& policy, Standing& standing) const {
  auto goal = goal_of_policy(policy, snapshot.facts, knowledge_);
  if (goal) goal->with_plan = false;
  const Verdict verdict = goal ? Verdict::of(diagnose(snapshot, *goal, knowledge_), *goal)
                               : Verdict::of_stale(device_unreadable(goal.error().message));
  const auto change = [&]() -> std::string {
    if (earlier == nullptr) return {};
    const Goal both = with_both_selections(goal_of_policy(policy, earlier->facts, knowledge_).value_or({}),
                                           goal_of_policy(policy, snapshot.facts, knowledge_).value_or({}));
    return printable(what_changed(compare(*earlier, snapshot, both, knowledge_)));
  };
  writer.judge(moment, policy, verdict, change, standing);
}

}  // namespace ortvet
