#pragma once

#include "diff/diff.h"

namespace ortvet {

/// Chooses the environments of a machine's verdict. Null for all of them.
using EnvironmentChoice = Result<> (*)(const Facts&, Goal&);

/// A snapshot's status and summary, as its machine's verdict has them.
DiffSide verdict_side(const Snapshot& snapshot, Goal goal, EnvironmentChoice choose,
                      const Knowledge& knowledge);

/// Compares two snapshots of one machine. If its verdict has changed, only the environments of that verdict
/// are compared, so that the summary says why.
Diff compare_in_history(const Snapshot& from, const Snapshot& to, const Goal& goal, EnvironmentChoice choose,
                        const Knowledge& knowledge);

}  // namespace ortvet
