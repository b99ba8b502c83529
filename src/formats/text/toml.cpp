#include "formats/text/toml.h"

#include <nlohmann/json.hpp>

#include "core/strings.h"
#include "formats/text/toml_library.h"
#include "formats/text/toml_text.h"

namespace ortvet {
namespace {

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

Result<toml::table> parse_table(std::string_view bytes) {
  const auto text = checked_toml_text(bytes);
  ORTVET_TRY(text);
  try {
    return toml::parse(*text);
  } catch (const toml::parse_error& error) {
    return toml_syntax_error(error.source().begin.line, error.description());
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

TomlLines toml_lines(std::string_view bytes) {
  TomlLines lines;
  if (const auto table = parse_table(bytes)) add_lines(*table, "", lines);
  return lines;
}

}  // namespace ortvet
