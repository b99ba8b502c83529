// [tool.poetry] in a pyproject.toml.
#include <set>

#include "formats/project/readers.h"
#include "formats/project/spellings.h"
#include "formats/python/pip_options.h"

namespace ortvet {
namespace {

std::optional<DeclaredRequirement> poetry_requirement(const std::string& name, const Document& entry,
                                                      ManifestBuilder& builder) {
  const std::string& version = entry.is_table() ? entry["version"].text : entry.text;
  const auto specifier = specifier_of_poetry(version);
  const auto python = marker_of_poetry_python(entry["python"].text);
  if (!specifier || !python) {
    builder.reject(entry, quoted_argument(specifier ? entry["python"].text : version) +
                              " is not a constraint that Poetry reads");
    return std::nullopt;
  }
  std::string marker = both_markers(entry["markers"].text, *python);
  if (entry["platform"]) marker = both_markers(marker, "sys_platform == '" + entry["platform"].text + "'");
  auto requirement = builder.parse_entry(name, entry, *specifier, marker);
  if (requirement && entry["source"] && lower(entry["source"].text) != "pypi")
    requirement->direct = requirement->own_index = true;
  return requirement;
}

/// Reads one table of dependencies. If the standard tables already list the requirements, Poetry takes only
/// sources and further bounds from its own.
class PoetryDependencies {
 public:
  PoetryDependencies(const Document& poetry, ManifestBuilder& builder) : builder_(builder) {
    for (const Document& extra : builder.table(poetry["extras"])) {
      const RequirementList list = builder.extra(extra.key);
      for (const std::string& name : extra.texts())
        extras_.emplace(normalize_name(text_after(name, "", "[")), list);
    }
    const auto& standard = builder.manifest().requirements;
    for (std::size_t i = 0; i < standard.size(); ++i) {
      standard_.emplace(std::pair(standard[i].group, declared_name(standard[i])), i);
      if (!standard[i].extra) standard_lists_.insert(standard[i].group);
    }
  }

  void read(const Document& table, const RequirementList& list) {
    for (const Document& entries : builder_.table(table)) {
      if (lower(entries.key) == "python") continue;
      for (const Document* entry : entries.one_or_many()) {
        if (auto requirement = poetry_requirement(entries.key, *entry, builder_))
          add(*requirement, list, (*entry)["optional"].is_true());
      }
    }
  }

 private:
  void add(const DeclaredRequirement& requirement, const RequirementList& list, bool is_optional) {
    const std::string name = declared_name(requirement);
    auto [standard, end] = standard_.equal_range({list.group, name});
    if (standard != end && !requirement.direct) builder_.manifest().constraints.push_back(requirement);
    for (; standard != end && requirement.direct; ++standard) {
      DeclaredRequirement& listed = builder_.manifest().requirements[standard->second];
      listed.direct = true;
      listed.own_index = requirement.own_index || !requirement.marker.empty();
      listed.wheel = listed.own_index ? "" : requirement.wheel;
    }
    if (standard_lists_.contains(list.group)) return;
    if (!is_optional || list.group) {
      builder_.add(requirement, list);
      return;
    }
    for (auto [extra, last] = extras_.equal_range(name); extra != last && !builder_.has_failed(); ++extra)
      builder_.add(requirement, extra->second);
  }

  ManifestBuilder& builder_;
  /// By package.
  std::multimap<std::string, RequirementList> extras_;
  /// The positions of the standard tables' requirements, by group and package.
  std::multimap<std::pair<std::optional<std::string>, std::string>, std::size_t> standard_;
  std::set<std::optional<std::string>> standard_lists_;
};

}  // namespace

void read_poetry_tables(const Document& file, ManifestBuilder& builder) {
  const Document& poetry = file["tool"]["poetry"];
  Manifest& manifest = builder.manifest();
  if (!file["project"]["name"]) builder.set_project_name(poetry["name"].text);
  if (const Document& python = poetry["dependencies"]["python"])
    manifest.requires_python = specifier_of_poetry(python.text).value_or(manifest.requires_python);
  if (poetry["dependencies"]) manifest.dynamic = false;
  manifest.poetry_python = static_cast<bool>(poetry["dependencies"]["python"]);
  manifest.poetry_requirements = !file["project"]["dependencies"];
  PoetryDependencies dependencies(poetry, builder);
  dependencies.read(poetry["dependencies"], {});
  if (poetry["dev-dependencies"]) dependencies.read(poetry["dev-dependencies"], builder.group("dev"));
  std::set<std::string> optional;
  for (const Document& group : builder.table(poetry["group"])) {
    const RequirementList list = group.key == "main" ? RequirementList{} : builder.group(group.key);
    dependencies.read(group["dependencies"], list);
    for (const std::string& inner : group["include-groups"].texts())
      builder.include(list, {.group = normalize_name(inner)});
    if (group["optional"].is_true()) optional.insert(normalize_name(group.key));
  }
  for (const std::string& group : builder.offered().groups) {
    if (!optional.contains(group)) builder.install_by_default(group);
  }
  for (const Document& source : builder.list(poetry["source"])) {
    if (source["url"] && source["priority"].text != "explicit") builder.add_index(source["url"].text);
  }
}

}  // namespace ortvet
