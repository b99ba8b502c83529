// What the APP.deps.json of a .NET program says about ONNX Runtime.
#pragma once

#include <optional>

#include "core/result.h"
#include "core/strings.h"

namespace ortvet {

struct NativeAsset {
  /// Below the program's directory.
  std::string path;
  /// .NET's name for the platform, such as "linux-x64".
  std::string runtime_id;
};

struct DotnetPackage {
  std::string name;
  std::string version;
  std::vector<NativeAsset> assets;
};

struct DotnetDependencies {
  /// The version of Microsoft.ML.OnnxRuntime.Managed.
  std::optional<std::string> binding_version;
  /// The packages that have a library of ONNX Runtime or of a provider.
  std::vector<DotnetPackage> packages;
};

Result<DotnetDependencies> parse_deps_json(std::string_view bytes);

}  // namespace ortvet
