#include <nlohmann/json.hpp>

#include "core/json_text.h"
#include "formats/text/document.h"
#include "formats/text/encoding.h"

namespace ortvet {
namespace {

void copy_json(const Json& from, Document& to) {
  if (from.is_structured()) {
    to.kind = from.is_object() ? Document::Kind::table : Document::Kind::list;
    for (auto item = from.begin(); item != from.end(); ++item) {
      to.items.emplace_back().key = from.is_object() ? item.key() : "";
      copy_json(*item, to.items.back());
    }
  } else if (!from.is_null()) {
    to.kind = Document::Kind::text;
    to.text = from.is_string() ? from.get<std::string>() : dump_json(from);
  }
}

}  // namespace

Result<Document> parse_json_document(std::string_view bytes) {
  const auto text = decode_text(bytes);
  ORTVET_TRY(text);
  const auto json = parse_wide_json(*text);
  ORTVET_TRY(json);
  Document document;
  copy_json(*json, document);
  return document;
}

}  // namespace ortvet
