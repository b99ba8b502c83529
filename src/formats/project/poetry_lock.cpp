// poetry.lock. From format 2.1 on, each package has its groups and its marker. An older lock is a graph whose
// roots are in pyproject.toml.
#include <functional>
#include <set>

#include "formats/project/readers.h"
#include "formats/project/spellings.h"

namespace ortvet {
namespace {

LockedPackage::Source poetry_source(const Document& source) {
  using Source = LockedPackage::Source;
  if (!source) return Source::index;
  if (source["type"].text != "legacy") return Source::direct;
  return is_default_index(source["url"].text) ? Source::index : Source::other_index;
}

void add_poetry_dependencies(const Document& entry, LockedPackage& package) {
  constexpr std::size_t kMaxExtrasOfDependency = 100;
  std::map<std::string, Strings> extras_of;
  for (const Document& extra : entry["extras"].items) {
    for (const std::string& text : extra.texts()) {
      Strings& extras = extras_of[normalize_name(text_after(text, "", " ([;@"))];
      if (extras.size() < kMaxExtrasOfDependency) add_once(extras, normalize_name(extra.key));
    }
  }
  for (const Document& constraints : entry["dependencies"].items) {
    for (const Document* one : constraints.one_or_many()) {
      const Document& constraint = *one;
      LockedDependency dependency{
          normalize_name(constraints.key), constraint["markers"].text, constraint["extras"].texts(),
          specifier_of_poetry((constraint.is_table() ? constraint["version"] : constraint).text)
              .value_or("")};
      std::ranges::transform(dependency.extras, dependency.extras.begin(), normalize_name);
      if (!constraint["optional"].is_true()) {
        package.dependencies.push_back(std::move(dependency));
        continue;
      }
      for (const std::string& extra : extras_of[dependency.name]) package.extras[extra].push_back(dependency);
    }
  }
}

LockedPackage poetry_package(const Document& entry) {
  LockedPackage package{.name = normalize_name(entry["name"].text),
                        .version = entry["version"].text,
                        .source = poetry_source(entry["source"]),
                        .requires_python = specifier_of_poetry(entry["python-versions"].text).value_or(""),
                        .line = entry.line};
  for (const Document& file : entry["files"].items) package.add_file(file["file"].text);
  add_poetry_dependencies(entry, package);
  return package;
}

/// Empty if no installed group has the package.
std::optional<std::string> poetry_marker(const Document& entry,
                                         const std::function<bool(const std::string&)>& installs) {
  const Document& markers = entry["markers"];
  Strings any;
  for (const std::string& group : entry["groups"].texts()) {
    if (!installs(normalize_name(group))) continue;
    if (!markers.is_table() || !markers[group]) return markers.text;
    any.push_back(markers[group].text);
  }
  return any.empty() ? std::nullopt : std::optional(join(any, " or "));
}

void keep_installed_groups(const LockInput& input, Lock& lock) {
  std::set<std::string> optional;
  for (const Document& group : input.pyproject["tool"]["poetry"]["group"].items) {
    if (group["optional"].is_true()) optional.insert(normalize_name(group.key));
  }
  std::set<std::string> offered;
  const auto installs = [&](const std::string& group) {
    if (group == "main" || is_in(group, input.selection.groups)) return true;
    if (!input.pyproject.items.empty()) return !optional.contains(group);
    if (group != "dev")
      lock.assumption = "only pyproject.toml says which groups are optional, so main and dev were judged";
    return group == "dev";
  };
  const auto& entries = input.file["package"].items;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    for (const std::string& group : entries[i]["groups"].texts()) offered.insert(normalize_name(group));
    lock.packages[i].marker = poetry_marker(entries[i], installs).value_or("os_name == 'none'");
  }
  offered.erase("main");
  lock.offered.groups.assign(offered.begin(), offered.end());
}

Result<> add_roots_of_pyproject(const LockInput& input, Lock& lock) {
  ManifestBuilder builder(input.selection);
  read_standard_tables(input.pyproject, builder);
  read_poetry_tables(input.pyproject, builder);
  lock.offered = builder.offered();
  const auto manifest = builder.finish();
  if (!manifest) return fail("in the pyproject.toml beside it, {}", manifest.error().message);
  LockedDependencies roots;
  for (const DeclaredRequirement& declared : manifest->requirements) {
    if (const auto requirement = declared.is_default ? Requirement::parse(declared.text) : std::nullopt)
      roots.push_back(
          {requirement->name, declared.marker, requirement->extras, requirement->specifier.str()});
  }
  lock.roots = std::move(roots);
  return {};
}

/// Without pyproject.toml, the roots are the packages that no other package needs.
void guess_poetry_roots(const LockInput& input, Lock& lock) {
  std::set<std::string> needed;
  std::set<std::string> selected;
  for (const Document& extra : input.file["extras"].items) {
    if (!is_in(normalize_name(extra.key), input.selection.extras)) continue;
    for (const std::string& name : extra.texts()) selected.insert(normalize_name(name));
  }
  const auto& entries = input.file["package"].items;
  for (const Document& entry : entries) {
    for (const Document& dependency : entry["dependencies"].items) {
      if (!dependency["optional"].is_true()) needed.insert(normalize_name(dependency.key));
    }
  }
  LockedDependencies roots;
  for (const Document& entry : entries) {
    const std::string name = normalize_name(entry["name"].text);
    if (entry["optional"].is_true() ? selected.contains(name) : !needed.contains(name))
      roots.push_back({name});
  }
  lock.roots = std::move(roots);
  lock.assumption =
      "only pyproject.toml has the markers of the project's own requirements, so all were judged";
}

}  // namespace

Result<Lock> read_poetry_lock(const LockInput& input) {
  const Document& file = input.file;
  if (!file["package"].is_list()) return fail("it has no [[package]], so it is not a lock of Poetry");
  const Document& metadata = file["metadata"];
  if (version_or_zero(metadata["lock-version"].text).part(0) > 2)
    return fail("its format is newer than version 2; give the file that `poetry export` writes");
  Lock lock{.manager = ProjectManager::poetry,
            .requires_python = specifier_of_poetry(metadata["python-versions"].text).value_or("")};
  // Format 1 lists the files at the end.
  std::map<std::string, const Document*> files_of;
  for (const Document& files : metadata["files"].items) files_of[normalize_name(files.key)] = &files;
  const auto& entries = file["package"].items;
  for (const Document& entry : entries) lock.packages.push_back(poetry_package(entry));
  ORTVET_TRY(check_lock(lock));
  for (LockedPackage& package : lock.packages) {
    const auto files = files_of.find(package.name);
    if (files == files_of.end()) continue;
    for (const Document& one : files->second->items) {
      if (contains(one["file"].text, "-" + package.version)) package.add_file(one["file"].text);
    }
  }
  for (const Document& extra : file["extras"].items) lock.offered.extras.push_back(normalize_name(extra.key));
  if (!entries.empty() && entries.front()["groups"]) {
    lock.in_markers.extras = input.selection.extras;
    keep_installed_groups(input, lock);
  } else if (input.pyproject["tool"]["poetry"]) {
    ORTVET_TRY(add_roots_of_pyproject(input, lock));
  } else {
    guess_poetry_roots(input, lock);
  }
  return lock;
}

}  // namespace ortvet
