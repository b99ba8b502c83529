#include "probes/image/runtime_files.h"

#include "formats/binary/version_text.h"
#include "formats/python/metadata.h"
#include "formats/python/requirement.h"
#include "platform/rooted_file_system.h"
#include "probes/ecosystems/native/environment.h"
#include "probes/ecosystems/python/runtime.h"
#include "probes/runtime/attempts.h"
#include "probes/runtime/cuda.h"

namespace ortvet {
namespace {

/// The image's files, with the unpacked files of one archive at their place in that archive.
class FilesWithArchive : public FileSystem {
 public:
  FilesWithArchive(std::shared_ptr<const FileSystem> image, std::string place, const std::string& unpacked)
      : image_(std::move(image)), place_(std::move(place)), unpacked_(unpacked) {}

  Result<FileInfo> stat(const std::string& path) const override { return files_of(path).stat(inside(path)); }
  Result<std::string> read(const std::string& path, std::size_t limit) const override {
    return files_of(path).read(inside(path), limit);
  }
  Reader read_at(const std::string& path) const override { return files_of(path).read_at(inside(path)); }
  Strings list(const std::string& path) const override { return files_of(path).list(inside(path)); }
  std::string real_path(const std::string& path) const override {
    return is_within(path, place_) ? absolute_path(path, "/") : image_->real_path(path);
  }
  bool is_executable(const std::string& path) const override {
    return files_of(path).is_executable(inside(path));
  }

 private:
  const FileSystem& files_of(const std::string& path) const {
    return is_within(path, place_) ? unpacked_ : *image_;
  }
  std::string inside(const std::string& path) const {
    return is_within(path, place_) ? "/" + path.substr(place_.size()) : path;
  }

