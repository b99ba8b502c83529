// Pipfile and Pipfile.lock. Each table of packages, besides the main one, is a group.
#include <set>

#include "formats/project/readers.h"
#include "formats/project/spellings.h"

namespace ortvet {
namespace {

/// An entry may give a marker's variable as a key, as in `sys_platform = "== 'win32'"`.
std::string pipfile_marker(const Document& entry) {
  std::string marker = entry["markers"].text;
  for (const char* key : {"os_name", "sys_platform", "platform_machine", "platform_system", "python_version",
                          "python_full_version", "implementation_name", "platform_python_implementation"}) {
    if (entry[key]) marker = both_markers(marker, key + (" " + entry[key].text));
  }
  return marker;
}

std::string pipfile_python(const Document& table) {
  if (const auto version = Version::parse(table["python_full_version"].text)) return "==" + version->str();
  const auto version = Version::parse(table["python_version"].text);
  return version ? "==" + version->base().str() + ".*" : "";
}

std::set<std::string> other_index_names(const Document& sources) {
  std::set<std::string> names;
  for (const Document& source : sources.items) {
    if (!is_default_index(source["url"].text)) names.insert(source["name"].text);
  }
  return names;
}

LockedPackage pipfile_package(const Document& entry, const std::set<std::string>& other_indexes) {
  LockedPackage package{.name = normalize_name(entry.key),
                        .version = std::string(trim(entry["version"].text, "=")),
                        .marker = pipfile_marker(entry)};
  DeclaredRequirement declared;
  note_direct_source(entry, declared);
  if (other_indexes.contains(entry["index"].text)) package.source = LockedPackage::Source::other_index;
  if (declared.direct || package.version.empty()) package.source = LockedPackage::Source::direct;
  if (entry["path"].text == "." || entry["file"].text == ".") package.source = LockedPackage::Source::project;
  if (const auto wheel = WheelName::parse(declared.wheel)) {
    package.wheels = {declared.wheel};
    package.name = wheel->package;
    package.version = wheel->version;
  }
  return package;
}

}  // namespace

void read_pipfile(const Document& file, ManifestBuilder& builder) {
  builder.manifest().requires_python = pipfile_python(file["requires"]);
  const Document& sources = file["source"];
  // pipenv takes a package from the first index, unless the package names another.
  if (!builder.list(sources).empty()) builder.add_index(sources.items.front()["url"].text);
  const auto other_indexes = other_index_names(sources);
  for (const Document& table : file.items) {
    if (is_in(table.key, {"source", "requires", "scripts", "pipenv", "pipfile"})) continue;
    const RequirementList list = table.key == "packages"
                                     ? RequirementList{}
                                     : builder.group(table.key == "dev-packages" ? "dev" : table.key);
    for (const Document& entry : builder.table(table)) {
      const std::string& version = entry.is_table() ? entry["version"].text : entry.text;
      auto requirement = builder.parse_entry(
          entry.key, entry, (Version::parse(version) ? "==" : "") + version, pipfile_marker(entry));
      if (requirement && other_indexes.contains(entry["index"].text))
        requirement->direct = requirement->own_index = true;
      builder.add(requirement, list);
    }
  }
}

Result<Lock> read_pipfile_lock(const LockInput& input) {
  const Document& file = input.file;
  if (!file["default"].is_table())
    return fail("it has no \"default\" packages, so it is not a lock of pipenv");
  Lock lock{.manager = ProjectManager::pipenv, .requires_python = pipfile_python(file["_meta"]["requires"])};
  const auto other_indexes = other_index_names(file["_meta"]["sources"]);
  for (const Document& table : file.items) {
    if (table.key == "_meta") continue;
    const std::string group = table.key == "develop" ? "dev" : normalize_name(table.key);
    if (group != "default" && !table.items.empty()) lock.offered.groups.push_back(group);
    if (group != "default" && !is_in(group, input.selection.groups)) continue;
    for (const Document& entry : table.items) lock.packages.push_back(pipfile_package(entry, other_indexes));
  }
  return lock;
}

}  // namespace ortvet
