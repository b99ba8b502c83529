// Reads package-lock.json, npm-shrinkwrap.json, pnpm-lock.yaml and yarn.lock.
#pragma once

#include "formats/node/package_graph.h"

namespace ortvet {

/// What an install from the lock gives one project. `member` is that project's directory below the lock's,
/// with "/" between its parts, and empty for the same directory.
Result<std::vector<ReachedPackage>> parse_node_lock(std::string_view file_name, std::string_view bytes,
                                                    const PackageJson& project, const std::string& member);

}  // namespace ortvet
