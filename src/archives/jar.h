// Finds ONNX Runtime in a jar: Maven's own artifact, a fat jar that has its files, or one that has it whole.
#pragma once

#include <map>

#include "archives/source.h"

namespace ortvet {

/// The runtime's files in one jar.
struct JarRuntime {
  /// The name of that jar inside the outer one. Empty for the outer jar itself.
  std::string inner_name;
  ArchiveSource source;
  /// The version of each artifact that the jar has the metadata of. A fat jar may have merged several.
  std::map<std::string, std::string> artifacts;
  /// The size of each library, by the jar's name for a platform ("linux-x64") and then by the file's name.
  std::map<std::string, std::map<std::string, std::uint64_t>> libraries;
  bool has_classes = false;
  /// The classes were moved to another package, where the native code cannot find them.
  bool is_relocated = false;
};

struct Jar {
  /// In the order in which a class loader searches them.
  std::vector<JarRuntime> runtimes;
  /// The manifest's Class-Path, as paths relative to the jar's directory.
  Strings class_path;
};

/// The error has a code if the jar may be sound, and only ortvet cannot read it.
Result<Jar> read_jar(const ArchiveSource& source);

/// Unpacks these libraries of one platform into the top of the folder.
Result<> unpack_jar_libraries(const JarRuntime& runtime, const std::string& platform, const Strings& names,
                              const UnpackedFolder& folder);

}  // namespace ortvet
