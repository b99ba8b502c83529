// Says of each stored snapshot how it stood, and what had changed.
//
// Verdicts are not stored, so that newer knowledge also corrects the past. They are remembered instead.
#pragma once

#include "http/answers.h"
#include "http/watched.h"
#include "ortvet/memo.h"

namespace ortvet {

class Timeline {
 public:
  /// `before` is null for the oldest.
  TimelineEntry describe(const HistoryEntry& entry, const HistoryEntry* before, Watched& machine,
                         const Knowledge& knowledge);

 private:
  /// By the facts' hashes, of the snapshot and of the one before.
  Memo<TimelineEntry> known_{4096};
};

}  // namespace ortvet
