#include "probes/ecosystems/native/environment.h"

#include <set>

#include "formats/binary/elf.h"
#include "platform/trust.h"
#include "probes/changes/watched_files.h"
#include "probes/loader/pe_loader.h"
#include "probes/machine/devices.h"
#include "probes/runtime/proofs.h"

namespace ortvet {
namespace {

std::string own_library_name(const Host& host, const std::string& name) {
  return library_name_on(lower(host.kernel().name), name);
}

/// Checks the files that the loader would load, and the directories where another user could put a file that
/// loads first.
Result<std::optional<User>> check_library_trust(const LinkageScope& scope, const std::string& path) {
  Strings libraries = scope.host.files->matching_paths(
      parent_of(path), own_library_name(scope.host, "libonnxruntime_providers_*.so"));
  libraries.push_back(path);
  TrustCheck trust;
  for (const std::string& library : libraries) {
    const Linkage linkage = probe_linkage(scope, library);
    ORTVET_TRY(trust.add(library));
    for (const std::string& folder : linkage.searched) ORTVET_TRY(trust.add(folder));
    for (const auto& [name, file] : linkage.resolved) ORTVET_TRY(trust.add(file));
  }
  ORTVET_TRY(trust.add(parent_of(path)));
  return trust.run_as();
}

Runtime load_library(const RuntimeChild& child, LinkageScope scope, const Target& target) {
  const ChildResults results = child.run({"import", "limits", "session", "output"});
  Runtime runtime = results.runtime;
  runtime.import = {.origin = target.path, .failure = results.failure("import")};
  runtime.binary = target.path;
  runtime.vc_runtime =
      vc_runtime_of(*scope.host.files, runtime.linkage.emplace(probe_linkage(scope, target.path)));
  if (runtime.import.failure) return runtime;

  runtime.proofs.push_back(cpu_proof(child, results));
  runtime.telemetry = has_telemetry(*scope.host.files, target.path);
  if (runtime.proofs.front().failed_stage) return runtime;
  scope.runtime_version = runtime.version;
  prove_providers(child, scope, target, runtime);
  return runtime;
}

LinkageScope library_scope(const Host& host, const Target& target, const Knowledge& knowledge) {
  const Command context = command_for(host, target);
  const std::string folder = parent_of(target.path);
  return {host,
          knowledge,
          {.architecture = host.architecture, .cwd = context.cwd, .variables = context.variables},
          "",
          passes_through(folder, "onnxruntime/capi") ? Strings{parent_of(parent_of(folder))} : Strings{},
          base_name(folder) == "lib" ? parent_of(folder) : ""};
}

/// The facts that are the same whether or not the library is loaded.
Environment describe_library(const LinkageScope& scope, const Target& target) {
  const Host& host = scope.host;
  Environment environment = environment_for(target);
  environment.context = recorded_context(command_for(host, target), target);
  environment.denied_devices = denied_devices(host, scope.knowledge.accelerators, target.user);

  const auto loader = Loader::of_this_system(host, scope.process);
  const std::string soname = loader->describe(target.path).value_or(LibraryFile{base_name(target.path)}).name;
  const auto picked = loader->find(soname);
  const bool picks_this = picked && host.files->real_path(*picked) == host.files->real_path(target.path);
  const auto is_its_folder = [&](const std::string& other) {
    return other != environment.context.cwd && same_path(other, parent_of(target.path));
  };
  environment.library = {soname, picks_this ? target.path : picked,
                         std::ranges::any_of(loader->folders(), is_its_folder)};
  return environment;
}

}  // namespace

std::string version_from_files(const FileSystem& files, const std::string& path) {
  Strings names = read_elf(files.read_at(path)).value_or({}).versions_defined;
  std::erase_if(names, [](const std::string& name) { return !name.starts_with("VERS_"); });
  names.push_back(base_name(files.real_path(path)));
  for (const std::string& name : names) {
    const std::string from_digit = name.substr(std::min(name.find_first_of("0123456789"), name.size()));
    std::string version(trim(from_digit.substr(0, from_digit.find_first_not_of("0123456789.")), "."));
    if (std::ranges::count(version, '.') == 2 && Version::parse(version)) return version;
  }
  return "";
}

Environment read_library(const Host& host, const Target& target, const Knowledge& knowledge) {
  const LinkageScope scope = library_scope(host, target, knowledge);
  Environment environment = describe_library(scope, target);
  environment.failure = failure_without_running(*host.files, target);
  if (!host.has(target.path)) return environment;
  const Linkage linkage = probe_linkage(scope, target.path);
  environment.runtime = Runtime{.import = {.origin = target.path},
                                .version = version_from_files(*host.files, target.path),
                                .binary = target.path,
                                .linkage = linkage,
                                .vc_runtime = vc_runtime_of(*host.files, linkage)};
  return environment;
}

Environment run_library(const ScanContext& scan, Target target) {
  const Host& host = scan.host;
  const LinkageScope scope = library_scope(host, target, scan.knowledge);
  std::optional<Failure> failure;
  if (const auto info = host.files->stat(target.path); !info) {
    failure = Failure{.kind = "start", .message = info.error().message};
  } else if (!target.chosen) {
    const auto user = check_library_trust(scope, target.path);
    if (user) target.user = *user;
    if (!user) failure = Failure{.kind = "untrusted", .message = user.error().message};
  }
  Environment environment = describe_library(scope, target);
  environment.failure = failure;
  if (!failure)
    environment.runtime = load_library(
        {host, RuntimeChild::Kind::native, target.path, command_for(host, target)}, scope, target);
  return environment;
}

Strings library_watched_files(const FileSystem& /*files*/, const Environment& environment) {
  Strings paths = loader_watched_files(environment);
  if (environment.runtime) paths.push_back(parent_of(environment.path));
  return paths;
}

InstallFolders library_install_folders(const FileSystem& /*files*/, const Environment& environment) {
  return {parent_of(parent_of(environment.path))};
}

Strings runtime_libraries_in(const FileSystem& files, const std::string& folder) {
  Strings paths = files.matching_paths(folder, kWindows ? "onnxruntime.dll"
                                               : kMacos ? "libonnxruntime.*dylib"
                                                        : "libonnxruntime.so*");
  // conda renames the DLL, so that the copy that ships with Windows is not loaded instead.
  if (kWindows && paths.empty()) paths = files.matching_paths(folder, "onnxruntime_conda.dll");
  std::ranges::stable_sort(
      paths, {}, [](const std::string& path) { return std::pair(path.ends_with(".so"), path.size()); });
  // Duplicates are found by size, because some archives and installers turn the links into copies.
  std::set<std::int64_t> sizes;
  std::erase_if(paths, [&](const std::string& path) {
    return !sizes.insert(files.stat(path).value_or({}).size).second || !files.is_file(path) ||
           path.ends_with(".dbg") || path.ends_with(".debug");
  });
  return paths;
}

std::string library_path(const Host& host, const std::string& given) {
  std::string path = absolute_path(given, host.cwd);
  for (const std::string& folder : host.files->is_folder(path)
                                       ? Strings{path, path + "/lib", path + "/lib64", path + "/bin"}
                                       : Strings{parent_of(path)}) {
    for (const std::string& library : runtime_libraries_in(*host.files, folder)) {
      if (host.files->is_folder(path) || host.files->real_path(library) == host.files->real_path(path))
        return library;
    }
  }
  return path;
}

Result<std::string> resolve_library(const Host& host, const std::string& given) {
  const std::string path = library_path(host, given);
  const std::string core = own_library_name(host, "libonnxruntime.so");
  if (host.files->is_absent(path)) return fail("{} does not exist", given);
  if (host.files->is_folder(path)) return fail("{} is a folder with no {} in it", given, core);
  const auto exports_api = host.files->file_contains(path, "OrtGetApiBase");
  ORTVET_TRY(exports_api);
  if (contains(base_name(path), "onnxruntime_providers_"))
    return fail("{} is a provider; name the {} beside it", given, core);
  // A file with the right name and the wrong content is a finding.
  if (!*exports_api && !contains(base_name(path), "onnxruntime"))
    return fail("{} is not an ONNX Runtime library: it does not export OrtGetApiBase", given);
  return path;
}

}  // namespace ortvet
