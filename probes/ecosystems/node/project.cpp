#include "probes/ecosystems/node/project.h"

namespace ortvet {

namespace {

constexpr int kMaxWorkspaceDepth = 6;

struct NodeManagerSigns {
  ProjectManager::Known manager;
  Strings locks;
  /// The files that only this manager's install leaves.
  Strings leaves;
};

const std::vector<NodeManagerSigns>& node_managers() {
  static const std::vector<NodeManagerSigns> kSigns{
      {ProjectManager::pnpm, {"pnpm-lock.yaml"}, {"node_modules/.modules.yaml"}},
      {ProjectManager::yarn,
       {"yarn.lock"},
       {"node_modules/.yarn-integrity", "node_modules/.yarn-state.yml", ".pnp.cjs"}},
      {ProjectManager::npm,
       {"npm-shrinkwrap.json", "package-lock.json"},
       {"node_modules/.package-lock.json"}},
      {ProjectManager::bun, {"bun.lock", "bun.lockb"}, {}}};
  return kSigns;
}

std::optional<std::string> first_file_in(const FileSystem& files, const std::string& directory,
                                         const Strings& names) {
  const auto found = std::ranges::find_if(
      names, [&](const std::string& name) { return files.is_file(path_in(directory, name)); });
  return found != names.end() ? std::optional(*found) : std::nullopt;
}

std::optional<std::string> workspace_of(const FileSystem& files, const std::string& directory) {
  std::string above = directory;
  for (int level = 0; level < kMaxWorkspaceDepth && parent_of(above) != above; ++level) {
    above = parent_of(above);
    if (is_in(directory, workspace_members(files, above, read_package_json(files, above).value_or({}))))
      return above;
  }
  return std::nullopt;
}

/// A repository may have the locks of several managers. The one that made the install is in use.
void choose_node_manager(const FileSystem& files, const std::string& pinned, Project& project) {
  std::tuple<bool, bool, bool> best;
  project.manager = ProjectManager::npm;
  for (const NodeManagerSigns& signs : node_managers()) {
    const auto lock = first_file_in(files, project.root(), signs.locks);
    const std::tuple rank(pinned.starts_with(ProjectManager(signs.manager).text + "@"),
                          first_file_in(files, project.root(), signs.leaves).has_value(), lock.has_value());
    if (rank <= best) continue;
    best = rank;
    project.manager = signs.manager;
    project.lock_file = lock;
  }
}

std::optional<int> node_manager_version(const FileSystem& files, const Project& project,
                                        const std::string& pinned) {
  const auto text_of = [&](const char* name) { return files.read_or_empty(path_in(project.root(), name)); };
  std::string major = text_after(pinned, "@", ".");
  if (major.empty() && project.manager == ProjectManager::pnpm)
    major = text_after(line_with(text_of("node_modules/.modules.yaml"), "packageManager"), "pnpm@", ".");
  // All that matters of yarn is whether it is the first major version.
  if (major.empty() && project.manager == ProjectManager::yarn)
    major = contains(files.read(path_in(project.root(), "yarn.lock"), kKiB).value_or(""), "__metadata") ? "2"
                                                                                                        : "1";
  const auto number = parse_int(major);
  return number ? std::optional(static_cast<int>(*number)) : std::nullopt;
}

/// The newest Node.js of a version manager whose version starts like this.
std::optional<std::string> managed_node(const Host& host, const std::string& version) {
  const std::string home = home_folder(host.variables);
  const std::string nvm = variable(host.variables, "NVM_DIR");
  std::optional<std::string> best;
  Version newest;
  for (const std::string& folder :
       {path_in(nvm.empty() ? home + "/.nvm" : nvm, "versions/node"),
        home + "/.local/share/fnm/node-versions", home + "/.volta/tools/image/node",
        home + "/.local/share/mise/installs/node", home + "/.asdf/installs/nodejs"}) {
    for (const std::string& name : is_absolute(folder) ? host.files->list(folder) : Strings()) {
      const std::string own(trim(name, "v"));
      const auto program =
          first_file_in(*host.files, path_in(folder, name), {"bin/node", "installation/bin/node"});
      if (!program || !(version.empty() || (own + ".").starts_with(version + ".")) ||
          version_or_zero(own) <= newest)
        continue;
      newest = version_or_zero(own);
      best = path_in(path_in(folder, name), *program);
    }
  }
  return best;
}

}  // namespace

Result<PackageJson> read_package_json(const FileSystem& files, const std::string& directory) {
  const auto bytes = files.read(path_in(directory, "package.json"), kMaxPackageJson + 1);
  ORTVET_TRY(bytes);
  if (bytes->size() > kMaxPackageJson) return fail("it is larger than {} MiB", kMaxPackageJson / kMiB);
  return parse_package_json(*bytes);
}

Strings workspace_members(const FileSystem& files, const std::string& root, const PackageJson& manifest) {
  Strings patterns = manifest.workspaces;
  if (const std::string pnpm = files.read_or_empty(path_in(root, "pnpm-workspace.yaml")); !pnpm.empty())
    patterns = parse_yaml_document(pnpm).value_or({})["packages"].texts();
  Strings members;
  for (const std::string& pattern : patterns) {
    const std::string plain = pattern.starts_with("./") ? pattern.substr(2) : pattern;
    // `**` is followed for two levels.
    for (const char* levels : {"*", "*/*"}) {
      for (const std::string& path :
           files.matching_paths(root, replace_all(plain, "**", levels) + "/package.json")) {
        if (parent_of(path) != root &&
            !passes_through(path.substr(std::min(root.size(), path.size())), "node_modules"))
          members.push_back(parent_of(path));
      }
    }
  }
  remove_repeats(members);
  return members;
}

Project locate_node_project(const Host& host, const std::string& directory, const PackageJson& manifest) {
  const FileSystem& files = *host.files;
  Project project{.directory = directory, .manifest_file = "package.json"};
  project.workspace = workspace_of(files, directory);
  const std::string pinned = project.workspace
                                 ? read_package_json(files, *project.workspace).value_or({}).package_manager
                                 : manifest.package_manager;
  choose_node_manager(files, pinned, project);
  project.manager_version = node_manager_version(files, project, pinned);
  project.program = files.find_on_path(project.manager.text, host.variables);
  const std::string settings = "\n" + files.read_or_empty(path_in(project.root(), "pnpm-workspace.yaml"));
  project.has_workspace_settings =
      std::ranges::any_of(std::array{"\noverrides:", "\nonlyBuiltDependencies:", "\nallowBuilds:"},
                          [&](const char* key) { return contains(settings, key); });
  return project;
}

std::optional<std::string> find_node(const Host& host, const Project& project, const PackageJson& manifest) {
  Strings pins{manifest.volta_node};
  for (const std::string& directory : {project.directory, project.root()}) {
    if (std::string own = path_in(directory, "node_modules/.bin/node");
        !kWindows && host.files->is_executable(own))
      return own;
    for (const char* name : {".nvmrc", ".node-version"})
      pins.emplace_back(trim(host.read(path_in(directory, name)), "v"));
  }
  for (const std::string& pin : pins) {
    if (auto node = pin.empty() ? std::nullopt : managed_node(host, pin)) return node;
  }
  if (auto node = host.files->find_on_path("node", host.variables)) return node;
  return managed_node(host, "");
}

}  // namespace ortvet
