// Runs a plan's automatic steps. This is the only code that changes an environment or a project.
#pragma once

#include <functional>

#include "knowledge/knowledge.h"
#include "ortvet/report.h"
#include "probes/host.h"

namespace ortvet {

/// Called before each operation, and before its dry run.
using Announce = std::function<void(const Operation& operation, bool is_dry_run)>;

/// Calls `announce` before each command. The first command that fails ends the step, and the files of
/// a project are then restored.
Result<> apply_step(const Step& step, const Environment& environment, const Host& host,
                    const Announce& announce);

/// The commands that restore the packages listed in a snapshot of this machine. This function only reads
/// files and runs nothing, so it is quick and works on a broken environment.
Strings undo_commands(const Snapshot& before, const Knowledge& knowledge);

}  // namespace ortvet
