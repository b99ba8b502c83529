// uv and pixi read TOML 1.1, in which an inline table may span lines, and real manifests use that. toml++ has
// that version only as an option at compile time, so this file has its own copy, in its own namespace. The
// settings stay with TOML 1.0, which refuses "C:\env" instead of reading an escape character in it.
#define TOML_ENABLE_UNRELEASED_FEATURES 1
#define toml toml_1_1
#include "formats/text/document.h"
#include "formats/text/toml_library.h"
#include "formats/text/toml_text.h"

namespace ortvet {
namespace {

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

}  // namespace

Result<Document> parse_toml_document(std::string_view bytes) {
  const auto text = checked_toml_text(bytes);
  ORTVET_TRY(text);
  try {
    Document document;
    copy_to_document(toml::parse(*text), document);
    return document;
  } catch (const toml::parse_error& error) {
    return toml_syntax_error(error.source().begin.line, error.description());
  }
}

}  // namespace ortvet
