// The packages that a Node.js project can reach, whether a lock or node_modules says which they are.
#pragma once

#include <functional>

#include "formats/node/package_json.h"
#include "ortvet/application.h"

namespace ortvet {

struct GraphPackage {
  PackageJson package;
  /// For each of the package's dependencies, the key of what it resolves to. Empty if it resolves to nothing.
  Strings targets;
};

/// Gives the package with a key. What a key is depends on the graph.
using PackageGraph = std::function<GraphPackage(const std::string& key)>;

struct ReachedPackage : GraphPackage {
  std::string key;
  /// The positions of the packages that depend on it. 0 is the project.
  std::vector<std::size_t> dependents;
};

/// The project comes first. Only the project's own development dependencies are followed.
std::vector<ReachedPackage> reachable_packages(const PackageGraph& graph, const std::string& project);

/// How the project gets the package at this position. The copy's path is its key.
RuntimeCopy describe_reached(const std::vector<ReachedPackage>& all, std::size_t position);

/// Each copy of onnxruntime-node. The project's own comes first, and those for development last.
std::vector<RuntimeCopy> runtime_copies_in(const std::vector<ReachedPackage>& all);

}  // namespace ortvet
