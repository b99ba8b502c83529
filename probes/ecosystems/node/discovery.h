// Finds the Node.js projects that have onnxruntime-node. A project's path is its package.json.
#pragma once

#include "probes/ecosystems/ecosystem.h"

namespace ortvet {

// The functions for Node.js's row in the table of ecosystems.

/// In the working directory, below the `search` directories, and among the global packages.
Strings discover_node_projects(const Host& host, Discovery& found);

/// Takes a node_modules, a copy of onnxruntime-node, a directory in one, or its binding. The path of the
/// library's own file is left to the C API, through which programs in other languages use it.
std::optional<std::string> recognise_node_package(const Host& host, const std::string& path);

ProjectEnvironments node_projects_in(const Host& host, const std::string& directory);

}  // namespace ortvet
