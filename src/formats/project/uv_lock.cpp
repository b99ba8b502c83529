// uv.lock: a graph for every platform, with the project as its root.
#include <functional>
#include <set>

#include "formats/project/readers.h"
#include "formats/project/spellings.h"

namespace ortvet {
namespace {

std::string uv_source_id(const Document& source) {
  if (source.items.empty()) return {};
  return std::to_string(std::hash<std::string>()(source.items.front().text));
}

LockedDependencies uv_dependencies(const Document& list) {
  LockedDependencies dependencies;
  for (const Document& item : list.items) {
    const std::string& version = item["version"].text;
    dependencies.push_back({.name = normalize_name(item["name"].text),
                            .marker = item["marker"].text,
                            .extras = (item["extra"] ? item["extra"] : item["extras"]).texts(),
                            .specifier = version.empty() ? item["specifier"].text : "===" + version,
                            .source_id = uv_source_id(item["source"])});
  }
  return dependencies;
}

LockedPackage uv_package(const Document& entry) {
  using Source = LockedPackage::Source;
  const Document& source = entry["source"];
  const std::string& registry = source["registry"].text;
  LockedPackage package{.name = normalize_name(entry["name"].text),
                        .version = entry["version"].text,
                        .source = source["virtual"] || source["editable"] ? Source::project
                                  : !source["registry"]                   ? Source::direct
                                  : is_default_index(registry)            ? Source::index
                                                                          : Source::other_index,
                        .source_id = uv_source_id(source),
                        .has_source_archive = static_cast<bool>(entry["sdist"]),
                        .dependencies = uv_dependencies(entry["dependencies"]),
                        .line = entry.line};
  for (const Document& wheel : entry["wheels"].items)
    package.add_file((wheel["filename"] ? wheel["filename"]
                      : wheel["url"]    ? wheel["url"]
                                        : wheel["path"])
                         .text);
  for (const Document& extra : entry["optional-dependencies"].items)
    package.extras[extra.key] = uv_dependencies(extra);
  return package;
}

/// The name by which a marker asks for an extra or a group that conflicts with another.
std::string uv_conflict_name(std::string_view kind, const std::string& package, const std::string& name) {
  return fmt::format("{}-{}-{}-{}", kind, package.size(), package, name);
}

Result<> check_uv_conflicts(const Document& conflicts, const Strings& active) {
  const std::set<std::string> names(active.begin(), active.end());
  for (const Document& conflict : conflicts.items) {
    Strings chosen;
    for (const Document& item : conflict.items) {
      const char* kind = item["extra"] ? "extra" : "group";
      if (names.contains(uv_conflict_name(kind, item["package"].text, item[kind].text)))
        chosen.push_back(item[kind].text);
    }
    if (chosen.size() > 1) return fail("the project says that {} conflict; choose one", prose_list(chosen));
  }
  return {};
}

class UvRoots {
 public:
  UvRoots(const LockInput& input, Lock& lock) : input_(input), lock_(lock) {}

  void add_project(const Document& entry) {
    const std::string name = normalize_name(entry["name"].text);
    dependencies_.push_back({.name = name, .extras = input_.selection.extras});
    for (const Document& extra : entry["optional-dependencies"].items)
      lock_.offered.extras.push_back(extra.key);
    for (const std::string& extra : entry["metadata"]["provides-extras"].texts())
      lock_.offered.extras.push_back(extra);
    for (const std::string& extra : input_.selection.extras)
      lock_.in_markers.extras.push_back(uv_conflict_name("extra", name, extra));
    add_groups(entry["dev-dependencies"], name);
  }

  void add_groups(const Document& groups, const std::string& project) {
    const Document& uv = input_.pyproject["tool"]["uv"];
    for (const Document& group : groups.items) {
      lock_.offered.groups.push_back(group.key);
      if (is_in(group.key, input_.selection.groups) || is_in(group.key, uv_default_groups(uv, {group.key}))) {
        add(group);
        lock_.in_markers.extras.push_back(uv_conflict_name("group", project, group.key));
      }
    }
  }

  void add(const Document& list) {
    std::ranges::move(uv_dependencies(list), std::back_inserter(dependencies_));
  }
  LockedDependencies take() { return std::move(dependencies_); }

 private:
  const LockInput& input_;
  Lock& lock_;
  LockedDependencies dependencies_;
};

}  // namespace

Result<Lock> read_uv_lock(const LockInput& input) {
  const Document& file = input.file;
  if (!file["version"]) return fail("it has no `version`, so it is not a lock of uv");
  if (file["version"].text != "1" || file["distribution"])
    return fail("its format is not version 1; give the file that `uv export` writes");
  Lock lock{.manager = ProjectManager::uv, .requires_python = file["requires-python"].text};
  for (const std::string& marker : file["supported-markers"].texts())
    lock.environments.emplace_back(marker, marker);
  const auto& entries = file["package"].items;
  for (const Document& entry : entries) lock.packages.push_back(uv_package(entry));

  UvRoots roots(input, lock);
  const Document& manifest = file["manifest"];
  const auto project = std::ranges::find_if(entries, [](const Document& entry) {
    return entry["source"]["virtual"].text == "." || entry["source"]["editable"].text == ".";
  });
  // A workspace whose root is no project installs all its members.
  Strings members = manifest["members"].texts();
  std::ranges::sort(members);
  for (const Document& entry : entries) {
    if (project != entries.end() ? &entry == &*project
                                 : std::ranges::binary_search(members, entry["name"].text))
      roots.add_project(entry);
  }
  roots.add_groups(manifest["dependency-groups"], "");
  // The lock of a script.
  roots.add(manifest["requirements"]);
  if (LockedDependencies found = roots.take(); !found.empty()) lock.roots = std::move(found);
  ORTVET_TRY(check_uv_conflicts(file["conflicts"], lock.in_markers.extras));
  return lock;
}

}  // namespace ortvet
