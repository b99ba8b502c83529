// Removes from a snapshot what identifies the machine's owner. The diagnosis stays the same.
#pragma once

#include "knowledge/knowledge.h"
#include "ortvet/goal.h"
#include "ortvet/report.h"

namespace ortvet {

Snapshot anonymous(const Snapshot& snapshot, const Knowledge& knowledge);

struct Question {
  Snapshot snapshot;
  Goal goal;
};

/// The goal names environments by their real ids. The goal's own files lose their directories. Its other
/// paths are changed in the same way as the snapshot's paths.
Question anonymous(const Question& question, const Knowledge& knowledge);

Report diagnose_anonymously(const Snapshot& snapshot, Goal goal, const Knowledge& knowledge);

}  // namespace ortvet
