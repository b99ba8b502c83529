// pylock.toml, the standard lock of PEP 751.
#include "formats/project/readers.h"
#include "formats/project/spellings.h"

namespace ortvet {
namespace {

const std::string& pylock_file(const Document& file) {
  return (file["name"] ? file["name"] : file["url"] ? file["url"] : file["path"]).text;
}

LockedPackage pylock_package(const Document& entry) {
  using Source = LockedPackage::Source;
  LockedPackage package{.name = normalize_name(entry["name"].text),
                        .version = entry["version"].text,
                        .marker = entry["marker"].text,
                        .requires_python = entry["requires-python"].text,
                        .has_source_archive = static_cast<bool>(entry["sdist"]),
                        .line = entry.line};
  for (const Document& wheel : entry["wheels"].items) package.add_file(pylock_file(wheel));
  if (entry["archive"]) package.add_file(pylock_file(entry["archive"]));
  if (entry["index"] && !is_default_index(entry["index"].text)) package.source = Source::other_index;
  if (entry["archive"] || entry["vcs"] || entry["directory"]) package.source = Source::direct;
  if (entry["directory"]["path"].text == ".") package.source = Source::project;
  if (package.version.empty() && !package.wheels.empty())
    package.version = WheelName::parse(package.wheels.front()).value_or(WheelName{}).version;
  for (const Document& dependency : entry["dependencies"].items)
    package.dependencies.push_back({normalize_name(dependency["name"].text)});
  package.add_dependencies(entry["tool"]["pdm"]["dependencies"].texts());
  return package;
}

}  // namespace

Result<Lock> read_pylock(const LockInput& input) {
  const Document& file = input.file;
  if (!file["lock-version"]) return fail("it has no `lock-version`, so it is not a lock as in PEP 751");
  if (version_or_zero(file["lock-version"].text).part(0) != 1)
    return fail("its format is not version 1; give a requirements file");
  Lock lock{.manager = ProjectManager::pip,
            .requires_python = file["requires-python"].text,
            .in_markers = input.selection,
            .offered = {file["extras"].texts(), file["dependency-groups"].texts()}};
  for (Strings* names : {&lock.offered.extras, &lock.offered.groups})
    std::ranges::transform(*names, names->begin(), normalize_name);
  std::ranges::copy(file["default-groups"].texts(), std::back_inserter(lock.in_markers.groups));
  for (const std::string& marker : file["environments"].texts())
    lock.environments.emplace_back(marker, marker);
  for (const Document& entry : file["packages"].items) lock.packages.push_back(pylock_package(entry));
  return lock;
}

}  // namespace ortvet
