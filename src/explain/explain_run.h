// The report on a watched program: the diagnosis, with the causes that its errors show. It is a pure
// function.
#pragma once

#include "knowledge/knowledge.h"
#include "ortvet/goal.h"
#include "ortvet/report.h"

namespace ortvet {

/// The goal must have a run.
Report diagnose_run(const Snapshot& snapshot, const Goal& goal, const Knowledge& knowledge);

}  // namespace ortvet
