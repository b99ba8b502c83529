// The few values that ortvet needs from a manager's manifest or configuration file.
#pragma once

#include "formats/text/document.h"

namespace ortvet {

/// A file that is absent or malformed has no values. A key is a path with slashes, such as "tool/uv/managed".
class ManagerSettings {
 public:
  static ManagerSettings from_toml(std::string_view text) {
    return ManagerSettings(parse_toml_document(text));
  }
  static ManagerSettings from_yaml(std::string_view text) {
    return ManagerSettings(parse_yaml_document(text));
  }
  static ManagerSettings from_json(std::string_view text) {
    return ManagerSettings(parse_json_document(text));
  }

  bool has(const std::string& key) const { return static_cast<bool>(find(key)); }
  /// A boolean becomes "true" or "false".
  std::optional<std::string> text(const std::string& key) const;
  /// The texts in a list, or the keys of a table.
  Strings list(const std::string& key) const;

 private:
  explicit ManagerSettings(Result<Document> parsed) : document_(std::move(parsed).value_or({})) {}
  const Document& find(const std::string& key) const;

  Document document_;
};

}  // namespace ortvet
