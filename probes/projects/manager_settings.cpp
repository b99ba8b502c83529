#include "probes/projects/manager_settings.h"

namespace ortvet {

const Document& ManagerSettings::find(const std::string& key) const {
  const Document* value = &document_;
  for (const std::string& name : split(key, "/")) value = &(*value)[name];
  return *value;
}

std::optional<std::string> ManagerSettings::text(const std::string& key) const {
  const Document& value = find(key);
  return value.is_text() ? std::optional(value.text) : std::nullopt;
}

Strings ManagerSettings::list(const std::string& key) const {
  const Document& value = find(key);
  if (!value.is_table()) return value.texts();
  Strings keys;
  for (const Document& item : value.items) keys.push_back(item.key);
  return keys;
}

}  // namespace ortvet
