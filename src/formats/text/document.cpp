#include "formats/text/document.h"

namespace ortvet {

const Document& Document::operator[](std::string_view name) const {
  static const Document nothing;
  const Document* found = is_table() ? find_by(items, &Document::key, name) : nullptr;
  return found != nullptr ? *found : nothing;
}

std::vector<const Document*> Document::one_or_many() const {
  if (kind == Kind::absent) return {};
  if (!is_list()) return {this};
  std::vector<const Document*> all;
  all.reserve(items.size());
  for (const Document& item : items) all.push_back(&item);
  return all;
}

Strings Document::texts() const {
  Strings found;
  for (const Document* item : one_or_many()) {
    if (item->is_text()) found.push_back(item->text);
  }
  return found;
}

}  // namespace ortvet
