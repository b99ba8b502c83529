#include "probes/ecosystems/java/environment.h"

#include "archives/jar.h"
#include "probes/changes/watched_files.h"
#include "probes/ecosystems/java/project.h"
#include "probes/ecosystems/java/virtual_machine.h"
#include "probes/ecosystems/native/environment.h"
#include "probes/ecosystems/platforms.h"
#include "probes/projects/location.h"

namespace ortvet {

namespace {

constexpr const char* kJniLibrary = "libonnxruntime4j_jni.so";
constexpr std::size_t kMaxRuntimeJars = 16;

Strings runtime_jars_in(const FileSystem& files, const std::string& folder) {
  const Strings jars = files.matching_paths(folder, "*onnxruntime*.jar");
  return jars.empty() ? files.matching_paths(folder, "lib/*onnxruntime*.jar") : jars;
}

/// The runtime's files on a class path, in the order in which a class loader searches them.
class JarSearch {
 public:
  JarSearch(const Host& host, std::string platform) : host_(host), platform_(std::move(platform)) {}

  /// `listed` is what a project's files say about the jar.
  void add(const std::string& path, const RuntimeCopy& listed = {}) {
    if (is_in(path, visited_) || visited_.size() == kMaxRuntimeJars) return;
    visited_.push_back(path);
    const auto readable = host_.files->read(path, 1);
    const auto jar =
        readable ? read_jar(ArchiveSource::of_file(*host_.files, path)) : Error{readable.error().message};
    if (!jar && jar.error().code != 0) {
      failure_ =
          Failure{.kind = "start", .message = fmt::format("cannot read {}: {}", path, jar.error().message)};
    } else if (!jar) {
      RuntimeCopy& copy = copies_.emplace_back(listed);
      if (copy.package.empty()) copy.package = base_name(path);
      copy.path = path;
      copy.damaged_files = {host_.files->is_absent(path)
                                ? base_name(path) + " does not exist"
                                : fmt::format("{}: {}", base_name(path), jar.error().message)};
    }
    if (!jar) return;
    for (const JarRuntime& runtime : jar->runtimes) add_runtime(path, runtime, listed);
    for (const std::string& entry : jar->class_path) {
      if (contains(base_name(entry), "onnxruntime")) add(absolute_path(entry, parent_of(path)));
    }
  }

  const std::vector<RuntimeCopy>& copies() const { return copies_; }
  const std::optional<Failure>& failure() const { return failure_; }
  bool has_library() const { return !sources_.empty(); }

  std::uint64_t unpacked_size() const {
    std::uint64_t total = 0;
    for (const Source& source : sources_) {
      for (const std::string& name : source.names)
        total += std::min(source.runtime.libraries.at(source.folder).at(name), kMaxUnpackedBytes + 1);
    }
    return total;
  }

  /// Where the first library comes from.
  std::string place() const {
    return fmt::format("{}!/ai/onnxruntime/native/{}", sources_.front().path, sources_.front().folder);
  }

  Result<OpenRuntime> open(const Target& target) const {
    if (unpacked_size() > kMaxUnpackedBytes)
      return fail("its libraries unpack to more than {} GiB", kMaxUnpackedBytes / kGiB);
    auto folder = UnpackedFolder::make(host_.variables, target.user, unpacked_size());
    if (!folder) return Error{folder.error().message, ENOSPC};
    for (const Source& source : sources_)
      ORTVET_TRY(unpack_jar_libraries(source.runtime, source.folder, source.names, *folder));
    OpenRuntime opened =
        open_native(host_, target, path_in(folder->path(), own_library_name(host_, "libonnxruntime.so")));
    opened.unpacked = *std::move(folder);
    opened.place_in_archive = place();
    return opened;
  }

 private:
  /// The files that one jar gives, because no earlier jar has them.
  struct Source {
    std::string path;
    JarRuntime runtime;
    std::string folder;
    Strings names;
  };

