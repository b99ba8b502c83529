// `--resolve`: asks uv, or else pip, which packages an install would bring. This is the only check that uses
// the network, so no request to a server can reach it.
//
// The installer gets the requirements that ortvet has read, and never the user's own file. A directory or a
// repository in that file would make the installer run a build, even with --only-binary.
#pragma once

#include "ortvet/goal.h"
#include "ortvet/snapshot.h"
#include "probes/host.h"

namespace ortvet {

/// Replaces the goal's install with the installer's answer, as a lock. A set that cannot be resolved is an
/// answer too. Fails if there is no installer that can be asked. `is_this_machine`: the facts describe
/// `host`.
Result<> resolve_install(Goal& goal, const Facts& facts, const Host& host, bool is_this_machine);

}  // namespace ortvet
