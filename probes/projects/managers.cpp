#include "probes/projects/managers.h"

#include <array>

#include "core/hash.h"
#include "formats/python/metadata.h"
#include "formats/python/requirement.h"
#include "probes/ecosystems/python/discovery.h"
#include "probes/ecosystems/python/layout.h"

namespace ortvet {
namespace {

/// poetry and pipenv name an environment after its project, with this much of the name and of a hash.
constexpr std::size_t kNameLength = 42;
constexpr std::size_t kHashLength = 8;

/// A directory that may be a project.
struct ProjectDirectory {
  const Host& host;
  std::string path;
  ManagerSettings pyproject = ManagerSettings::from_toml(read("pyproject.toml"));

  std::string at(const std::string& name) const { return absolute_path(name, path); }
  std::string read(const std::string& name) const { return host.read(at(name)); }
  bool has(const std::string& name) const { return host.files->is_file(at(name)); }
  std::string first_of(const Strings& names) const {
    const auto found = std::ranges::find_if(names, [&](const std::string& name) { return has(name); });
    return found == names.end() ? "" : *found;
  }
  std::string variable_or(const std::string& name, const std::string& otherwise = "") const {
    const std::string value = variable(host.variables, name);
    return value.empty() ? otherwise : value;
  }
  /// A path from a setting, which may be relative or start with a tilde.
  std::string expanded(const std::string& setting) const {
    return at(setting.starts_with('~') ? home_folder(host.variables) + setting.substr(1) : setting);
  }
  /// The directories in `parent` whose names start like this.
  Strings starting_with(const std::string& parent, const std::string& start) const {
    Strings paths;
    for (const std::string& name : host.files->list(parent)) {
      if (name.starts_with(start)) paths.push_back(path_in(parent, name));
    }
    return paths;
  }
};

using PossibleProject = std::optional<ProjectLocation>;

std::string hashed_name(std::string name, std::string_view replaced, const std::string& hashed) {
  std::ranges::replace_if(name, [&](char c) { return replaced.find(c) != std::string_view::npos; }, '_');
  // The limit counts characters, and not bytes.
  std::size_t characters = 0;
  const auto end = std::ranges::find_if(name, [&](char c) {
    return (static_cast<unsigned char>(c) & 0xc0U) != 0x80U && ++characters > kNameLength;
  });
  return std::string(name.begin(), end) + "-" + sha256_base64url(hashed).substr(0, kHashLength);
}

/// A `.venv` that is a file names the environment, as in PEP 832.
std::string venv_redirect(const ProjectDirectory& directory) {
  return directory.has(".venv") ? directory.read(".venv") : "";
}

bool is_workspace_member(const ProjectDirectory& root, const std::string& member) {
  const auto matches = [&](const std::string& pattern) {
    // `**` also stands for several directories.
    if (const std::size_t deep = pattern.find("**"); deep != std::string::npos)
      return is_within(member, root.at(pattern.substr(0, deep)));
    return std::ranges::any_of(root.host.files->matching_paths(root.path, pattern),
                               [&](const std::string& path) { return same_path(path, member); });
  };
  return std::ranges::any_of(root.pyproject.list("tool/uv/workspace/members"), matches) &&
         std::ranges::none_of(root.pyproject.list("tool/uv/workspace/exclude"), matches);
}

/// uv looks only at the nearest pyproject.toml above a project.
std::optional<std::string> uv_workspace_of(const ProjectDirectory& member) {
  if (!member.pyproject.has("project") || member.pyproject.has("tool/uv/workspace")) return std::nullopt;
  for (std::string above = member.path; above != parent_of(above);) {
    above = parent_of(above);
    const ProjectDirectory root{member.host, above};
    if (root.has("pyproject.toml"))
      return is_workspace_member(root, member.path) ? std::optional(above) : std::nullopt;
  }
  return std::nullopt;
}

PossibleProject uv_project(const ProjectDirectory& directory) {
  const ManagerSettings& pyproject = directory.pyproject;
  if (!directory.has("pyproject.toml") || pyproject.text("tool/uv/managed") == "false") return std::nullopt;
  if (const auto root = uv_workspace_of(directory)) return uv_project({directory.host, *root});
  Strings settings = pyproject.list("tool/uv");
  std::erase(settings, "pip");
  if (!directory.has("uv.lock") && settings.empty()) return std::nullopt;
  const std::string redirect = venv_redirect(directory);
  return ProjectLocation{
      directory.path,
      ProjectManager::uv,
      "pyproject.toml",
      directory.first_of({"uv.lock"}),
      {directory.at(directory.variable_or("UV_PROJECT_ENVIRONMENT", redirect.empty() ? ".venv" : redirect))}};
}

/// poetry's directories follow the platformdirs package.
std::string poetry_directory(const Variables& variables, bool is_cache) {
  if (kWindows)
    return is_cache ? path_in(variable(variables, "LOCALAPPDATA"), "pypoetry/Cache")
                    : path_in(variable(variables, "APPDATA"), "pypoetry");
  return (is_cache ? xdg_folder(variables, "XDG_CACHE_HOME", kMacos ? "Library/Caches" : ".cache")
                   : xdg_folder(variables, "XDG_CONFIG_HOME",
                                kMacos ? "Library/Application Support" : ".config")) +
         "/pypoetry";
}

/// The environments in poetry's cache: the one that `poetry env use` chose, then the one for the shell's
/// Python, then the newest Python's.
Strings poetry_cached_environments(const ProjectDirectory& directory, const std::string& cache) {
  const Host& host = directory.host;
  const ManagerSettings& pyproject = directory.pyproject;
  const std::string package = pyproject.text("project/name")
                                  .value_or(pyproject.text("tool/poetry/name").value_or("non-package-mode"));
  const std::string name = hashed_name(normalize_name(package), " $`!*@\"\\\r\n\t",
                                       kWindows ? lower(directory.path) : directory.path);
  const auto used = ManagerSettings::from_toml(host.read(cache + "/envs.toml")).text(name + "/minor");
  const auto shell = host.files->find_on_path("python", host.variables);
  const std::string preferred =
      used.value_or(shell ? version_or_zero(read_layout(*host.files, *shell).version).series() : "");
  Strings prefixes = directory.starting_with(cache, name + "-py");
  std::ranges::sort(prefixes, std::greater(), [&](const std::string& prefix) {
    const std::string series = base_name(prefix).substr(name.size() + 3);
    return std::pair(series == preferred, version_or_zero(series));
  });
  return prefixes;
}

PossibleProject poetry_project(const ProjectDirectory& directory) {
  const Host& host = directory.host;
  if (!directory.has("pyproject.toml") ||
      !(directory.has("poetry.lock") || directory.pyproject.has("tool/poetry")))
    return std::nullopt;
  const std::string user_file = path_in(
      directory.variable_or("POETRY_CONFIG_DIR", poetry_directory(host.variables, false)), "config.toml");
  const ManagerSettings own = ManagerSettings::from_toml(directory.read("poetry.toml"));
  const ManagerSettings users = ManagerSettings::from_toml(host.read(user_file));
  const auto setting = [&](const std::string& key, const std::string& otherwise) {
    return directory.variable_or("POETRY_" + upper(replace_all(replace_all(key, "/", "_"), "-", "_")),
                                 own.text(key).value_or(users.text(key).value_or(otherwise)));
  };
  const std::string cache = directory.expanded(
      replace_all(replace_all(setting("virtualenvs/path", "{cache-dir}/virtualenvs"), "{cache-dir}",
                              setting("cache-dir", poetry_directory(host.variables, true))),
                  "{project-dir}", directory.path));
  ProjectLocation project{directory.path, ProjectManager::poetry, "pyproject.toml",
                          directory.first_of({"poetry.lock"})};
  project.watched = {user_file, directory.at("poetry.toml"), cache, cache + "/envs.toml"};
  const auto in_project = parse_bool(setting("virtualenvs/in-project", ""));
  if (in_project.value_or(host.files->is_folder(directory.at(".venv"))))
    project.prefixes.push_back(directory.at(".venv"));
  if (parse_bool(setting("virtualenvs/create", "")) != false) {
    project.other_prefixes = poetry_cached_environments(directory, cache);
    std::ranges::copy(project.other_prefixes, std::back_inserter(project.prefixes));
  } else if (const auto system = host.files->find_on_path(kWindows ? "python" : "python3", host.variables)) {
    project.prefixes.push_back(read_layout(*host.files, *system).prefix);
  }
  return project;
}

PossibleProject pdm_project(const ProjectDirectory& directory) {
  // The other keys are for pdm-backend, which projects of any manager use.
  const bool has_settings =
      std::ranges::any_of(directory.pyproject.list("tool/pdm"),
                          [](const std::string& key) { return !is_in(key, {"build", "version"}); });
  if (!directory.has("pyproject.toml") ||
      !(directory.has("pdm.lock") || directory.has(".pdm-python") || has_settings))
    return std::nullopt;
  ProjectLocation project{directory.path, ProjectManager::pdm, "pyproject.toml",
                          directory.first_of({"pdm.lock", "pylock.toml"})};
  project.watched = {directory.at(".pdm-python")};
  // Only a virtual or conda environment is taken. With any other Python, PDM installs into __pypackages__.
  if (const std::string saved = directory.variable_or("PDM_PYTHON", directory.read(".pdm-python"));
      !saved.empty()) {
    const std::string prefix = read_layout(*directory.host.files, directory.at(saved)).prefix;
    if (directory.host.has(prefix + "/pyvenv.cfg") || directory.host.has(prefix + "/conda-meta"))
      project.prefixes.push_back(prefix);
  }
  for (const char* name : {".venv", "venv", "env"}) project.prefixes.push_back(directory.at(name));
  return project;
}

PossibleProject pixi_project(const ProjectDirectory& directory) {
  const bool in_pyproject =
      directory.pyproject.has("tool/pixi/workspace") || directory.pyproject.has("tool/pixi/project");
  if (!directory.has("pixi.toml") && !in_pyproject) return std::nullopt;
  // With detached environments, .pixi/envs is a link to them.
  const std::string environments = directory.at(".pixi/envs");
  ProjectLocation project{directory.path,
                          ProjectManager::pixi,
                          directory.first_of({"pixi.toml", "pyproject.toml"}),
                          directory.first_of({"pixi.lock"}),
                          {path_in(environments, "default")}};
  project.other_prefixes = directory.starting_with(environments, "");
  if (project.other_prefixes.size() == 1) add_once(project.prefixes, project.other_prefixes.front());
  project.watched = {environments};
  return project;
}

PossibleProject pipenv_project(const ProjectDirectory& directory) {
  // From 2027, pipenv starts a project with pyproject.toml and pylock.toml.
  const std::string manifest = directory.first_of({"Pipfile", "pyproject.toml"});
  const bool has_pipfile = manifest == "Pipfile";
  if (manifest.empty() || !(has_pipfile || directory.pyproject.has("tool/pipenv") ||
                            contains(directory.read("pylock.toml"), "created-by = \"pipenv\"")))
    return std::nullopt;
  const std::string home = directory.expanded(directory.variable_or(
      "WORKON_HOME",
      kWindows ? "~/.virtualenvs"
               : xdg_folder(directory.host.variables, "XDG_DATA_HOME", ".local/share") + "/virtualenvs"));
  const std::string name = directory.variable_or(
      "PIPENV_CUSTOM_VENV_NAME",
      hashed_name(base_name(directory.path), " &$`!*@\"()[]\\\r\n\t", directory.at(manifest)));
  const auto in_project = parse_bool(directory.variable_or(
      "PIPENV_VENV_IN_PROJECT",
      (has_pipfile ? ManagerSettings::from_toml(directory.read(manifest)).text("pipenv/venv_in_project")
                   : directory.pyproject.text("tool/pipenv/venv_in_project"))
          .value_or("")));
  ProjectLocation project{directory.path, ProjectManager::pipenv, manifest,
                          directory.first_of({has_pipfile ? "Pipfile.lock" : "pylock.toml"})};
  project.watched = {home};
  if (const std::string redirect = venv_redirect(directory); !redirect.empty()) {
    const bool is_name = base_name(redirect) == redirect && !directory.has(path_in(redirect, "pyvenv.cfg"));
    project.prefixes = {is_name ? path_in(home, redirect) : directory.at(redirect)};
    return project;
  }
  if (in_project != true) {
    project.prefixes = {path_in(home, name)};
    // PIPENV_PYTHON adds to the name.
    std::ranges::copy(directory.starting_with(home, name + "-"), std::back_inserter(project.prefixes));
  }
  if (in_project != false) project.prefixes.push_back(directory.at(".venv"));
  return project;
}

Strings conda_environments_named(const ProjectDirectory& directory, const std::string& name) {
  const Host& host = directory.host;
  if (name == "base") return conda_roots(host);
  const std::string home = home_folder(host.variables);
  Strings parents = split(directory.variable_or("CONDA_ENVS_PATH", directory.variable_or("CONDA_ENVS_DIRS")),
                          kListSeparator);
  std::ranges::copy(ManagerSettings::from_yaml(host.read(home + "/.condarc")).list("envs_dirs"),
                    std::back_inserter(parents));
  for (const std::string& root : conda_roots(host)) parents.push_back(root + "/envs");
  parents.push_back(home + "/.conda/envs");
  Strings prefixes;
  for (const std::string& parent : parents) prefixes.push_back(path_in(directory.expanded(parent), name));
  Strings known = split(host.read(home + "/.conda/environments.txt"), "\n");
  known.push_back(directory.variable_or("CONDA_PREFIX"));
  std::ranges::copy_if(known, std::back_inserter(prefixes), [&](const std::string& prefix) {
    return is_absolute(prefix) && base_name(prefix) == name;
  });
  return prefixes;
}

/// Environments in the project's own directory. An unusual name counts only next to a manifest.
Strings local_environments(const ProjectDirectory& directory, bool has_manifest, const std::string& marker) {
  Strings names{".venv", "venv", "env"};
  if (has_manifest) std::ranges::copy(directory.host.files->list(directory.path), std::back_inserter(names));
  Strings prefixes;
  for (const std::string& name : names) {
    if (directory.host.has(path_in(directory.at(name), marker))) add_once(prefixes, directory.at(name));
  }
  return prefixes;
}

PossibleProject conda_project(const ProjectDirectory& directory) {
  ProjectLocation project{directory.path, ProjectManager::conda,
                          directory.first_of({"environment.yml", "environment.yaml"})};
  if (project.manifest_file.empty()) return std::nullopt;
  const ManagerSettings file = ManagerSettings::from_yaml(directory.read(project.manifest_file));
  // `conda env create --prefix ./env` ignores both keys. Without that flag, the name wins.
  project.prefixes = local_environments(directory, true, "conda-meta");
  if (const auto name = file.text("name"); name && base_name(*name) == *name)
    std::ranges::copy(conda_environments_named(directory, *name), std::back_inserter(project.prefixes));
  if (const auto prefix = file.text("prefix")) project.prefixes.push_back(directory.expanded(*prefix));
  project.watched = {directory.at(project.manifest_file)};
  return project;
}

PossibleProject plain_project(const ProjectDirectory& directory) {
  // ComfyUI's portable package has ComfyUI and python_embeded, in that spelling, next to each other.
  const Strings embedded_names{"python_embeded", "python_embedded"};
  const auto embedded_in = [&](const std::string& parent) {
    Strings prefixes;
    for (const std::string& name : embedded_names) {
      if (directory.host.has(path_in(parent, name))) prefixes.push_back(path_in(parent, name));
    }
    return prefixes;
  };
  Strings embedded = embedded_in(directory.path);
  if (!embedded.empty() && directory.has("ComfyUI/main.py"))
    return plain_project({directory.host, directory.at("ComfyUI")});
  if (directory.has("main.py") && lower(base_name(directory.path)) == "comfyui")
    std::ranges::copy(embedded_in(parent_of(directory.path)), std::back_inserter(embedded));

  ProjectLocation project{directory.path, ProjectManager::pip,
                          directory.first_of({"requirements.txt", "pyproject.toml"}),
                          directory.first_of({"pylock.toml"})};
  const bool has_files = !project.manifest_file.empty() || !project.lock_file.empty();
  project.other_prefixes = local_environments(directory, has_files, "pyvenv.cfg");
  project.prefixes = project.other_prefixes;
  if (const std::string redirect = venv_redirect(directory); !redirect.empty())
    project.prefixes.insert(project.prefixes.begin(), directory.at(redirect));
  std::ranges::copy(local_environments(directory, has_files, "conda-meta"),
                    std::back_inserter(project.prefixes));
  std::ranges::copy(embedded, std::back_inserter(project.prefixes));
  if (!has_files && project.prefixes.empty()) return std::nullopt;
  add_once(project.prefixes, directory.at(".venv"));
  return project;
}

/// Lower is more likely. The files of several managers may all point to the same `.venv`.
int unlikelihood(const ProjectDirectory& directory, const ProjectLocation& project) {
  const auto venv = parse_pairs(directory.read(".venv/pyvenv.cfg"));
  if (project.manager == ProjectManager::pip) return 3;
  if (project.lock_file.empty()) return 2;
  return project.manager == ProjectManager::uv && !venv.empty() && !venv.contains("uv") ? 1 : 0;
}

}  // namespace

std::vector<ProjectLocation> possible_projects(const Host& host, const std::string& directory) {
  const ProjectDirectory here{host, directory};
  std::vector<ProjectLocation> projects;
  for (const auto recognise : std::array{pixi_project, uv_project, poetry_project, pdm_project,
                                         pipenv_project, conda_project, plain_project}) {
    if (auto project = recognise(here)) projects.push_back(*std::move(project));
  }
  std::ranges::stable_sort(projects, {}, [&](const ProjectLocation& one) { return unlikelihood(here, one); });
  return projects;
}

bool takes_activated_environment(ProjectManager::Known manager) {
  return manager == ProjectManager::poetry || manager == ProjectManager::pdm ||
         manager == ProjectManager::pipenv;
}

std::optional<std::string> manager_program(const Host& host, ProjectManager::Known manager) {
  if (manager == ProjectManager::pip) return std::nullopt;
  if (manager == ProjectManager::conda) return find_conda(host, "");
  const std::string name = ProjectManager(manager).text;
  if (auto program = host.files->find_on_path(name, host.variables)) return program;
  const auto below = [&](const std::string& base, const char* folder) {
    return is_absolute(base) ? path_in(base, folder) : "";
  };
  const std::string home = home_folder(host.variables);
  const Strings usual{below(variable(host.variables, upper(name) + "_HOME"), "bin"),
                      below(home, ".local/bin"), below(home, ".cargo/bin"), below(home, ".pixi/bin"),
                      below(variable(host.variables, "APPDATA"), "Python/Scripts")};
  return host.files->find_on_path(name, {{"PATH", join(usual, kListSeparator)}});
}

}  // namespace ortvet
