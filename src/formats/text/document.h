// A TOML, YAML or JSON file of another tool, as one kind of tree in which each value knows its line.
//
// Such a file has many fields that ortvet does not need, and a field may have several forms. So it is
// searched, and not decoded into a struct as the settings are.
#pragma once

#include "core/result.h"
#include "core/strings.h"

namespace ortvet {

struct Document {
  /// A whole number or a boolean is `text`. `other` is a value that no reader needs, such as a date.
  enum class Kind : unsigned char { absent, text, list, table, other };
  Kind kind = Kind::absent;
  /// 0 if it is not known.
  int line = 0;
  /// The name of this value in its table.
  std::string key;
  std::string text;
  /// The values of a list or a table.
  std::vector<Document> items;

  explicit operator bool() const { return kind != Kind::absent; }
  bool is_text() const { return kind == Kind::text; }
  bool is_list() const { return kind == Kind::list; }
  bool is_table() const { return kind == Kind::table; }
  bool is_true() const { return text == "true"; }

  /// An absent value if this is no table, or has no such key. The search is linear.
  const Document& operator[](std::string_view name) const;
  /// The items of a list, or else this value alone.
  std::vector<const Document*> one_or_many() const;
  /// The texts among `one_or_many`.
  Strings texts() const;
};

// The message of a syntax error starts with its line, where that is known.
Result<Document> parse_toml_document(std::string_view bytes);
Result<Document> parse_json_document(std::string_view bytes);
/// Reads the first document. Every scalar is text, so that the version 3.10 does not become the number 3.1.
Result<Document> parse_yaml_document(std::string_view bytes);

}  // namespace ortvet
