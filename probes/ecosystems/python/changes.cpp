#include "probes/ecosystems/python/changes.h"

#include "probes/changes/watched_files.h"
#include "probes/ecosystems/python/layout.h"
#include "probes/projects/project_facts.h"

namespace ortvet {

Strings python_watched_files(const FileSystem& files, const Environment& environment) {
  Strings paths = loader_watched_files(environment);
  const std::string prefix = parent_of(parent_of(environment.path));
  paths.push_back(prefix + "/pyvenv.cfg");
  if (environment.project)
    std::ranges::copy(project_watched_files(files, *environment.project), std::back_inserter(paths));

  // The user's own directories change all the time, so there only the names that would shadow a package
  // count.
  Strings user_directories{environment.context.cwd};
  for (const std::string& folder : split(variable(environment.context.env, "PYTHONPATH"), kListSeparator))
    user_directories.push_back(absolute_path(folder, environment.context.cwd));
  for (const std::string& folder : user_directories) {
    for (const char* name :
         {"/onnxruntime.py", "/onnxruntime/__init__.py", "/onnx.py", "/onnx/__init__.py", "/numpy.py"})
      paths.push_back(folder + name);
  }
  if (environment.python) {
    for (const std::string& folder : environment.python->search_path) {
      if (!is_in(folder, user_directories)) add_once(paths, folder);
    }
    if (environment.python->user_site) add_once(paths, *environment.python->user_site);
  }
  for (const Package& package : environment.packages) add_once(paths, package.location);

  for (const Import* import : {environment.runtime ? &environment.runtime->import : nullptr,
                               environment.onnx ? &environment.onnx->import : nullptr}) {
    if (import == nullptr || !import->origin) continue;
    add_once(paths, *import->origin);
    if (import->failure && !import->failure->frames.empty()) add_once(paths, import->failure->frames.front());
  }
  for (const Package* owner : environment.runtime_packages()) {
    const std::string native = owner->location + "/onnxruntime/capi";
    add_once(paths, native);
    for (const std::string& name : files.list(native)) {
      if (name != "__pycache__") add_once(paths, absolute_path(name, native));
    }
  }
  return paths;
}

InstallFolders python_install_folders(const FileSystem& files, const Environment& environment) {
  if (!environment.python) {
    const PythonFacts layout = read_layout(files, environment.path);
    return {layout.prefix, layout.search_path};
  }
  InstallFolders folders{environment.python->prefix};
  for (const std::string& folder : environment.python->search_path) {
    if (is_in(base_name(folder), {"site-packages", "dist-packages"}))
      add_once(folders.package_folders, folder);
  }
  for (const Package& package : environment.packages) add_once(folders.package_folders, package.location);
  return folders;
}

}  // namespace ortvet
