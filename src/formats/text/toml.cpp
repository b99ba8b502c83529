#include "formats/text/toml.h"

#include <toml++/toml.h>

#include <nlohmann/json.hpp>

#include "core/strings.h"
#include "formats/text/document.h"
#include "formats/text/encoding.h"

namespace ortvet {
namespace {

constexpr std::size_t kMaxKeyParts = 32;

Json convert(const toml::node& node) {
  if (const auto* table = node.as_table()) {
    // The keys are known to differ, and looking each one up would take quadratic time.
    Json::object_t json;
    json.reserve(table->size());
    for (const auto& [key, value] : *table) json.emplace_back(key.str(), convert(value));
    return json;
  }
  if (const auto* array = node.as_array()) {
    Json json = Json::array();
    for (const auto& item : *array) json.push_back(convert(item));
    return json;
  }
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* integer = node.as_integer()) return integer->get();
  if (const auto* number = node.as_floating_point()) return number->get();
  if (const auto* flag = node.as_boolean()) return flag->get();
  // A date or a time, which no setting takes. Binary is a type that the decoder never accepts.
  return Json::binary({});
}

void copy_to_document(const toml::node& from, Document& to) {
  to.line = static_cast<int>(from.source().begin.line);
  to.kind = Document::Kind::text;
  if (const auto* table = from.as_table()) {
    to.kind = Document::Kind::table;
    to.items.reserve(table->size());
    for (const auto& [key, value] : *table) {
      to.items.emplace_back().key = key.str();
      copy_to_document(value, to.items.back());
    }
  } else if (const auto* array = from.as_array()) {
    to.kind = Document::Kind::list;
    to.items.reserve(array->size());
    for (const auto& item : *array) copy_to_document(item, to.items.emplace_back());
  } else if (const auto* text = from.as_string()) {
    to.text = text->get();
  } else if (const auto* flag = from.as_boolean()) {
    to.text = flag->get() ? "true" : "false";
  } else if (const auto* integer = from.as_integer()) {
    to.text = std::to_string(integer->get());
  } else {
    to.kind = Document::Kind::other;
  }
}

void add_lines(const toml::node& node, const std::string& path, TomlLines& lines) {
  lines[path] = node.source().begin.line;
  if (const auto* table = node.as_table()) {
    for (const auto& [key, value] : *table)
      add_lines(value, fmt::format("{}{}{}", path, path.empty() ? "" : ".", key.str()), lines);
  } else if (const auto* array = node.as_array()) {
    for (std::size_t i = 0; i < array->size(); ++i)
      add_lines(array->at(i), fmt::format("{}[{}]", path, i), lines);
  }
}

/// Where the string or the comment that starts the text ends.
std::size_t end_of_toml_text(std::string_view text) {
  const char first = text.front();
  const bool is_long = first != '#' && text.starts_with(std::string(3, first));
  const std::string end = first == '#' ? "\n" : std::string(is_long ? 3 : 1, first);
  std::size_t at = end.size();
  while (at < text.size() && (text[at] != end.front() || !text.substr(at).starts_with(end)))
    at += first == '"' && text[at] == '\\' ? 2 : 1;
  // A multi-line string may have extra quotes just before its closing quotes.
  return std::min(is_long ? text.find_first_not_of(first, at) : at + end.size(), text.size());
}

/// toml++ limits nested values but not dotted keys, and recurses over both.
Result<> check_key_depth(std::string_view text) {
  for (std::size_t dots = 0; !text.empty();) {
    const char c = text.front();
    dots = c == '.' ? dots + 1 : c == '=' || c == ',' || c == '#' || c == '\n' ? 0 : dots;
    if (dots >= kMaxKeyParts) return fail("a key has more than {} parts", kMaxKeyParts);
    text.remove_prefix(c == '"' || c == '\'' || c == '#' ? end_of_toml_text(text) : 1);
  }
  return {};
}

Result<toml::table> parse_table(std::string_view bytes) {
  const auto text = decode_text(bytes);
  ORTVET_TRY(text);
  ORTVET_TRY(check_key_depth(*text));
  try {
    return toml::parse(*text);
  } catch (const toml::parse_error& error) {
    const std::string_view what = error.description();
    return fail("line {}: {}{}", error.source().begin.line, what,
                contains(what, "escape") || contains(what, "unicode scalar")
                    ? "; write a path with backslashes in single quotes"
                : contains(lower(what), "utf-8") ? "; save the file as UTF-8"
                                                 : "");
  }
}

/// toml++ gives lines and characters, and does not always give a value's true end.
class SpanCollector {
 public:
  explicit SpanCollector(std::string_view text) : text_(text) {
    for (std::size_t at = 0; at < text.size(); ++at) {
      if (at == 0 || text[at - 1] == '\n') line_starts_.push_back(characters_.size());
      if ((static_cast<unsigned char>(text[at]) & 0xC0U) != 0x80U) characters_.push_back(at);
    }
  }

