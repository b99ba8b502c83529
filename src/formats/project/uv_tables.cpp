// [tool.uv] in a pyproject.toml.
#include "formats/project/readers.h"
#include "formats/project/spellings.h"

namespace ortvet {
namespace {

constexpr std::size_t kMaxSourcesOfPackage = 20;

bool is_source_for(const Document& source, const DeclaredRequirement& requirement) {
  const auto matches = [](const Document& name, const std::optional<std::string>& own) {
    return !name || normalize_name(name.text) == own;
  };
  return matches(source["extra"], requirement.extra) && matches(source["group"], requirement.group);
}

/// A wheel that is the source on some platforms only becomes a second requirement. The first one stays for
/// the other platforms.
void apply_uv_sources(const Document& table, ManifestBuilder& builder) {
  std::map<std::string, const Document*> sources;
  for (const Document& entry : builder.table(table)) {
    sources[normalize_name(entry.key)] = &entry;
    if (entry.is_list() && entry.items.size() > kMaxSourcesOfPackage) {
      builder.reject(entry, fmt::format("a package has more than {} sources", kMaxSourcesOfPackage));
      return;
    }
  }
  std::vector<DeclaredRequirement>& requirements = builder.manifest().requirements;
  // NOLINTNEXTLINE(modernize-loop-convert): the loop adds requirements
  for (std::size_t i = 0, count = requirements.size(); i < count; ++i) {
    const auto found = sources.find(declared_name(requirements[i]));
    if (found == sources.end()) continue;
    for (const Document* source : found->second->one_or_many()) {
      if (!is_source_for(*source, requirements[i])) continue;
      const std::string& marker = (*source)["marker"].text;
      DeclaredRequirement& requirement = requirements[i];
      requirement.direct = true;
      requirement.own_index = (*source)["index"] || !marker.empty();
      if (marker.empty()) note_direct_source(*source, requirement);
      if (marker.empty() || (*source)["index"]) continue;
      auto there = builder.parse(*source, requirement.text + "; " + both_markers(requirement.marker, marker));
      if (there) note_direct_source(*source, *there);
      builder.add(there, {requirement.group, requirement.extra});
    }
  }
}

}  // namespace

Strings uv_default_groups(const Document& uv, const Strings& groups) {
  const Document& named = uv["default-groups"];
  if (named.text == "all") return groups;
  Strings defaults = named ? named.texts() : Strings{"dev"};
  std::ranges::transform(defaults, defaults.begin(), normalize_name);
  return defaults;
}

void read_uv_tables(const Document& uv, ManifestBuilder& builder) {
  Manifest& manifest = builder.manifest();
  if (uv["dev-dependencies"]) builder.add_all(uv["dev-dependencies"], builder.group("dev"));
  for (const std::string& group : uv_default_groups(uv, builder.offered().groups))
    builder.install_by_default(group);
  for (const auto& [key, list] : {std::pair{"constraint-dependencies", &manifest.constraints},
                                  {"override-dependencies", &manifest.overrides}}) {
    for (const Document& item : builder.list(uv[key])) {
      // A table limits the entry to the dependencies of one package.
      if (auto requirement = item.is_table() ? std::nullopt : builder.parse(item, item.text))
        list->push_back(*std::move(requirement));
    }
  }
  for (const Document& item : builder.list(uv["exclude-dependencies"])) {
    if (item.is_text()) manifest.excluded.push_back(normalize_name(item.text));
  }
  for (const Document& index : builder.list(uv["index"])) {
    if (!index["explicit"].is_true()) builder.add_index(index["url"].text);
  }
  for (const char* key : {"index-url", "extra-index-url", "find-links"}) {
    for (const std::string& url : uv[key].texts()) builder.add_index(url);
  }
  apply_uv_sources(uv["sources"], builder);
}

}  // namespace ortvet
