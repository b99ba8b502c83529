#include "probes/ecosystems/python/discovery.h"

#include "core/version.h"
#include "probes/ecosystems/python/layout.h"
#include "probes/ecosystems/python/windows.h"

namespace ortvet {
namespace {

constexpr int kSearchDepth = 4;
constexpr std::size_t kMaxFoldersSearched = 20000;

/// "python", "python3", "python3.13t", but not "python3-config".
bool is_interpreter_name(std::string_view name) {
  if (kWindows) return is_in(lower(name), {"python.exe", "python3.exe"});
  return name == "pypy3" ||
         (name.starts_with("python") && name.find_first_not_of("0123456789.t", 6) == std::string_view::npos);
}

class Finder {
 public:
  Finder(const Host& host, Discovery& discovery) : files_(host.files), discovery_(&discovery) {}

  Strings interpreters;

  void interpreter(const std::string& path) {
    const std::string canonical = canonical_interpreter(*files_, path);
    const std::string version = read_layout(*files_, canonical).version;
    if (!is_shim(*files_, path) && !is_store_stub(*files_, path) &&
        (version.empty() || version_or_zero(version) >= version_or_zero("3.6")))
      add_once(interpreters, canonical);
  }

  bool environment(const std::string& folder) {
    const auto inside = is_absolute(folder) ? interpreter_in(*files_, folder) : std::nullopt;
    if (inside) interpreter(*inside);
    if (is_absolute(folder) && files_->is_folder(folder + "/conda-meta"))
      add_once(discovery_->conda_prefixes, folder);
    return inside.has_value();
  }

  /// A directory that holds environments, or may hold some later.
  void collection(const std::string& folder) {
    if (!is_absolute(folder)) return;
    watch(folder);
    for (const std::string& name : files_->list(folder)) environment(absolute_path(name, folder));
  }

  void search(const std::string& folder, int depth) {
    if (++searched_ > kMaxFoldersSearched) return;
    // An environment is created in steps, so a directory near the top may be an unfinished environment.
    if (depth <= 1) watch(folder);
    if (environment(folder)) {
      if (files_->is_folder(folder + "/conda-meta")) collection(folder + "/envs");
      if (depth > 0) return;
    }
    if (depth == kSearchDepth) return;
    for (const std::string& name : files_->list(folder)) {
      const std::string below = absolute_path(name, folder);
      if (name == "node_modules") discovery_->node_modules.push_back(below);
      if (!is_in(name, {".git", ".cache", "node_modules", "__pycache__", "site-packages"}) &&
          files_->is_folder(below))
        search(below, depth + 1);
    }
  }

  void watch(const std::string& path) { add_once(discovery_->watched, path); }

