// Reads the files that a user names on the command line.
#pragma once

#include <memory>

#include "knowledge/knowledge.h"
#include "ortvet/snapshot.h"

namespace ortvet {

/// The embedded tables, each replaced by the file of its name in `folder`, if that is given.
Result<std::shared_ptr<const Knowledge>> load_knowledge(const std::string& folder);

/// "-" is standard input.
Result<Snapshot> load_snapshot(const std::string& path);

}  // namespace ortvet
