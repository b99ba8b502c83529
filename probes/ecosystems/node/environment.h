// A Node.js project, probed through its own Node.js and its own binding.
#pragma once

#include "probes/ecosystems/ecosystem.h"

namespace ortvet {

// The functions for Node.js's row in the table of ecosystems.

Environment read_node(const Host& host, const Target& target, const Knowledge& knowledge);
Environment run_node(const ScanContext& scan, Target target);
Result<OpenRuntime> open_node(const Host& host, const Target& target, const Environment& environment,
                              const Knowledge& knowledge);
Strings node_watched_files(const FileSystem& files, const Environment& environment);
InstallFolders node_install_folders(const FileSystem& files, const Environment& environment);

}  // namespace ortvet