 private:
  std::shared_ptr<const FileSystem> files_;
  Discovery* discovery_;
  std::size_t searched_ = 0;
};

void find_managed(const Host& host, Finder& finder) {
  const auto set = [&](const char* name, const char* below = "") {
    const std::string value = variable(host.variables, name);
    return value.empty() ? value : value + below;
  };
  const auto data = [&](const char* below) {
    if (kWindows) return set("APPDATA", below);
    return xdg_folder(host.variables, "XDG_DATA_HOME", ".local/share") + below;
  };
  const auto shared = [](const char* path) { return std::string(kWindows ? "" : path); };
  const char* home = kWindows ? "USERPROFILE" : "HOME";

  for (const std::string& folder :
       {set("WORKON_HOME"), set(home, "/.virtualenvs"), set(home, "/.venvs"), data("/virtualenvs"),
        set("PYENV_ROOT", "/versions"), set(home, "/.pyenv/versions"), set("UV_PYTHON_INSTALL_DIR"),
        data("/uv/python"), set("UV_TOOL_DIR"), data("/uv/tools"), set("POETRY_VIRTUALENVS_PATH"),
        xdg_folder(host.variables, "XDG_CACHE_HOME", ".cache") + "/pypoetry/virtualenvs",
        set("PIPX_HOME", "/venvs"), data("/pipx/venvs"), set(home, "/.local/pipx/venvs"),
        set(home, "/.conda/envs")}) {
    finder.collection(folder);
  }
  for (const std::string& base : conda_roots(host)) {
    finder.environment(base);
    finder.collection(base + "/envs");
  }
  if (const std::string list = set(home, "/.conda/environments.txt"); !list.empty()) {
    finder.watch(list);
    for (const std::string& folder : split(host.read(list), "\n")) finder.environment(folder);
  }
  for (const std::string& folder :
       {set("VIRTUAL_ENV"), set("CONDA_PREFIX"), set("UV_PROJECT_ENVIRONMENT"), shared("/opt/venv")}) {
    finder.environment(folder);
  }
}

void find_on_windows(const Host& host, Finder& finder) {
  for (const std::string& path : registered_pythons(host)) finder.interpreter(path);
  for (const char* pattern :
       {"%LOCALAPPDATA%/Programs/Python", "%LOCALAPPDATA%/Python", "%USERPROFILE%/.pyenv/pyenv-win/versions",
        "%LOCALAPPDATA%/pypoetry/Cache/virtualenvs", "%USERPROFILE%/pipx/venvs", "%USERPROFILE%/Envs"}) {
    for (const std::string& folder : host.matching(pattern)) finder.collection(folder);
  }
  for (const std::string& folder : host.matching("%PROGRAMFILES%/Python3*")) finder.environment(folder);
}

}  // namespace

Strings conda_roots(const Host& host) {
  const Variables& variables = host.variables;
  Strings roots{variable(variables, "MAMBA_ROOT_PREFIX"),
                parent_of(parent_of(variable(variables, "CONDA_EXE")))};
  for (const char* name : {"miniconda3", "anaconda3", "miniforge3", "mambaforge", "micromamba"}) {
    if (!home_folder(variables).empty()) roots.push_back(path_in(home_folder(variables), name));
  }
  roots.push_back(
      (kWindows ? variable(variables, "APPDATA") : xdg_folder(variables, "XDG_DATA_HOME", ".local/share")) +
      "/mamba");
  for (const char* pattern : {"/opt/conda", "%PROGRAMDATA%/*conda3", "%PROGRAMDATA%/miniforge3",
                              "%LOCALAPPDATA%/*conda3", "%LOCALAPPDATA%/miniforge3"})
    std::ranges::copy(host.matching(pattern), std::back_inserter(roots));
  std::erase_if(roots,
                [&](const std::string& root) { return !is_absolute(root) || !host.files->is_folder(root); });
  return roots;
}

Strings discover_pythons(const Host& host, Discovery& discovery) {
  Finder finder(host, discovery);
  for (const std::string& folder : path_folders(host.variables)) {
    finder.watch(folder);
    for (const std::string& name : host.files->list(folder)) {
      const std::string path = absolute_path(name, folder);
      if (is_interpreter_name(name) && host.files->is_executable(path)) finder.interpreter(path);
    }
  }
  find_managed(host, finder);
  if (kWindows) find_on_windows(host, finder);
  for (const char* name : {".venv", "venv", "env"}) {
    finder.watch(absolute_path(name, host.cwd));
    finder.environment(absolute_path(name, host.cwd));
  }
  for (const std::string& folder : discovery.search) finder.search(folder, 0);
  std::ranges::sort(finder.interpreters);
  return finder.interpreters;
}

Strings pythons_with_runtime(const Host& host) {
  Discovery discovery;
  Strings pythons = discover_pythons(host, discovery);
  std::erase_if(pythons, [&](const std::string& path) {
    return std::ranges::none_of(read_layout(*host.files, path).search_path, [&](const std::string& folder) {
      return host.files->is_file(folder + "/onnxruntime/__init__.py");
    });
  });
  return pythons;
}

}  // namespace ortvet
