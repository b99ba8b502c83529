#include "probes/projects/location.h"

#include "probes/ecosystems/python/layout.h"
#include "probes/projects/managers.h"

namespace ortvet {
namespace {

bool is_same_directory(const FileSystem& files, const std::string& a, const std::string& b) {
  return same_path(files.real_path(a), files.real_path(b));
}

/// The directories that an environment's own files or place point to.
Strings project_hints(const FileSystem& files, const Interpreter& python) {
  const std::string& prefix = python.prefix;
  Strings hints{parent_of(prefix), parent_of(parent_of(prefix)), parent_of(parent_of(parent_of(prefix))),
                // pipenv writes this file.
                files.read_or_empty(prefix + "/.project")};
  const std::string pixi = files.read_or_empty(prefix + "/conda-meta/pixi");
  if (const auto manifest = ManagerSettings::from_json(pixi).text("manifest_path"))
    hints.push_back(parent_of(*manifest));
  // A project is usually installed into its environment as an editable package.
  for (const std::string& folder : python.virtual_environment ? python.search_path : Strings()) {
    if (is_within(folder, prefix) || passes_through(folder, "lib") || !files.is_folder(folder)) continue;
    hints.insert(hints.end(), {folder, parent_of(folder)});
  }
  std::erase_if(hints, [](const std::string& hint) { return !is_absolute(hint); });
  return hints;
}

bool owns(const Host& host, const ProjectLocation& project, const Environment& environment) {
  const auto is_it = [&](const std::string& prefix) {
    return is_same_directory(*host.files, prefix, environment.python->prefix);
  };
  if (project.manifest_file.empty()) return false;
  if (std::ranges::any_of(project.other_prefixes, is_it)) return true;
  if (!project.python || !is_it(read_layout(*host.files, *project.python).prefix)) return false;
  // poetry, PDM and pipenv would use any activated environment. That does not show that they were used.
  const bool is_only_activated = is_it(project.prefixes.back()) && is_it(activated_prefix(host.variables)) &&
                                 std::ranges::count_if(project.prefixes, is_it) == 1 &&
                                 takes_activated_environment(project.manager);
  return !is_only_activated ||
         find_by(environment.packages, &Package::installer, ProjectManager(project.manager).text) != nullptr;
}

}  // namespace

std::string ProjectLocation::environment_path() const {
  if (python) return *python;
  if (prefixes.empty()) return directory;
  const bool is_conda = manager == ProjectManager::conda || manager == ProjectManager::pixi;
  return path_in(prefixes.front(), kWindows && is_conda ? "python.exe" : kVenvPython);
}

Strings ProjectLocation::deciding_files() const {
  Strings paths{directory};
  for (const std::string& name : Strings{manifest_file, lock_file, ".venv", ".pdm-python", "poetry.toml"}) {
    if (!name.empty()) paths.push_back(path_in(directory, name));
  }
  return paths;
}

std::string activated_prefix(const Variables& variables) {
  if (std::string prefix = variable(variables, "VIRTUAL_ENV"); !prefix.empty()) return prefix;
  return variable(variables, "CONDA_DEFAULT_ENV") == "base" ? "" : variable(variables, "CONDA_PREFIX");
}

Host host_for(const Host& host, const Target& target) {
  Host theirs = host;
  theirs.variables = command_for(host, target).variables;
  return theirs;
}

std::optional<ProjectLocation> project_in(const Host& host, const std::string& directory) {
  std::vector<ProjectLocation> candidates = possible_projects(host, host.files->real_path(directory));
  Strings watched;
  for (ProjectLocation& project : candidates) {
    if (const std::string active = activated_prefix(host.variables);
        is_absolute(active) && takes_activated_environment(project.manager))
      project.prefixes.push_back(active);
    watched.push_back(project.directory);
    std::ranges::copy(project.watched, std::back_inserter(watched));
    for (const std::string& prefix : project.prefixes) {
      watched.push_back(path_in(prefix, kVenvPython));
      if (const auto inside = project.python ? std::nullopt : interpreter_in(*host.files, prefix))
        project.python = canonical_interpreter(*host.files, *inside);
    }
  }
  if (candidates.empty()) return std::nullopt;
  // A repository may have the files of several managers. The one whose environment exists is in use.
  const auto in_use =
      std::ranges::find_if(candidates, [](const ProjectLocation& one) { return one.python.has_value(); });
  ProjectLocation& project = in_use != candidates.end() ? *in_use : candidates.front();
  remove_repeats(watched);
  project.watched = std::move(watched);
  return std::move(project);
}

std::optional<ProjectLocation> project_around(const Host& host, const std::string& directory) {
  const std::string start = host.files->real_path(directory);
  const std::string home = host.files->real_path(home_folder(host.variables));
  for (std::string here = start;; here = parent_of(here)) {
    const bool is_root = parent_of(here) == here;
    auto project = project_in(host, here);
    if (project && project->manager != ProjectManager::pip) return project;
    if (project && project->python) {
      // Directories such as ~/.venv and /opt/venv do not belong to everything next to them.
      const bool is_for_subdirectories =
          !is_root && !same_path(here, home) &&
          (!project->manifest_file.empty() || host.has(path_in(here, ".venv")));
      if (here == start || is_for_subdirectories) return project;
    }
    if (is_root) return std::nullopt;
  }
}

std::optional<ProjectLocation> project_of(const Host& host, const Environment& environment) {
  if (!environment.python) return std::nullopt;
  if (auto project = project_around(host, host.cwd); project && owns(host, *project, environment))
    return project;
  for (const std::string& hint : project_hints(*host.files, *environment.python)) {
    if (auto project = project_in(host, hint); project && owns(host, *project, environment)) return project;
  }
  return std::nullopt;
}

}  // namespace ortvet
