// pdm.lock. `pdm sync` installs every group that was locked, and the extras are among the groups.
#include <set>

#include "formats/project/readers.h"
#include "formats/project/spellings.h"

namespace ortvet {
namespace {

LockedPackage pdm_package(const Document& entry) {
  LockedPackage package{.name = normalize_name(entry["name"].text),
                        .version = entry["version"].text,
                        .marker = entry["marker"].text,
                        .requires_python = entry["requires_python"].text,
                        .line = entry.line};
  DeclaredRequirement declared;
  note_direct_source(entry, declared);
  if (declared.direct) package.source = LockedPackage::Source::direct;
  if (entry["path"].text == ".") package.source = LockedPackage::Source::project;
  for (const Document& file : entry["files"].items)
    package.add_file((file["file"] ? file["file"] : file["url"]).text);
  if (package.wheels.empty() && !declared.wheel.empty()) package.wheels = {declared.wheel};
  package.add_dependencies(entry["dependencies"].texts());
  return package;
}

/// A target's platform is spelled "manylinux_2_17_x86_64", "windows_amd64" or "macos_14_0_arm64".
std::string marker_of_pdm_platform(const std::string& platform) {
  const bool is_arm = platform.ends_with("arm64") || platform.ends_with("aarch64");
  const std::string family = platform.starts_with("windows") ? "win"
                             : platform.starts_with("macos") ? "osx"
                                                             : "linux";
  if (is_arm) return marker_of_conda_platform(family + (family == "linux" ? "-aarch64" : "-arm64"));
  return marker_of_conda_platform(family + (platform.ends_with("64") ? "-64" : ""));
}

/// Before PDM 2.11, the markers were only on the dependencies.
LockedDependencies pdm_roots(const LockInput& input, const Lock& lock) {
  LockedPackage project;
  project.add_dependencies(input.pyproject["project"]["dependencies"].texts());
  std::set<std::string> reached;
  for (const LockedDependency& dependency : project.dependencies) reached.insert(dependency.name);
  for (const LockedPackage& package : lock.packages) {
    for (const LockedDependency& dependency : package.dependencies) reached.insert(dependency.name);
  }
  for (const LockedPackage& package : lock.packages) {
    if (!reached.contains(package.name)) project.dependencies.push_back({package.name});
  }
  return project.dependencies;
}

/// An entry with `extras` repeats a package, and adds the dependencies of those extras.
void merge_pdm_extras(const Document& entries, Lock& lock) {
  std::map<std::string, LockedDependencies> added;
  for (const Document& entry : entries.items) {
    if (!entry["extras"]) continue;
    LockedPackage package = pdm_package(entry);
    std::erase_if(package.dependencies,
                  [&](const LockedDependency& one) { return one.name == package.name; });
    std::ranges::move(package.dependencies, std::back_inserter(added[package.name + " " + package.version]));
  }
  for (LockedPackage& package : lock.packages) {
    if (const auto more = added.extract(package.name + " " + package.version))
      std::ranges::move(more.mapped(), std::back_inserter(package.dependencies));
  }
}

}  // namespace

Result<Lock> read_pdm_lock(const LockInput& input) {
  const Document& metadata = input.file["metadata"];
  const Document& entries = input.file["package"];
  if (!metadata && !entries) return fail("it has no [metadata], so it is not a lock of PDM");
  if (version_or_zero(metadata["lock_version"].text).part(0) > 4)
    return fail("its format is newer than version 4; give the file that `pdm export` writes");
  Lock lock{.manager = ProjectManager::pdm};
  for (const std::string& group : metadata["groups"].texts())
    lock.offered.groups.push_back(normalize_name(group));
  lock.offered.extras = lock.offered.groups;
  for (const Document& target : metadata["targets"].items) {
    const std::string& python = target["requires_python"].text;
    const std::string& platform = target["platform"].text;
    const bool is_only = metadata["targets"].items.size() == 1;
    if (is_only) lock.requires_python = python;
    lock.environments.emplace_back(both_markers(is_only ? "" : marker_of_poetry_python(python).value_or(""),
                                                platform.empty() ? "" : marker_of_pdm_platform(platform)),
                                   "Python " + python + (platform.empty() ? "" : " on " + platform));
  }
  // As with `pdm sync -G`, a selection replaces the groups that were locked.
  const auto is_selected = [&](const std::string& group) {
    const std::string name = normalize_name(group);
    return name == "default" || is_in(name, input.selection.groups) || is_in(name, input.selection.extras);
  };
  for (const Document& entry : entries.items) {
    if (entry["extras"]) continue;
    lock.packages.push_back(pdm_package(entry));
    if (!input.selection.empty() && entry["groups"] &&
        std::ranges::none_of(entry["groups"].texts(), is_selected))
      lock.packages.pop_back();
  }
  merge_pdm_extras(entries, lock);
  if (!is_in("inherit_metadata", metadata["strategy"].texts())) lock.roots = pdm_roots(input, lock);
  return lock;
}

}  // namespace ortvet
