#include "probes/ecosystems/native/environment.h"

#include <set>

#include "formats/binary/elf.h"
#include "platform/trust.h"
#include "probes/changes/watched_files.h"
#include "probes/ecosystems/file_kinds.h"
#include "probes/ecosystems/platforms.h"
#include "probes/loader/pe_loader.h"
#include "probes/runtime/proofs.h"

namespace ortvet {
namespace {

Result<std::optional<User>> check_library_trust(const LinkageScope& scope, const std::string& path) {
  TrustCheck trust;
  ORTVET_TRY(add_library_trust(scope, path, trust));
  return trust.run_as();
}

/// The facts that are the same whether or not the library is loaded.
Environment describe_library(const LinkageScope& scope, const Target& target) {
  const Host& host = scope.host;
  Environment environment = environment_in_context(host, target, scope.knowledge);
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

Result<> add_library_trust(const LinkageScope& scope, const std::string& path, TrustCheck& trust) {
  Strings libraries = scope.host.files->matching_paths(
      parent_of(path), own_library_name(scope.host, "libonnxruntime_providers_*.so"));
  libraries.push_back(path);
  for (const std::string& library : libraries) {
    const Linkage linkage = probe_linkage(scope, library);
    ORTVET_TRY(trust.add(library));
    for (const std::string& folder : linkage.searched) ORTVET_TRY(trust.add(folder));
    for (const auto& [name, file] : linkage.resolved) ORTVET_TRY(trust.add(file));
  }
  return trust.add(parent_of(path));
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

OpenRuntime open_native(const Host& host, const Target& target, const std::string& library) {
  return {{host, RuntimeChild::Kind::native, library, command_for(host, target)}};
}

Runtime read_library_files(const LinkageScope& scope, const std::string& library) {
  const Linkage linkage = probe_linkage(scope, library);
  return {.import = {.origin = library},
          .version = version_from_files(*scope.host.files, library),
          .binary = library,
          .linkage = linkage,
          .vc_runtime = vc_runtime_of(*scope.host.files, linkage)};
}

Runtime prove_library(const OpenRuntime& opened, LinkageScope scope, const Target& target) {
  const RuntimeChild& child = opened.child;
  const ChildResults results = child.run({"import", "limits", "session", "output"});
  Runtime runtime = results.runtime;
  runtime.import = {.origin = child.path(), .failure = results.failure("import")};
  runtime.binary = child.path();
  runtime.vc_runtime =
      vc_runtime_of(*scope.host.files, runtime.linkage.emplace(probe_linkage(scope, child.path())));
  if (!runtime.import.failure) {
    runtime.proofs.push_back(cpu_proof(child, results));
    runtime.telemetry = has_telemetry(*scope.host.files, child.path());
    scope.runtime_version = runtime.version;
    if (!runtime.proofs.front().failed_stage) prove_providers(child, scope, target, runtime);
  }
  opened.hide_unpacked_folder(runtime);
  return runtime;
}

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
  if (host.has(target.path)) environment.runtime = read_library_files(scope, target.path);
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
  if (!failure) environment.runtime = prove_library(open_native(host, target, target.path), scope, target);
  return environment;
}

Result<OpenRuntime> open_library(const Host& host, const Target& target, const Environment& environment,
                                 const Knowledge& /*knowledge*/) {
  return open_native(host, target, environment.path);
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
  Strings paths = files.matching_paths(folder, kWindows            ? "onnxruntime.dll"
                                               : !files.is_linux() ? "libonnxruntime.*dylib"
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
  if (host.files->is_folder(path))
    return fail("{} is a folder with no {} in it{}", given, core,
                host.has(path_in(path, "package.json")) || host.has(path_in(path, "pom.xml"))
                    ? "; give a project with --project"
                    : "");
  if (const auto advice = advice_for_library(*host.files, path)) return fail("{} {}", given, *advice);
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