  void add_runtime(const std::string& outer, const JarRuntime& runtime, RuntimeCopy copy) {
    Source source{runtime.inner_name.empty() ? outer : outer + "!/" + runtime.inner_name, runtime};
    copy.path = source.path;
    for (const auto& [folder, sizes] : runtime.libraries) {
      copy.platforms.push_back(platform_name(folder));
      if (copy.platforms.back() != platform_) continue;
      source.folder = folder;
      for (const auto& [name, size] : sizes) {
        if (contains(name, "onnxruntime_providers_")) copy.provider_libraries.push_back(name);
        if (!is_in(name, taken_)) source.names.push_back(name);
        add_once(taken_, name);
      }
      for (const char* needed : {"libonnxruntime.so", kJniLibrary}) {
        if (const std::string name = own_library_name(host_, needed); !is_in(name, taken_))
          copy.damaged_files.push_back(name + " is not in the jar");
      }
    }
    if (runtime.is_relocated && !runtime.has_classes)
      copy.damaged_files.emplace_back(
          "the classes of ai.onnxruntime were relocated, and the native library finds them only there");
    if (!source.names.empty()) sources_.push_back(std::move(source));

    const bool has_cuda =
        is_in(own_library_name(host_, "libonnxruntime_providers_cuda.so"), copy.provider_libraries);
    std::map<std::string, std::string> artifacts = runtime.artifacts;
    if (!copy.package.empty()) artifacts = {{copy.package, copy.version}};
    if (artifacts.empty()) artifacts[has_cuda ? kJavaGpuPackage : kJavaCpuPackage];
    for (const auto& [package, version] : artifacts) {
      RuntimeCopy& added = copies_.emplace_back(copy);
      added.package = package;
      added.version = version;
      if (artifacts.size() > 1 && package == kJavaCpuPackage) added.provider_libraries.clear();
    }
  }

  const Host& host_;
  std::string platform_;
  Strings visited_;
  Strings taken_;
  std::vector<RuntimeCopy> copies_;
  std::vector<Source> sources_;
  std::optional<Failure> failure_;
};

struct JavaFiles {
  Environment environment;
  JarSearch jars;
  /// The library on disk, if the binding would load one in place of the jar's.
  std::optional<std::string> outside_library;

  bool can_be_loaded() const {
    const auto& copies = environment.application.value().copies;
    return !environment.failure && !copies.empty() && copies.front().damaged_files.empty() &&
           (outside_library || jars.has_library());
  }

