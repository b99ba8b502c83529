// Says of each stored snapshot how it stood, and what had changed.
//
// Verdicts are not stored, so that newer knowledge also corrects the past. They are remembered instead.
#pragma once

#include <mutex>

#include "http/answers.h"
#include "http/watched.h"

namespace ortvet {

class Timeline {
 public:
  /// `before` is null for the oldest.
  TimelineEntry describe(const HistoryEntry& entry, const HistoryEntry* before, Watched& machine,
                         const Knowledge& knowledge);

 private:
  std::mutex mutex_;
  /// By the facts' hashes, of the snapshot and of the one before.
  std::map<std::string, TimelineEntry> known_;
};

}  // namespace ortvet
