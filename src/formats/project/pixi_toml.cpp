// pixi.toml, or [tool.pixi] in a pyproject.toml. A feature is a group, and so is an environment.
#include "formats/project/readers.h"
#include "formats/project/spellings.h"

namespace ortvet {
namespace {

std::optional<DeclaredRequirement> pixi_requirement(const Document& entry, const std::string& marker,
                                                    ManifestBuilder& builder) {
  auto requirement =
      builder.parse_entry(entry.key, entry, entry.is_table() ? entry["version"].text : entry.text,
                          both_markers(marker, entry["env-markers"].text));
  if (requirement && entry["index"]) requirement->direct = requirement->own_index = true;
  return requirement;
}

void read_pixi_dependencies(const Document& tables, const std::string& marker, const RequirementList& list,
                            ManifestBuilder& builder) {
  for (const Document& entry : builder.table(tables["dependencies"]))
    builder.add_conda(entry, entry.key, entry.is_table() ? entry["version"].text : entry.text, marker, list);
  for (const Document& entry : builder.table(tables["pypi-dependencies"]))
    builder.add(pixi_requirement(entry, marker, builder), list);
}

void read_pixi_feature(const Document& feature, const RequirementList& list, ManifestBuilder& builder) {
  read_pixi_dependencies(feature, "", list, builder);
  for (const Document& target : builder.table(feature["target"]))
    read_pixi_dependencies(target, marker_of_conda_platform(target.key), list, builder);
}

void read_pixi_options(const Document& options, ManifestBuilder& builder) {
  for (const char* key : {"index-url", "extra-index-urls"}) {
    for (const std::string& url : options[key].texts()) builder.add_index(url);
  }
  if (!options["find-links"].items.empty()) builder.manifest().other_sources = true;
  for (const Document& entry : builder.table(options["dependency-overrides"])) {
    if (auto requirement = pixi_requirement(entry, "", builder))
      builder.manifest().overrides.push_back(*std::move(requirement));
  }
}

}  // namespace

void read_pixi_toml(const Document& file, ManifestBuilder& builder) {
  read_pixi_feature(file, {}, builder);
  for (const Document* tables : {&file, &file["workspace"], &file["project"]})
    read_pixi_options((*tables)["pypi-options"], builder);
  const Strings& selected = builder.selection().groups;
  const std::string wanted = selected.empty() ? "default" : selected.front();
  Strings features{wanted};
  for (const Document& environment : builder.table(file["environments"])) {
    builder.group(environment.key);
    if (normalize_name(environment.key) != wanted) continue;
    features = (environment.is_table() ? environment["features"] : environment).texts();
    if (environment["no-default-feature"].is_true()) builder.leave_out_main();
  }
  std::ranges::transform(features, features.begin(), normalize_name);
  std::ranges::sort(features);
  for (const std::string& name : features) {
    builder.install_by_default(name);
    // In a pyproject.toml, an extra is a feature too.
    builder.include({.group = name}, {.extra = name});
  }
  for (const Document& feature : builder.table(file["feature"])) {
    read_pixi_feature(feature, builder.group(feature.key), builder);
    if (!std::ranges::binary_search(features, normalize_name(feature.key))) continue;
    read_pixi_options(feature["pypi-options"], builder);
    if (const Document& python = feature["dependencies"]["python"]; python.is_text())
      builder.manifest().requires_python = specifier_of_conda(python.text);
  }
}

}  // namespace ortvet
