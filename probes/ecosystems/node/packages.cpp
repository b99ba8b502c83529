#include "probes/ecosystems/node/packages.h"

#include "formats/binary/elf.h"
#include "formats/node/node_lock.h"
#include "probes/ecosystems/native/environment.h"
#include "probes/ecosystems/platforms.h"
#include "probes/machine/system.h"

namespace ortvet {

namespace {

std::string platform_of_native_folder(const std::string& folder) {
  return platform_name(base_name(parent_of(folder)), base_name(folder));
}

std::vector<ReachedPackage> installed_packages(const FileSystem& files, const Project& project,
                                               const PackageJson& manifest) {
  std::map<std::string, std::string> real_paths;
  const auto resolve = [&](std::string from, const std::string& name) {
    // Most packages are asked for many times, from different directories below the same node_modules.
    for (;; from = parent_of(from)) {
      const auto [known, is_new] = real_paths.try_emplace(path_in(from, "node_modules/" + name));
      if (is_new && files.is_folder(known->first)) known->second = files.real_path(known->first);
      if (!known->second.empty() || parent_of(from) == from) return known->second;
    }
  };
  const auto graph = [&](const std::string& directory) {
    const bool is_project = directory == project.directory;
    GraphPackage found{is_project ? manifest
                                  : read_package_json(files, directory).value_or({base_name(directory)})};
    for (const NodeDependency& one : found.package.dependencies)
      found.targets.push_back(is_project || !one.is_for_development() ? resolve(directory, one.name) : "");
    return found;
  };
  return reachable_packages(graph, project.directory);
}

Result<std::vector<ReachedPackage>> locked_packages(const FileSystem& files, const Project& project,
                                                    const PackageJson& manifest) {
  if (!project.lock_file || project.manager == ProjectManager::bun) return std::vector<ReachedPackage>();
  const auto bytes = files.read(path_in(project.root(), *project.lock_file), kMaxNodeLock + 1);
  ORTVET_TRY(bytes);
  if (bytes->size() > kMaxNodeLock) return fail("it is larger than {} MiB", kMaxNodeLock / kMiB);
  const std::string member = join(split(project.directory.substr(project.root().size()), "/\\"), "/");
  return parse_node_lock(*project.lock_file, *bytes, manifest, member);
}

void read_native_files(const Host& host, const std::string& platform, RuntimeCopy& copy) {
  const FileSystem& files = *host.files;
  const std::string root = copy.path.value_or("");
  for (const std::string& folder : files.matching_paths(root, "bin/napi-*/*/*")) {
    if (!files.list(folder).empty()) add_once(copy.platforms, platform_of_native_folder(folder));
  }
  const auto folder = node_native_folder(files, root, platform);
  if (!folder) return;
  for (const std::string& path : files.matching_paths(*folder, "*onnxruntime_providers_*"))
    copy.provider_libraries.push_back(base_name(path));
  const std::string binding = path_in(*folder, kNodeBinding);
  Strings libraries = read_elf(files.read_at(binding)).value_or({}).needed;
  std::erase_if(libraries, [](const std::string& name) { return !name.starts_with("libonnxruntime."); });
  if (!kLinux && runtime_libraries_in(files, *folder).empty())
    libraries.push_back(own_library_name(host, "libonnxruntime.so"));
  libraries.insert(libraries.begin(), kNodeBinding);
  for (const std::string& name : libraries) {
    if (const auto damage = damage_of_library(files, path_in(*folder, name)))
      copy.damaged_files.push_back(*damage);
  }
}

/// npm's rule for a list such as ["linux"] or ["!win32"].
bool is_allowed_by(const Strings& list, const std::function<bool(const std::string&)>& is_own) {
  const auto is_refusal = [](const std::string& word) { return word.starts_with('!'); };
  const auto refuses = [&](const std::string& word) { return is_refusal(word) && is_own(word.substr(1)); };
  return std::ranges::none_of(list, refuses) &&
         (std::ranges::all_of(list, is_refusal) || std::ranges::any_of(list, is_own));
}

/// A package such as sharp has one optional dependency for each platform, and a manager installs only the one
/// for the machine that it runs on. Only the packages that come with the runtime are looked at.
Strings foreign_packages_in(const std::vector<ReachedPackage>& all, const Application& application,
                            const std::string& libc) {
  const std::string system = text_after(application.platform, "", " ");
  const std::string architecture = architecture_in(application.platform);
  const auto fits = [&](const PackageJson& one) {
    const auto is_system = [&](const std::string& word) {
      return platform_name(word, architecture) == application.platform;
    };
    const auto is_cpu = [&](const std::string& word) {
      return platform_name(system, word) == application.platform;
    };
    return is_allowed_by(one.os, is_system) && is_allowed_by(one.cpu, is_cpu) &&
           (libc.empty() || is_allowed_by(one.libc, [&](const std::string& word) { return word == libc; }));
  };
  const auto comes_with_runtime = [&](std::size_t position) {
    const RuntimeCopy route = describe_reached(all, position);
    return !route.is_for_development && std::ranges::any_of(application.copies, [&](const RuntimeCopy& copy) {
      return std::ranges::find_first_of(copy.required_by, route.required_by) != copy.required_by.end();
    });
  };
  Strings foreign;
  for (std::size_t i = 1; i < all.size(); ++i) {
    if (fits(all[i].package)) continue;
    const std::size_t parent = all[i].dependents.front();
    const auto is_alternative = [&](const ReachedPackage& one) {
      return !one.package.os.empty() && fits(one.package) && std::ranges::count(one.dependents, parent) > 0;
    };
    // One optional dependency alone, such as fsevents, is an extra and not a choice.
    if (std::ranges::count(all[parent].package.dependencies, "optionalDependencies",
                           &NodeDependency::section) > 1 &&
        std::ranges::none_of(all, is_alternative) && comes_with_runtime(i))
      foreign.push_back(all[i].package.name);
  }
  return foreign;
}

/// Plug'n'Play keeps packages in zip files, but unpacks those with native code.
std::vector<RuntimeCopy> unplugged_copies(const FileSystem& files, const Project& project,
                                          std::vector<RuntimeCopy> listed) {
  for (RuntimeCopy& copy : listed) {
    const Strings found = files.matching_paths(
        project.root(),
        fmt::format(".yarn/unplugged/{0}-npm-{1}-*/node_modules/{0}", kNodePackage, copy.version));
    if (!found.empty()) copy.path = found.front();
  }
  std::erase_if(listed, [](const RuntimeCopy& copy) { return !copy.path; });
  return listed;
}

}  // namespace

std::optional<std::string> resolve_node_package(const FileSystem& files, std::string from,
                                                const std::string& name, Strings* tried) {
  for (;; from = parent_of(from)) {
    const std::string path = path_in(from, "node_modules/" + name);
    if (tried != nullptr) tried->push_back(path);
    if (files.is_folder(path)) return files.real_path(path);
    if (parent_of(from) == from) return std::nullopt;
  }
}

std::optional<std::string> node_native_folder(const FileSystem& files, const std::string& copy,
                                              const std::string& platform) {
  for (const std::string& folder : files.matching_paths(copy, "bin/napi-*/*/*")) {
    if (platform_of_native_folder(folder) == platform && !files.list(folder).empty()) return folder;
  }
  return std::nullopt;
}

std::optional<std::string> pnp_loader(const FileSystem& files, const Project& project) {
  const std::string path = path_in(project.root(), ".pnp.cjs");
  return project.manager == ProjectManager::yarn && files.is_file(path) ? std::optional(path) : std::nullopt;
}

NodePackages read_node_packages(const Host& host, const Project& project, const PackageJson& manifest,
                                const std::string& platform) {
  const FileSystem& files = *host.files;
  NodePackages found{{.packaging = Packaging::project, .platform = platform}};
  Application& application = found.application;
  auto lock = locked_packages(files, project, manifest);
  if (!lock) found.unreadable = fmt::format("{}: {}", project.lock_file.value_or(""), lock.error().message);
  const std::vector<ReachedPackage> locked = std::move(lock).value_or({});
  application.listed = runtime_copies_in(locked);
  for (RuntimeCopy& copy : application.listed) copy.path.reset();
  const NodeDependency* declared = find_by(manifest.dependencies, &NodeDependency::name, kNodePackage);
  if (declared != nullptr && std::ranges::none_of(application.listed, [](const RuntimeCopy& one) {
        return one.declared_in.has_value();
      })) {
    const std::string version =
        Version::parse(declared->range) && std::ranges::count(declared->range, '.') == 2 ? declared->range
                                                                                         : "";
    application.listed.insert(
        application.listed.begin(),
        {kNodePackage, version, {}, declared->section, {}, declared->is_for_development()});
  }

  const bool is_pnp = pnp_loader(files, project).has_value();
  const std::vector<ReachedPackage> installed =
      is_pnp ? locked : installed_packages(files, project, manifest);
  application.copies =
      is_pnp ? unplugged_copies(files, project, application.listed) : runtime_copies_in(installed);
  // A program can also import a package that its manifest does not name.
  if (const std::string own = path_in(project.directory, "node_modules/") + kNodePackage;
      application.copies.empty() && files.is_folder(own))
    application.copies = {
        {kNodePackage, read_package_json(files, own).value_or({}).version, files.real_path(own)}};
  for (RuntimeCopy& copy : application.copies) read_native_files(host, platform, copy);
  if (!is_pnp)
    application.foreign_packages =
        foreign_packages_in(installed, application, kLinux ? probe_libc(host).name : "");

  for (std::size_t k = 0; !installed.empty() && k < installed.front().targets.size(); ++k) {
    const NodeDependency& direct = installed.front().package.dependencies[k];
    if (installed.front().targets[k].empty() && direct.section == "dependencies")
      application.unread_dependencies.push_back(direct.name);
  }
  const auto is_web = [](const ReachedPackage& one) { return one.package.name == "onnxruntime-web"; };
  found.has_web_runtime = std::ranges::any_of(installed, is_web) || std::ranges::any_of(locked, is_web);
  return found;
}

}  // namespace ortvet
