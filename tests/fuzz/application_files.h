// The files of Node.js, Java and .NET projects, and the archives that applications are shipped in.
#pragma once

#include "core/strings.h"

namespace ortvet {

/// A zip archive in which each member is stored without compression.
std::string zip_of(const std::vector<std::pair<std::string, std::string>>& members);

bool check_jar(std::string_view bytes);
Strings jar_seeds();
bool check_bundle(std::string_view bytes);
Strings bundle_seeds();
bool check_java_build(std::string_view bytes);
Strings java_build_seeds();
bool check_node_files(std::string_view bytes);
Strings node_seeds();

}  // namespace ortvet
