#include "probes/ecosystems/program/environment.h"

#include "archives/pyinstaller.h"
#include "formats/binary/elf.h"
#include "probes/changes/watched_files.h"
#include "probes/ecosystems/file_kinds.h"
#include "probes/ecosystems/native/environment.h"
#include "probes/ecosystems/program/bundle.h"
#include "probes/ecosystems/program/dotnet.h"
#include "probes/ecosystems/program/executable.h"
#include "probes/loader/pe_loader.h"

namespace ortvet {

namespace {

bool is_pyinstaller_program(const FileSystem& files, const std::string& path) {
  return files.is_file(path) && is_bundle(ArchiveSource::of_file(files, path));
}

/// PyInstaller names a bundle's directory after its program, and people rename the directory.
std::optional<std::string> bundle_in(const FileSystem& files, const std::string& folder) {
  if (!files.is_folder(path_in(folder, "_internal")) && !files.is_file(path_in(folder, "base_library.zip")))
    return std::nullopt;
  for (const std::string& name : files.list(folder)) {
    if (is_pyinstaller_program(files, path_in(folder, name))) return path_in(folder, name);
  }
  return std::nullopt;
}

LinkageScope program_scope(const Host& host, const Target& target, const Knowledge& knowledge) {
  LinkageScope scope = library_scope(host, target, knowledge);
  scope.process.executable = host.files->real_path(target.path);
  return scope;
}

/// Returns the library that the program gets through the C API, if it gets one.
std::optional<std::string> describe_program(const LinkageScope& scope, Environment& environment) {
  const FileSystem& files = *scope.host.files;
  if (const auto readable = files.read(environment.path, 1); !readable) {
    environment.application.emplace().packaging = Packaging::executable;
    environment.failure = Failure{.kind = "start", .message = readable.error().message};
    return std::nullopt;
  }
  if (const auto deps_json = deps_json_of(files, scope.process.executable))
    return describe_dotnet(scope.host, *deps_json, environment);
  if (!is_pyinstaller_program(files, environment.path)) return describe_executable(scope, environment);
  describe_bundle(scope, environment);
  return std::nullopt;
}

}  // namespace

std::optional<std::string> recognise_program(const Host& host, const std::string& path) {
  const FileSystem& files = *host.files;
  const auto deps_json = deps_json_of(files, path);
  if (files.is_folder(path)) return deps_json ? deps_json : bundle_in(files, path);
  const Elf elf = read_elf(files.read_at(path)).value_or({});
  const bool is_executable =
      (!elf.interpreter.empty() && elf.soname.empty()) || lower(path).ends_with(".exe");
  return deps_json || is_executable ? std::optional(path) : std::nullopt;
}

std::string program_path(const Host& host, const std::string& given) {
  std::string path = absolute_path(given, host.cwd);
  if (base_name(given) == given && !host.has(path))
    path = host.files->find_on_path(given, host.variables).value_or(path);
  return recognise_program(host, path).value_or(path);
}

Result<std::string> resolve_program(const Host& host, const std::string& given) {
  const FileSystem& files = *host.files;
  const std::string path = program_path(host, given);
  if (files.is_absent(path))
    return fail("{} does not exist{}", given, base_name(given) != given ? "" : " here or on PATH");
  if (files.is_folder(path))
    return fail("{} is a directory; give the program in it, or give a project's directory with --project",
                given);
  const auto start = files.read(path, 4);
  ORTVET_TRY(start);
  if (deps_json_of(files, files.real_path(path)) || is_pyinstaller_program(files, path)) return path;
  if (const auto advice = advice_for_program(files, path)) return fail("{} {}", given, *advice);
  ORTVET_TRY(check_uses_runtime(host, path));
  return path;
}

Environment read_program(const Host& host, const Target& target, const Knowledge& knowledge) {
  const LinkageScope scope = program_scope(host, target, knowledge);
  Environment environment = environment_in_context(host, target, knowledge);
  if (const auto library = describe_program(scope, environment))
    environment.runtime = read_library_files(scope, *library);
  if (!environment.failure) environment.failure = failure_of_files_only();
  return environment;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): other ecosystems change their copy.
Environment run_program_runtime(const ScanContext& scan, Target target) {
  const Host& host = scan.host;
  const LinkageScope scope = program_scope(host, target, scan.knowledge);
  Environment environment = environment_in_context(host, target, scan.knowledge);
  if (const auto library = describe_program(scope, environment)) {
    environment.runtime = prove_library(open_for_executable(host, target, *library), scope, target);
  } else if (environment.runtime && !environment.failure) {
    prove_bundle(scope, target, environment);
  }
  return environment;
}

Result<OpenRuntime> open_program(const Host& host, const Target& target, const Environment& environment,
                                 const Knowledge& knowledge) {
  if (environment.application.value().packaging == Packaging::pyinstaller)
    return open_bundle(host, target, knowledge);
  return open_for_executable(host, target, environment.runtime.value().binary);
}

Strings program_watched_files(const FileSystem& files, const Environment& environment) {
  Strings paths = loader_watched_files(environment);
  if (!environment.application) return paths;
  const Application& application = *environment.application;
  if (const auto deps_json = deps_json_of(files, environment.path)) paths.push_back(*deps_json);
  if (const auto& links = application.links) {
    for (const std::string& file : linkage_files(links->linkage)) {
      if (file != environment.context.cwd) add_once(paths, file);
    }
    for (const FittingLibrary& library : links->fitting) paths.push_back(parent_of(library.path));
  }
  for (const RuntimeCopy& copy : application.copies) {
    const std::string root = copy.path.value_or("");
    // A program may write its logs into its own directory, so that is watched only while a file is missing.
    if (!copy.damaged_files.empty())
      paths.insert(paths.end(), {root, parent_of(root), parent_of(environment.path)});
    for (const char* pattern : {"capi", "runtimes/*/native"})
      std::ranges::copy(files.matching_paths(root, pattern), std::back_inserter(paths));
  }
  if (environment.runtime) paths.push_back(environment.runtime->binary);
  return paths;
}

}  // namespace ortvet