  Result<OpenRuntime> open(const Host& host, const Target& target) const {
    return outside_library ? open_native(host, target, *outside_library) : jars.open(target);
  }
};

void add_java_project(const Host& host, const std::string& path, JavaFiles& found) {
  JavaProject read = read_java_project(host, path);
  Application& application = found.environment.application.value();
  application.packaging = Packaging::project;
  application.unread_dependencies = read.class_path.unread;
  if (read.undecided) found.environment.failure = Failure{.kind = "unsupported", .message = *read.undecided};
  const auto& copies = read.class_path.copies;
  const auto is_downloaded = [](const RuntimeCopy& copy) { return copy.path.has_value(); };
  read.project.has_environment =
      copies.empty() ? read.class_path.unread.empty() : std::ranges::all_of(copies, is_downloaded);
  for (RuntimeCopy copy : read.undecided ? std::vector<RuntimeCopy>() : copies) {
    if (read.project.has_environment) found.jars.add(copy.path.value_or(""), copy);
    copy.path.reset();
    application.listed.push_back(std::move(copy));
  }
  found.environment.project = std::move(read.project);
}

/// The binding prefers the directory in onnxruntime.native.path, and ends with java.library.path.
void find_outside_library(const LinkageScope& scope, JavaFiles& found) {
  const Host& host = scope.host;
  Application& application = found.environment.application.value();
  std::optional<std::string> folder;
  if (const auto set = java_property(scope.process.variables, "onnxruntime.native.path")) {
    folder = absolute_path(set->value, scope.process.cwd);
  } else if (!found.jars.has_library()) {
    if (const auto jni =
            Loader::of_this_system(host, scope.process)->find(own_library_name(host, kJniLibrary)))
      folder = parent_of(*jni);
  }
  if (!folder || application.copies.empty()) return;
  found.outside_library = path_in(*folder, own_library_name(host, "libonnxruntime.so"));
  RuntimeCopy& copy = application.copies.front();
  add_once(copy.platforms, application.platform);
  for (const char* name : {"libonnxruntime.so", kJniLibrary}) {
    if (const auto damage = damage_of_library(*host.files, path_in(*folder, own_library_name(host, name))))
      found.environment.failure =
          Failure{.kind = "start", .message = fmt::format("in {}, {}", *folder, *damage)};
  }
}

JavaFiles describe_java(const Host& host, const Target& target, const Knowledge& knowledge) {
  const Host theirs = host_for(host, target);
  const Launcher java = find_java(theirs);
  const std::string platform = platform_of_program(host, java.path.value_or(""));
  JavaFiles found{environment_in_context(host, target, knowledge), {host, platform}};
  Environment& environment = found.environment;
  Application& application = environment.application.emplace(Application{Packaging::jar, platform, java});
  if (const auto info = host.files->stat(target.path); !info) {
    environment.failure = Failure{.kind = "start", .message = info.error().message};
  } else if (is_java_build_file(target.path)) {
    add_java_project(theirs, target.path, found);
  } else {
    for (const std::string& jar :
         info->folder ? runtime_jars_in(*host.files, target.path) : Strings{target.path})
      found.jars.add(jar);
  }
  application.copies = found.jars.copies();
  if (!environment.failure) environment.failure = found.jars.failure();
  find_outside_library(library_scope(host, target, knowledge), found);
  if (!application.copies.empty())
    application.unpack_directory = java_temporary_directory(
        host, command_for(host, target), found.outside_library ? 0 : found.jars.unpacked_size());
  return found;
}

Result<std::optional<User>> check_java_trust(const LinkageScope& scope, const JavaFiles& found) {
  TrustCheck trust;
  ORTVET_TRY(trust.add(found.environment.path));
  for (const RuntimeCopy& copy : found.jars.copies())
    ORTVET_TRY(trust.add(outermost_file(copy.path.value_or(""))));
  if (found.outside_library) ORTVET_TRY(add_library_trust(scope, *found.outside_library, trust));
  return trust.run_as();
}

/// A fat jar that has merged both artifacts has only one library. Its providers tell whose that is.
void put_loaded_copy_first(const Runtime& runtime, std::vector<RuntimeCopy>& copies) {
  if (copies.size() > 1 && copies[0].path == copies[1].path &&
      is_in("CUDAExecutionProvider", runtime.providers))
    std::swap(copies[0], copies[1]);
  if (copies.front().version.empty()) copies.front().version = runtime.version;
}

}  // namespace

std::optional<std::string> recognise_java(const Host& host, const std::string& path) {
  const bool is_javas =
      host.files->is_folder(path)
          ? !runtime_jars_in(*host.files, path).empty()
          : lower(path).ends_with(".jar") || lower(path).ends_with(".war") || is_java_build_file(path);
  return is_javas ? std::optional(path) : std::nullopt;
}

Environment read_java(const Host& host, const Target& target, const Knowledge& knowledge) {
  JavaFiles found = describe_java(host, target, knowledge);
  if (found.can_be_loaded()) {
    found.environment.runtime = {
        .version = found.jars.copies().front().version,
        .binary = found.outside_library
                      ? *found.outside_library
                      : found.jars.place() + "/" + own_library_name(host, "libonnxruntime.so")};
  }
  if (!found.environment.failure) found.environment.failure = failure_of_files_only();
  return std::move(found.environment);
}

Environment run_java(const ScanContext& scan, Target target) {
  const Host& host = scan.host;
  JavaFiles found = describe_java(host, target, scan.knowledge);
  Environment& environment = found.environment;
  if (!found.can_be_loaded()) return std::move(environment);
  const LinkageScope scope = library_scope(host, target, scan.knowledge);
  if (target.was_found_unasked()) {
    const auto user = check_java_trust(scope, found);
    if (!user) environment.failure = Failure{.kind = "untrusted", .message = user.error().message};
    if (!user) return std::move(environment);
    target.user = *user;
    take_context(host, target, scan.knowledge, environment);
  }
  std::vector<RuntimeCopy>& copies = environment.application.value().copies;
  if (const auto opened = found.open(host, target)) {
    put_loaded_copy_first(environment.runtime.emplace(prove_library(*opened, scope, target)), copies);
  } else if (opened.error().code != 0) {
    environment.failure = Failure{.kind = "start", .message = opened.error().message};
  } else {
    copies.front().damaged_files.push_back(base_name(copies.front().path.value_or("")) + ": " +
                                           opened.error().message);
  }
  return std::move(environment);
}

Result<OpenRuntime> open_java(const Host& host, const Target& target, const Environment& environment,
                              const Knowledge& /*knowledge*/) {
  const std::string& library = environment.runtime.value().binary;
  if (outermost_file(library) == library) return open_native(host, target, library);
  const Application& application = environment.application.value();
  JarSearch jars(host, application.platform);
  for (const RuntimeCopy& copy : application.copies) jars.add(outermost_file(copy.path.value_or("")));
  if (!jars.has_library()) return fail("{} no longer has the runtime", environment.path);
  return jars.open(target);
}

Strings java_watched_files(const FileSystem& /*files*/, const Environment& environment) {
  Strings paths = loader_watched_files(environment);
  if (!environment.application) return paths;
  for (const RuntimeCopy& copy : environment.application->copies)
    add_once(paths, outermost_file(copy.path.value_or("")));
  if (environment.project)
    std::ranges::copy(java_project_files(*environment.project, *environment.application),
                      std::back_inserter(paths));
  return paths;
}

}  // namespace ortvet
