// Reads which copies of onnxruntime-node a project has, by following its dependencies as Node.js would.
//
// Searching node_modules for the name would be simpler. But pnpm keeps packages that nothing uses any more,
// and the members of a workspace share one node_modules, though each is a program of its own.
#pragma once

#include "probes/ecosystems/node/project.h"

namespace ortvet {

/// The real directory that `require(name)` gives in a directory. Each place that was tried is added to
/// `tried`.
std::optional<std::string> resolve_node_package(const FileSystem& files, std::string from,
                                                const std::string& name, Strings* tried = nullptr);

/// The directory with a copy's binding and libraries for a platform, if the copy has one.
std::optional<std::string> node_native_folder(const FileSystem& files, const std::string& copy,
                                              const std::string& platform);

inline constexpr const char* kNodeBinding = "onnxruntime_binding.node";

/// The file that yarn's Plug'n'Play needs Node.js to load first, if the project uses it.
std::optional<std::string> pnp_loader(const FileSystem& files, const Project& project);

struct NodePackages {
  Application application;
  /// Why the lock could not be read.
  std::optional<std::string> unreadable;
  bool has_web_runtime = false;
};

NodePackages read_node_packages(const Host& host, const Project& project, const PackageJson& manifest,
                                const std::string& platform);

}  // namespace ortvet
