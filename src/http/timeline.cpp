#include "http/timeline.h"

namespace ortvet {

namespace {

TimelineEntry judge_stretch(const Result<Snapshot>& snapshot, const Result<Snapshot>& earlier,
                            EnvironmentChoice choose, const Knowledge& knowledge) {
  if (!snapshot) return {.summary = snapshot.error().message};
  if (earlier) {
    const Diff diff = compare_in_history(*earlier, *snapshot, {}, choose, knowledge);
    TimelineEntry entry{.status = diff.to.status,
                        .summary = diff.to.summary,
                        .change = diff.summary,
                        .what_changed = what_changed(diff)};
    for (const EnvironmentPair& pair : diff.environments) {
      if (find_by(diff.changes, &Difference::environment, pair.id) != nullptr)
        entry.environments.push_back(pair.to.value_or(pair.from.value_or("")));
    }
    return entry;
  }
  const DiffSide first = verdict_side(*snapshot, {}, choose, knowledge);
  return {.status = first.status, .summary = first.summary};
}

}  // namespace

std::vector<TimelineEntry> Timeline::describe(const std::vector<HistoryEntry>& entries, std::size_t count,
                                              SnapshotSource& machine, const Knowledge& knowledge) {
  std::vector<TimelineEntry> lines;
  // The row before leaves this row's snapshot here, if it read it.
  Result<Snapshot> earlier = Error{};
  for (std::size_t i = 0; i < std::min(count, entries.size()); ++i) {
    const HistoryEntry& entry = entries[i];
    const HistoryEntry* before = i + 1 < entries.size() ? &entries[i + 1] : nullptr;
    const std::string key = entry.facts_hash + (before != nullptr ? before->facts_hash : "");
    Result<Snapshot> snapshot = std::exchange(earlier, Error{});
    const auto known = known_.find(key);
    if (!known && !snapshot) snapshot = machine.past(entry.id);
    if (!known && before != nullptr) earlier = machine.past(before->id);
    const TimelineEntry judged =
        known ? *known : judge_stretch(snapshot, earlier, machine.environment_choice(), knowledge);
    if (!known && snapshot && (earlier || before == nullptr)) known_.keep(key, judged);
    lines.push_back({entry.id, entry.facts_hash, entry.first_probed_at, entry.probed_at, judged.status,
                     judged.summary, judged.change, judged.what_changed, judged.environments});
  }
  return lines;
}

}  // namespace ortvet