  std::shared_ptr<const FileSystem> image_;
  std::string place_;
  RootedFileSystem unpacked_;
};

void prepend_library_path(const Strings& folders, Variables& variables) {
  Strings all = folders;
  if (const std::string own = variable(variables, "LD_LIBRARY_PATH"); !own.empty()) all.push_back(own);
  variables["LD_LIBRARY_PATH"] = join(all, ":");
}

/// A container gets the driver's libraries from its host.
Linkage linkage_without_driver(const LinkageScope& scope, const std::string& library) {
  Linkage linkage = probe_linkage(scope, library);
  std::erase_if(linkage.missing,
                [&](const MissingLibrary& one) { return scope.knowledge.accelerators.is_driver(one.name); });
  if (linkage.missing.empty() && linkage.too_old.empty()) linkage.nearby.clear();
  return linkage;
}

void add_python_runtime(const FileSystem& files, Environment& environment) {
  for (Package& package : environment.packages) {
    const std::string info =
        fmt::format("{}-{}.dist-info/WHEEL", replace_all(package.name, "-", "_"), package.version);
    if (package.wheel_tags.empty())
      package.wheel_tags = header_values(files.read_or_empty(path_in(package.location, info)), "Tag");
    std::erase_if(package.wheel_tags, [](const std::string& tag) { return tag.ends_with("-none-any"); });
  }
  // A RUN line changes the environment of the image, whatever manager made it.
  environment.project.reset();
  Strings folders = environment.python.value().search_path;
  folders.push_back(environment.context.cwd);
  for (const std::string& folder : folders) {
    const Strings bindings = bindings_in(files, path_in(folder, "onnxruntime"));
    if (bindings.empty()) continue;
    const auto owners = environment.runtime_packages();
    environment.runtime = {.import = {.origin = path_in(folder, "onnxruntime/__init__.py")},
                           .version = owners.empty()
                                          ? version_in_elf(files.read_at(bindings.front()), "1.").value_or("")
                                          : owners.front()->version,
                           .binary = bindings.front()};
    return;
  }
}

void add_provider_files(LinkageScope scope, const Environment& environment, Runtime& runtime) {
  const FileSystem& files = *scope.host.files;
  Runtime shipped{.binary = runtime.binary};
  // The providers are beside the library, which in Debian's package is not beside the Python module.
  for (const auto& [name, path] : runtime.linkage.value().resolved) {
    scope.process.loaded.push_back(path);
    if (name.starts_with("libonnxruntime.so")) shipped.binary = path;
  }
  const std::string folder = parent_of(shipped.binary);
  scope.process.loaded.push_back(path_in(folder, "libonnxruntime_providers_shared.so"));
  for (const Provider& provider : scope.knowledge.providers.provider) {
    if (!provider.library.empty() && files.is_file(path_in(folder, provider.library)))
      shipped.providers.push_back(provider.name);
  }
  if (environment.context.preload_dlls && version_or_zero(runtime.version) >= version_or_zero("1.21")) {
    for (const std::string& site : scope.package_folders)
      prepend_library_path(files.matching_paths(site, "nvidia/*/lib"), scope.process.variables);
  }
  for (const Attempt& attempt : default_attempts(scope, shipped, environment.python.has_value())) {
    if (attempt.library.empty()) continue;
    ProviderFiles& found = runtime.provider_files.emplace_back(
        ProviderFiles{attempt.provider.name, linkage_without_driver(scope, attempt.library)});
    if (!attempt.plugin.empty()) found.plugin = attempt.plugin;
    if (attempt.provider.vendor != "nvidia") continue;
    found.cuda_build = read_cuda_build(files, attempt.library, scope.knowledge.accelerators);
    found.torch_may_supply = torch_may_supply(scope, found.linkage);
    for (const std::string& listed : split(variable(scope.process.variables, "LD_LIBRARY_PATH"), ":")) {
      if (passes_through(listed, "stubs") && files.is_file(path_in(listed, "libcuda.so.1")))
        found.driver_stub = path_in(listed, "libcuda.so.1");
    }
  }
}

}  // namespace

std::string executable_of(const Environment& environment) {
  if (environment.kind == EnvironmentKind::python) return environment.path;
  if (!environment.application || environment.application->packaging == Packaging::dotnet) return {};
  if (environment.kind == EnvironmentKind::program) return environment.path;
  return environment.application->launcher.value_or(Launcher{}).path.value_or("");
}

void add_runtime_files(const Host& host, const Target& target, const Knowledge& knowledge,
                       const std::string& scratch_folder, Environment& environment) {
  if (environment.python) add_python_runtime(*host.files, environment);
  if (!environment.runtime) return;
  Runtime& runtime = *environment.runtime;
  Host inside = host;
  LinkageScope scope = library_scope(inside, target, knowledge);
  scope.runtime_version = runtime.version;
  scope.process.executable = executable_of(environment);
  if (const auto& python = environment.python) {
    scope.package_folders = python->search_path;
    scope.prefix = python->prefix;
  }

  std::optional<UnpackedFolder> unpacked;
  if (environment.application && !runtime.linkage) {
    // The image's own variables and user mean nothing on this machine.
    Host unpacking = host;
    unpacking.variables = {{"TMPDIR", scratch_folder}};
    const auto opened = ecosystem_probe_of(target.kind)
                            .open(unpacking, {target.kind, target.path, true}, environment, knowledge);
    if (!opened) {
      environment.failure = Failure{.kind = "start", .message = opened.error().message};
      return;
    }
    unpacked = opened->unpacked;
    if (unpacked)
      inside.files =
          std::make_shared<FilesWithArchive>(host.files, opened->place_in_archive, unpacked->path());
    scope.package_folders = opened->package_folders;
    opened->hide_unpacked_folder(scope.package_folders);
    prepend_library_path(scope.package_folders, scope.process.variables);
  }
  runtime.linkage = linkage_without_driver(scope, runtime.linkage ? runtime.linkage->path : runtime.binary);
  if (!runtime.linkage->problem && runtime.linkage->architecture == scope.process.architecture)
    add_provider_files(scope, environment, runtime);
}

}  // namespace ortvet
