// TOML is read into JSON values, so that one decoder serves both, and toml++ is compiled once.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "core/json_text.h"
#include "core/strings.h"

namespace ortvet {

/// The line of each value, by a path such as "environment[0].cwd".
using TomlLines = std::map<std::string, unsigned>;

/// An error's message starts with the line.
Result<Json> parse_toml(std::string_view bytes);

/// Parses the text again, as few callers need the lines. Empty if `parse_toml` fails.
TomlLines toml_lines(std::string_view bytes);

/// Where a value is in the text of a TOML document. The offsets count bytes.
struct TomlSpan {
  enum class Kind : unsigned char { table, inline_table, array, string, other };
  /// The keys that lead to the value. An item of an array has the array's path.
  Strings path;
  Kind kind = Kind::other;
  bool is_item = false;
  unsigned line = 0;
  /// Where the last part of the key starts.
  std::size_t key = 0;
  /// For a table that is not inline, both are the start of the header or the key that first names it.
  std::size_t begin = 0;
  std::size_t end = 0;
  /// The value of a string.
  std::string text;
};

/// Every value of a document in UTF-8 that has no byte-order mark. An array comes just before its items.
Result<std::vector<TomlSpan>> toml_spans(std::string_view text);

}  // namespace ortvet