  void add_children(const toml::node& node, const Strings& path) {
    if (const auto* table = node.as_table()) {
      for (const auto& [key, value] : *table) {
        TomlSpan span{.path = path, .key = offset_of(key.source().begin)};
        span.path.emplace_back(key.str());
        add(value, std::move(span));
      }
    } else if (const auto* array = node.as_array()) {
      for (const auto& item : *array) add(item, {.path = path, .is_item = true});
    }
  }

  std::vector<TomlSpan> spans;

 private:
  std::size_t offset_of(const toml::source_position& position) const {
    if (position.line == 0 || position.line > line_starts_.size()) return text_.size();
    const std::size_t index = line_starts_[position.line - 1] + position.column - 1;
    return index < characters_.size() ? characters_[index] : text_.size();
  }

  std::size_t end_of_value(std::size_t at) const {
    for (int depth = 0; at < text_.size();) {
      const char c = text_[at];
      if (depth == 0 && contains(",]}# \t\r\n", {&c, 1})) break;
      depth += c == '[' || c == '{' ? 1 : c == ']' || c == '}' ? -1 : 0;
      at += c == '"' || c == '\'' || c == '#' ? end_of_toml_text(text_.substr(at)) : 1;
    }
    return at;
  }

  void add(const toml::node& node, TomlSpan span) {
    using Kind = TomlSpan::Kind;
    const auto* table = node.as_table();
    span.kind = table != nullptr   ? (table->is_inline() ? Kind::inline_table : Kind::table)
                : node.is_array()  ? Kind::array
                : node.is_string() ? Kind::string
                                   : Kind::other;
    span.line = node.source().begin.line;
    span.begin = offset_of(node.source().begin);
    span.end = span.kind == Kind::table ? span.begin : end_of_value(span.begin);
    if (const auto* text = node.as_string()) span.text = text->get();
    const Strings path = span.path;
    spans.push_back(std::move(span));
    add_children(node, path);
  }

  std::string_view text_;
  /// The offset of each character, and the index of each line's first character.
  std::vector<std::size_t> characters_;
  std::vector<std::size_t> line_starts_;
};

}  // namespace

Result<std::vector<TomlSpan>> toml_spans(std::string_view text) {
  const auto table = parse_table(text);
  ORTVET_TRY(table);
  SpanCollector collector(text);
  collector.add_children(*table, {});
  return std::move(collector.spans);
}

Result<Json> parse_toml(std::string_view bytes) {
  const auto table = parse_table(bytes);
  ORTVET_TRY(table);
  return convert(*table);
}

Result<Document> parse_toml_document(std::string_view bytes) {
  const auto table = parse_table(bytes);
  ORTVET_TRY(table);
  Document document;
  copy_to_document(*table, document);
  return document;
}

TomlLines toml_lines(std::string_view bytes) {
  TomlLines lines;
  if (const auto table = parse_table(bytes)) add_lines(*table, "", lines);
  return lines;
}

}  // namespace ortvet
