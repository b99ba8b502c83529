// Finds the cause and the fix for the errors in a log. Like `diagnose`, this is a pure function.
#pragma once

#include "knowledge/log_scanner.h"
#include "ortvet/goal.h"
#include "ortvet/report.h"

namespace ortvet {

/// Whether a machine could confirm any cause in the log, so that probing is worth the time.
bool is_checkable(const LogSummary& log, const Knowledge& knowledge);

/// `machine` may be null. Only `environments` and `run` are read from the goal. `now` is a timestamp.
Report explain(const LogSummary& log, const Snapshot* machine, const Goal& goal, const Knowledge& knowledge,
               const std::string& now);

}  // namespace ortvet
