// Finds a Node.js project's workspace, manager and Node.js, from files alone.
#pragma once

#include "formats/node/package_json.h"
#include "probes/ecosystems/ecosystem.h"

namespace ortvet {

inline constexpr std::size_t kMaxPackageJson = 4 * kMiB;
inline constexpr std::size_t kMaxNodeLock = 64 * kMiB;

Result<PackageJson> read_package_json(const FileSystem& files, const std::string& directory);

/// `has_environment` and `unreadable` are not set yet.
Project locate_node_project(const Host& host, const std::string& directory, const PackageJson& manifest);

/// The directories of a workspace's members. Empty for any other project.
Strings workspace_members(const FileSystem& files, const std::string& root, const PackageJson& manifest);

/// The Node.js that the project installs or pins, or else the one on PATH.
std::optional<std::string> find_node(const Host& host, const Project& project, const PackageJson& manifest);

}  // namespace ortvet
