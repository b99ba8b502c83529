// One pom.xml, as it is written: without its parent's values, and with its ${properties}.
#pragma once

#include <map>
#include <optional>

#include "core/result.h"
#include "core/strings.h"

namespace ortvet {

inline constexpr const char* kJavaGroup = "com.microsoft.onnxruntime";
inline constexpr const char* kJavaCpuPackage = "com.microsoft.onnxruntime:onnxruntime";
inline constexpr const char* kJavaGpuPackage = "com.microsoft.onnxruntime:onnxruntime_gpu";

struct Coordinates {
  std::string group;
  std::string artifact;
  std::string version;

  /// From "GROUP:ARTIFACT" or "GROUP:ARTIFACT:VERSION".
  static Coordinates parse(std::string_view text);

  std::string package() const { return group + ":" + artifact; }
  std::string str() const { return package() + ":" + version; }
  bool is_runtime() const { return package() == kJavaCpuPackage || package() == kJavaGpuPackage; }
};

struct JavaDependency {
  Coordinates id;
  /// Maven's scope, or the configuration in a Gradle script. Empty for the default.
  std::string scope;
  bool is_optional = false;
  /// Each is "GROUP:ARTIFACT", and either part may be "*".
  Strings exclusions;
  /// In Gradle: no other version may be taken.
  bool is_strict = false;

  bool is_for_development() const { return lower(scope).starts_with("test"); }
};

struct Pom {
  Coordinates id;
  std::optional<Coordinates> parent;
  std::string parent_path = "../pom.xml";
  std::map<std::string, std::string> properties;
  std::vector<JavaDependency> dependencies;
  /// From dependencyManagement.
  std::vector<JavaDependency> managed;
  Strings modules;
  /// The profiles that add ONNX Runtime, and are not active by default. The default profiles are merged in.
  Strings runtime_profiles;
};

Result<Pom> parse_pom(std::string_view bytes);

/// Replaces each ${name}. A name that has no value stays as it is.
std::string with_properties(std::string text, const std::map<std::string, std::string>& properties);

}  // namespace ortvet
