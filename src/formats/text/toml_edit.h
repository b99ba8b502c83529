// Changes a TOML document as text, so that its comments and layout stay. Writing the document again from its
// values would lose both.
#pragma once

#include "formats/text/toml.h"

namespace ortvet {

/// A string in TOML's syntax.
std::string toml_string(std::string_view text);

/// Each change gives the new text, and leaves this document as it is. Values are in TOML's syntax.
class TomlDocument {
 public:
  /// The text is UTF-8, with no byte-order mark.
  static Result<TomlDocument> parse(std::string text);

  const std::vector<TomlSpan>& spans() const { return spans_; }
  /// Null if the document has no such key.
  const TomlSpan* find(const Strings& path) const;
  std::vector<const TomlSpan*> items_of(const TomlSpan& array) const;

  /// Replaces the key's value, or adds the key, and its table if that is missing. Fails if the table is
  /// written in a way that allows no new line.
  Result<std::string> set(const Strings& path, const std::string& value) const;
  /// Adds an item at the end of an array, or makes the array.
  Result<std::string> append(const Strings& path, const std::string& value) const;
  /// Removes an array's item, or a key with its value. A comment on the same line stays.
  std::string erase(const TomlSpan& span) const;
  /// Keeps the string's kind of quotes if it can.
  std::string replace_string(const TomlSpan& span, const std::string& text) const;
  std::string replace(std::size_t begin, std::size_t end, std::string_view text) const;
  const std::string& text() const { return text_; }

 private:
  std::size_t start_of_line(std::size_t at) const;
  /// The offset of the line's ending.
  std::size_t end_of_line(std::size_t at) const;
  std::string line_ending() const;
  std::string with_new_key(const Strings& path, const std::string& value) const;

  std::string text_;
  std::vector<TomlSpan> spans_;
};

}  // namespace ortvet
