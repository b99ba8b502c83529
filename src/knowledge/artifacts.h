// config/knowledge/artifacts.toml: the releases of ONNX Runtime for Node.js and Java. Its header explains the
// fields.
#pragma once

#include <string>
#include <vector>

#include "core/strings.h"
#include "ortvet/fields.h"

namespace ortvet {

struct Artifact {
  std::string package;
  std::string version;
  Strings platforms;
  std::string soname;
  std::string skip_variable;
  int cuda = 0;
  ORTVET_FIELDS(package, version, platforms, soname, skip_variable, cuda)

  /// Whether the package's install script downloads the CUDA provider. It does on one platform only.
  bool downloads_cuda(const std::string& platform) const {
    return !skip_variable.empty() && platform == "linux x86_64";
  }
  bool offers_cuda(const std::string& platform) const {
    return (cuda > 0 && is_in(platform, platforms)) || downloads_cuda(platform);
  }
};

struct ArtifactsTable {
  std::string source;
  std::string date;
  std::vector<Artifact> release;
  ORTVET_FIELDS(source, date, release)

  const Artifact* find(const std::string& package, const std::string& version) const {
    const auto found = std::ranges::find_if(
        release, [&](const Artifact& one) { return one.package == package && one.version == version; });
    return found == release.end() ? nullptr : &*found;
  }
};

}  // namespace ortvet
