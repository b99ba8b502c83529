#include "formats/project/manifest_edit.h"

#include "formats/project/requirement_line_edit.h"
#include "formats/python/requirement.h"
#include "formats/text/encoding.h"
#include "formats/text/toml_edit.h"

namespace ortvet {
namespace {

Requirement requirement_in(std::string_view text) { return Requirement::parse(text).value_or(Requirement{}); }

bool lists_dependencies(const std::string& key) {
  return key.ends_with("dependencies") || key == "dependency-groups" || key.ends_with("packages");
}

/// An item such as "numpy>=2", or an entry such as `numpy = ">=2"`.
bool declares(const TomlSpan& span, const std::string& name) {
  if (span.is_item) {
    return std::ranges::any_of(span.path, lists_dependencies) && span.kind == TomlSpan::Kind::string &&
           requirement_in(span.text).name == name;
  }
  return span.path.size() > 1 && lists_dependencies(span.path[span.path.size() - 2]) &&
         normalize_name(span.path.back()) == name;
}

Result<std::string> edit_item(const TomlDocument& document, const TomlSpan& item,
                              const EditRequirement& edit) {
  const std::size_t marker = std::min(item.text.find(';'), item.text.size());
  const std::string rest = edit.marker.empty() ? item.text.substr(marker) : "; " + edit.marker;
  return document.replace_string(item, edit.after + rest);
}

Result<std::string> edit_entry(const TomlDocument& document, const TomlSpan& entry,
                               const EditRequirement& edit) {
  Strings path = entry.path;
  path.emplace_back("version");
  const TomlSpan* version = entry.kind == TomlSpan::Kind::string ? &entry : document.find(path);
  const Requirement before = requirement_in(edit.before);
  const Requirement after = requirement_in(edit.after);
  if (version == nullptr || version->kind != TomlSpan::Kind::string || entry.kind == TomlSpan::Kind::array ||
      !edit.marker.empty())
    return fail("line {} does not give {} one version", entry.line, before.name);
  if (after.extras != before.extras) return fail("line {} needs other extras: {}", entry.line, edit.after);
  std::string text = document.replace_string(*version, after.specifier.empty() ? "*" : after.specifier.str());
  const bool is_quoted = text[entry.key] == '"' || text[entry.key] == '\'';
  if (after.name != before.name)
    text.replace(entry.key + (is_quoted ? 1 : 0), entry.path.back().size(), after.name);
  return text;
}

Result<std::string> edit_toml_requirement(const TomlDocument& document, const EditRequirement& edit) {
  if (edit.before.empty()) {
    const std::string text = edit.after + (edit.marker.empty() ? "" : "; " + edit.marker);
    if (document.find({"project", "dependencies"}) == nullptr)
      return fail("[project] has no list of dependencies");
    return document.append({"project", "dependencies"}, toml_string(text));
  }
  const std::string name = requirement_in(edit.before).name;
  std::vector<const TomlSpan*> found;
  for (const TomlSpan& span : document.spans()) {
    if (declares(span, name)) found.push_back(&span);
  }
  // An earlier edit of the same step may have moved the lines.
  if (found.size() > 1)
    std::erase_if(found, [&](const TomlSpan* span) { return std::cmp_not_equal(span->line, edit.line); });
  if (found.size() != 1) return fail("ortvet cannot tell which line requires {}", name);
  const TomlSpan& span = *found.front();
  if (edit.after.empty()) {
    if (span.kind == TomlSpan::Kind::table) return fail("{} has a table of its own", name);
    return document.erase(span);
  }
  return span.is_item ? edit_item(document, span, edit) : edit_entry(document, span, edit);
}

Result<std::string> edit_toml_key(const TomlDocument& document, const EditToml& edit) {
  Strings path = edit.table;
  path.push_back(edit.key);
  if (edit.action == EditToml::Action::set) return document.set(path, edit.value);
  if (edit.action == EditToml::Action::append) return document.append(path, edit.value);
  const TomlSpan* span = document.find(path);
  if (span != nullptr && edit.action == EditToml::Action::erase && span->kind != TomlSpan::Kind::table)
    return document.erase(*span);
  if (span != nullptr && edit.action == EditToml::Action::remove) {
    for (const TomlSpan* item : document.items_of(*span)) {
      if (requirement_in(item->text).name == edit.value) return document.erase(*item);
    }
  }
  return fail("{} is not as the plan expects", join(path, "."));
}

template <class Change>
Result<std::string> edit_text(std::string_view bytes, const Change& change) {
  const std::string_view text = without_byte_order_mark(bytes);
  if (contains(text, std::string_view("\0", 1))) return fail("the file is not in UTF-8; save it as UTF-8");
  const Result<std::string> edited = change(std::string(text));
  ORTVET_TRY(edited);
  return std::string(bytes.substr(0, bytes.size() - text.size())) + *edited;
}

template <class Edit>
Result<std::string> edit_toml(std::string_view bytes, const Edit& edit,
                              Result<std::string> (*change)(const TomlDocument&, const Edit&)) {
  return edit_text(bytes, [&](std::string text) -> Result<std::string> {
    const auto document = TomlDocument::parse(std::move(text));
    ORTVET_TRY(document);
    auto edited = change(*document, edit);
    ORTVET_TRY(edited);
    if (!TomlDocument::parse(*edited)) return fail("the edit would not be valid TOML");
    return edited;
  });
}

}  // namespace

Result<std::string> edit_manifest(std::string_view bytes, const EditToml& edit) {
  return edit_toml(bytes, edit, edit_toml_key);
}

Result<std::string> edit_manifest(std::string_view bytes, const EditRequirement& edit) {
  if (edit.file.ends_with(".toml") || edit.file == "Pipfile")
    return edit_toml(bytes, edit, edit_toml_requirement);
  const bool is_yaml = edit.file.ends_with(".yml") || edit.file.ends_with(".yaml");
  return edit_text(bytes, [&](const std::string& text) {
    return is_yaml ? edit_conda_environment(text, edit) : edit_requirements_file(text, edit);
  });
}

}  // namespace ortvet
