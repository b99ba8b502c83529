#pragma once

#include "core/result.h"
#include "core/strings.h"
#include "formats/text/document.h"

namespace ortvet {

inline constexpr const char* kNodePackage = "onnxruntime-node";

struct NodeDependency {
  std::string name;
  std::string range;
  /// "dependencies", "optionalDependencies", "peerDependencies" or "devDependencies".
  std::string section;

  bool is_for_development() const { return section == "devDependencies"; }
};

struct PackageJson {
  std::string name;
  std::string version;
  std::vector<NodeDependency> dependencies;
  /// The platforms that it is for, in Node's words. "!win32" rules one out. An empty list allows all.
  Strings os;
  Strings cpu;
  Strings libc;
  Strings workspaces;
  /// Such as "pnpm@10.4.0".
  std::string package_manager;
  /// The version of Node.js that Volta pins.
  std::string volta_node;
};

Result<PackageJson> parse_package_json(std::string_view bytes);

/// The dependencies in a package.json, or in a lock's entry of the same form. Each name is listed once.
std::vector<NodeDependency> node_dependencies_in(const Document& package);

}  // namespace ortvet
