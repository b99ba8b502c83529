#include "http/timeline.h"

#include "diagnose/diagnose.h"
#include "diagnose/diff/diff.h"

namespace ortvet {

TimelineEntry Timeline::describe(const HistoryEntry& entry, const HistoryEntry* before, Watched& machine,
                                 const Knowledge& knowledge) {
  const std::string key = entry.facts_hash + (before != nullptr ? before->facts_hash : "");
  TimelineEntry line{entry.id, entry.facts_hash, entry.first_probed_at, entry.probed_at};
  if (const auto known = known_.find(key)) {
    std::tie(line.status, line.summary, line.change) = std::tie(known->status, known->summary, known->change);
    return line;
  }
  const auto snapshot = machine.past(entry.id);
  if (!snapshot) {
    line.summary = snapshot.error().message;
    return line;
  }
  const auto earlier = before != nullptr ? machine.past(before->id) : Error{};
  if (earlier) {
    const Diff diff = compare(*earlier, *snapshot, {}, knowledge);
    std::tie(line.status, line.summary, line.change) =
        std::tie(diff.to.status, diff.to.summary, diff.summary);
  } else {
    const Report report = diagnose(*snapshot, {}, knowledge);
    std::tie(line.status, line.summary) = std::tie(report.status, report.summary);
    if (before != nullptr) return line;
  }
  return *known_.keep(key, line);
}

}  // namespace ortvet
