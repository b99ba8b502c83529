// An image's configuration, as the OCI image specification's config.md describes it.
#pragma once

#include "core/result.h"
#include "ortvet/image.h"

namespace ortvet {

struct ImageConfig {
  std::string os;
  /// In Docker's words: "amd64", "arm64", and the variant "v7".
  std::string architecture;
  std::string variant;
  std::map<std::string, std::string> variables;
  std::string user;
  std::string working_folder;
  /// The entry point, and then the command.
  Strings command;
  std::vector<ImageLayer> layers;
  /// The history's ENV lines, oldest first.
  Strings variable_lines;

  std::string platform() const { return os + "/" + architecture + (variant.empty() ? "" : "/" + variant); }
  /// Whether a name such as "linux/arm64", "arm64" or "aarch64" means this platform.
  bool is_for(std::string_view name) const;
};

Result<ImageConfig> parse_image_config(std::string_view bytes);

/// "x86_64" for "amd64", as in wheel tags.
std::string architecture_from_docker(const std::string& name);
std::string architecture_for_docker(const std::string& name);

/// A history entry as it was in the Dockerfile, on one short line. The values of build arguments, and what
/// looks like a secret, are left out.
std::string dockerfile_line_of(std::string_view created_by);

}  // namespace ortvet
