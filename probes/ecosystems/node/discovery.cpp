#include "probes/ecosystems/node/discovery.h"

#include "probes/ecosystems/node/packages.h"
#include "probes/ecosystems/platforms.h"

namespace ortvet {

namespace {

/// The project that has this copy. A global package has no project, and stands for itself.
std::string node_project_of_copy(const FileSystem& files, const std::string& copy) {
  std::string package = copy;
  std::string modules;
  for (std::string below = copy; parent_of(below) != below; below = parent_of(below)) {
    const std::string above = parent_of(below);
    if (base_name(above) == ".yarn") return parent_of(above);
    const bool is_scoped = base_name(above).starts_with('@') && base_name(parent_of(above)) == "node_modules";
    if (base_name(above) != "node_modules" && !is_scoped) continue;
    modules = is_scoped ? parent_of(above) : above;
    if (!base_name(below).starts_with('@') && files.is_file(path_in(below, "package.json"))) package = below;
  }
  return !modules.empty() && files.is_file(path_in(parent_of(modules), "package.json")) ? parent_of(modules)
                                                                                        : package;
}

/// A quick look, which may be wrong only by saying yes.
bool may_have_node_runtime(const Host& host, const Project& project) {
  const auto names_it = [&](const std::string& path) {
    return host.files->file_contains(path, kNodePackage).value_or(false);
  };
  for (const char* above : {"", "*/node_modules/", "@*/*/node_modules/"}) {
    if (!host.files->matching_paths(project.root(), fmt::format("node_modules/{}{}", above, kNodePackage))
             .empty())
      return true;
  }
  return names_it(path_in(project.directory, "package.json")) ||
         (project.lock_file && names_it(path_in(project.root(), *project.lock_file)));
}

}  // namespace

ProjectEnvironments node_projects_in(const Host& host, const std::string& directory) {
  const FileSystem& files = *host.files;
  const std::string path = path_in(directory, "package.json");
  if (!files.is_file(path)) return {};
  const PackageJson manifest = read_package_json(files, directory).value_or({});
  const Project project = locate_node_project(host, directory, manifest);
  const Strings members = workspace_members(files, directory, manifest);
  if (members.empty() && !project.workspace)
    return {path, may_have_node_runtime(host, project) ? Strings{path} : Strings{}};

  ProjectEnvironments found{path};
  Strings directories = members;
  directories.insert(directories.begin(), directory);
  for (const std::string& one : may_have_node_runtime(host, project) ? directories : Strings()) {
    const PackageJson its = read_package_json(files, one).value_or({});
    const Application application =
        read_node_packages(host, locate_node_project(host, one, its), its, platform_of_program(host, ""))
            .application;
    // What is only hoisted to the workspace's root belongs to a member.
    const RuntimeCopy* copy = application.main_copy();
    if (copy != nullptr && (copy->declared_in || !copy->required_by.empty()))
      found.with_runtime.push_back(path_in(one, "package.json"));
  }
  return found;
}

std::optional<std::string> recognise_node_package(const Host& host, const std::string& path) {
  const FileSystem& files = *host.files;
  if (!files.is_folder(path) && !is_in(base_name(path), {kNodeBinding, "package.json"})) return std::nullopt;
  std::string copy = base_name(path) == "node_modules" ? path_in(path, kNodePackage) : path;
  // The binding is five levels below its package.
  for (int level = 0; level < 5 && base_name(copy) != kNodePackage; ++level) copy = parent_of(copy);
  if (base_name(copy) != kNodePackage || !files.is_folder(copy)) return std::nullopt;
  // The files for another platform are judged as the library that they are.
  if (const std::string folder = files.is_folder(path) ? path : parent_of(path);
      base_name(parent_of(parent_of(folder))).starts_with("napi-") &&
      platform_name(base_name(parent_of(folder)), base_name(folder)) != platform_of_program(host, ""))
    return std::nullopt;
  return path_in(files.real_path(node_project_of_copy(files, copy)), "package.json");
}

Strings discover_node_projects(const Host& host, Discovery& found) {
  Strings all_modules = found.node_modules;
  all_modules.push_back(path_in(host.cwd, "node_modules"));
  found.watched.push_back(all_modules.back());
  for (const char* pattern :
       {"/usr/local/lib/node_modules", "/usr/lib/node_modules", "%APPDATA%/npm/node_modules"})
    std::ranges::copy(host.matching(pattern), std::back_inserter(all_modules));
  Strings projects;
  for (const std::string& modules : all_modules) {
    // The package may be at the top level, nested in a package that needs it, or in pnpm's store.
    for (const char* above :
         {"", "*/node_modules/", "@*/*/node_modules/", ".pnpm/onnxruntime-node@*/node_modules/"}) {
      for (const std::string& copy : host.files->matching_paths(modules, std::string(above) + kNodePackage))
        add_once(projects, host.files->real_path(node_project_of_copy(*host.files, copy)));
    }
  }
  Strings paths;
  for (const std::string& project : projects) {
    const Strings own = node_projects_in(host, project).with_runtime;
    for (const std::string& path : own.empty() ? Strings{path_in(project, "package.json")} : own)
      add_once(paths, path);
  }
  std::ranges::sort(paths);
  return paths;
}

}  // namespace ortvet
