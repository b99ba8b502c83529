// pyproject.toml: the tables of PEP 621 and PEP 735, and PDM's few additions.
#include "formats/project/readers.h"
#include "formats/project/spellings.h"
#include "formats/python/install_arguments.h"

namespace ortvet {
namespace {

void read_pdm_tables(const Document& pdm, ManifestBuilder& builder) {
  Manifest& manifest = builder.manifest();
  for (const Document& group : builder.table(pdm["dev-dependencies"]))
    builder.add_all(group, builder.group(group.key));
  for (const Document& source : builder.list(pdm["source"])) builder.add_index(source["url"].text);
  for (const std::string& name : pdm["resolution"]["excludes"].texts())
    manifest.excluded.push_back(normalize_name(name));
  for (const Document& entry : builder.table(pdm["resolution"]["overrides"])) {
    const char* sign = Version::parse(entry.text) ? "==" : is_location(entry.text) ? "@ " : "";
    if (auto requirement = builder.parse_entry(entry.key, entry, sign + entry.text, ""))
      manifest.overrides.push_back(*std::move(requirement));
  }
}

/// [tool.pdm] may hold only the settings of PDM's build backend, which any manager can use.
bool is_managed_by_pdm(const Document& pdm) {
  return std::ranges::any_of(pdm.items,
                             [](const Document& item) { return !is_in(item.key, {"build", "version"}); });
}

}  // namespace

void read_standard_tables(const Document& file, ManifestBuilder& builder) {
  const Document& project = file["project"];
  builder.table(project);
  builder.set_project_name(project["name"].text);
  const Document& python = project["requires-python"];
  if (!Specifier::parse(python.text))
    builder.reject(python, quoted_argument(python.text) + " is not a specifier");
  builder.manifest().requires_python = python.text;
  builder.manifest().dynamic = is_in("dependencies", project["dynamic"].texts());
  builder.add_all(project["dependencies"], {});
  for (const Document& extra : builder.table(project["optional-dependencies"]))
    builder.add_all(extra, builder.extra(extra.key));
  for (const Document& group : builder.table(file["dependency-groups"])) {
    const RequirementList list = builder.group(group.key);
    for (const Document& item : builder.list(group)) {
      if (const Document& inner = item["include-group"]) {
        builder.include(list, {.group = normalize_name(inner.text)});
      } else {
        builder.add(builder.parse(item, item.text), list);
      }
    }
  }
}

void read_pyproject(const Document& file, ManifestBuilder& builder) {
  const Document& tool = file["tool"];
  read_standard_tables(file, builder);
  if (const Document& files = tool["setuptools"]["dynamic"]["dependencies"]["file"];
      files && builder.manifest().dynamic) {
    builder.manifest().requirements_files = files.texts();
    builder.manifest().dynamic = false;
  }
  if (tool["pixi"]) {
    read_pixi_toml(tool["pixi"], builder);
  } else if (tool["poetry"] && !(tool["uv"] && file["project"]["dependencies"])) {
    read_poetry_tables(file, builder);
  } else if (is_managed_by_pdm(tool["pdm"]) && !tool["uv"]) {
    read_pdm_tables(tool["pdm"], builder);
    for (const std::string& group : builder.offered().groups) builder.install_by_default(group);
  } else {
    read_uv_tables(tool["uv"], builder);
  }
}

}  // namespace ortvet
