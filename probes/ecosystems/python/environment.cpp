#include "probes/ecosystems/python/environment.h"

#include "probes/ecosystems/file_kinds.h"
#include "probes/ecosystems/python/discovery.h"
#include "probes/ecosystems/python/layout.h"
#include "probes/ecosystems/python/packages.h"
#include "probes/ecosystems/python/runtime.h"
#include "probes/ecosystems/python/startup.h"
#include "probes/ecosystems/python/trust.h"
#include "probes/ecosystems/python/windows.h"
#include "probes/machine/system.h"
#include "probes/projects/project_facts.h"

namespace ortvet {
namespace {

constexpr std::chrono::seconds kSniffTimeout{5};

/// A file outside a Python layout may still be a wrapper around Python. The only way to know is to run it.
Result<> check_answers_as_python(Host host, const std::string& path) {
  host.timeout = std::min(host.timeout, kSniffTimeout);
  const RuntimeChild child(host, RuntimeChild::Kind::python, path, command_for(host, {.chosen = true}));
  const auto failure = child.run({"interpreter"}).failure("interpreter");
  if (failure && failure->kind == "start") return Error{failure->message};
  if (!failure || failure->kind != "exit" || contains(failure->output, "Fatal Python error")) return {};
  const std::string too_old = line_with(failure->output, "ortvet needs Python");
  return fail("{} is not a Python interpreter that ortvet can use: {}", path,
              too_old.empty() ? failure->message : too_old);
}

/// A bare name is a program on PATH, unless it is an environment right here: `env` is both.
std::string locate(const Host& host, const std::string& given) {
  const std::string path = absolute_path(given, host.cwd);
  return base_name(given) != given || interpreter_in(*host.files, path)
             ? path
             : host.files->find_on_path(given, host.variables).value_or(path);
}

/// The slow reads, done while the child runs. They depend on the search path that the files predict, so each
/// result is used only if the child confirms its input.
struct ReadAhead {
  Strings search_path;
  std::vector<Package> packages;
  /// By the path of the runtime's extension module.
  std::map<std::string, std::optional<bool>> telemetry;
};

ReadAhead read_ahead(const ScanContext& scan, const Target& target) {
  const FileSystem& files = *scan.host.files;
  ReadAhead ahead{read_startup(files, target.path, command_for(scan.host, target)).search_path};
  ahead.packages = read_packages(files, ahead.search_path, scan.knowledge);
  for (const std::string& folder : target.with_runtime ? ahead.search_path : Strings()) {
    const Strings bindings = bindings_in(files, path_in(folder, "onnxruntime"));
    if (bindings.empty()) continue;
    ahead.telemetry[bindings.front()] = has_telemetry(files, bindings.front());
    break;
  }
  return ahead;
}

Environment read_interpreter(const Host& host, const Target& target, const Knowledge& knowledge) {
  const FileSystem& files = *host.files;
  const Command context = command_for(host, target);
  Environment environment = environment_in_context(host, target, knowledge);
  Failure& failure = environment.failure.emplace(failure_without_running(files, target));

  PythonFacts facts = read_startup(files, target.path, context);
  if (facts.version.empty()) {
    if (host.has(target.path))
      failure.message +=
          ", and the files do not show which Python this program starts; name the interpreter with --python";
    return environment;
  }
  facts.version = read_exact_version(files, facts);
  if (const Libc libc = read_libc(files, target.path); libc.name == "glibc") facts.glibc = libc.version;
  environment.python = describe_interpreter(host, facts);
  environment.packages = read_packages(files, facts.search_path, knowledge);
  if (target.chosen && target.with_runtime && !environment.holds_runtime())
    environment.other_pythons_with_runtime = pythons_with_runtime(host);
  return environment;
}

/// Sets the target's user and working directory. Gives a failure if the interpreter must not be run.
std::optional<Failure> apply_trust_rules(const ScanContext& scan, const PythonFacts& facts,
                                         const std::optional<ProjectLocation>& project, Target& target) {
  const auto& [host, knowledge, trust] = scan;
  const auto user = trust.check(*host.files, facts, project ? project->deciding_files() : Strings());
  if (!user) return Failure{.kind = "untrusted", .message = user.error().message};
  target.user = *user;
  // A program in the project imports from the working directory, so the probe does too if that is safe.
  if (project && PythonTrust::may_import_from(*host.files, facts, host.cwd)) target.cwd = host.cwd;
  return std::nullopt;
}

Environment run_interpreter(const ScanContext& scan, Target target,
                            const std::optional<ProjectLocation>& project) {
  const auto& [host, knowledge, trust] = scan;
  Environment environment = environment_for(target);
  PythonFacts facts = read_layout(*host.files, target.path);
  if (target.was_found_unasked()) environment.failure = apply_trust_rules(scan, facts, project, target);
  const Command context = command_for(host, target);
  take_context(host, target, knowledge, environment);
  if (const auto advice =
          host.files->is_file(target.path) ? advice_for_python(*host.files, target.path) : std::nullopt)
    environment.failure = Failure{.kind = "start", .message = fmt::format("{} {}", target.path, *advice)};

  ReadAhead ahead;
  if (!environment.failure) {
    auto reading = std::async(read_ahead, std::cref(scan), std::cref(target));
    const RuntimeChild child(host, RuntimeChild::Kind::python, target.path, context);
    const ChildResults results =
        target.with_runtime ? run_main_steps(child, target) : child.run({"interpreter", "locate"});
    ahead = reading.get();
    if (results.passed("interpreter")) facts = results.python;
    environment.failure = results.failure(results.passed("interpreter") ? "locate" : "interpreter");
    const LoadingProcess process{facts.executable, python_architecture(host, facts), context.cwd,
                                 context.variables, results.proof.loaded};
    if (target.with_runtime) {
      const LinkageScope scope{host,        knowledge, process, results.runtime.version, facts.search_path,
                               facts.prefix};
      environment.runtime = runtime_facts(child, results, scope, target);
      if (auto other = environment.runtime ? runtime_after_torch(child, *environment.runtime, scope, target)
                                           : std::nullopt)
        environment.runtime = std::move(other);
      if (target.with_onnx) environment.onnx = onnx_facts(*host.files, child, results);
    }
    if (auto& runtime = environment.runtime; runtime && !runtime->import.failure)
      runtime->telemetry = ahead.telemetry.contains(runtime->binary)
                               ? ahead.telemetry.at(runtime->binary)
                               : has_telemetry(*host.files, runtime->binary);
    if (results.located.contains("numpy")) environment.numpy_origin = results.located.at("numpy").origin;
    if (is_shim(*host.files, target.path) && is_absolute(facts.executable))
      environment.path = canonical_interpreter(*host.files, facts.executable);
  }
  environment.id = environment_id(environment.path);
  if (!facts.version.empty()) environment.python = describe_interpreter(host, facts);
  environment.packages = facts.search_path == ahead.search_path
                             ? std::move(ahead.packages)
                             : read_packages(*host.files, facts.search_path, knowledge);
  if (target.chosen && target.with_runtime && !environment.failure && !environment.holds_runtime())
    environment.other_pythons_with_runtime = pythons_with_runtime(host);
  return environment;
}

/// Probes the interpreter, if it exists, and adds the facts of its project.
template <class Probe>
Environment with_project(const Host& host, const Target& target, const Knowledge& knowledge,
                         const Probe& probe) {
  const Host theirs = host_for(host, target);
  auto project = target.project.empty() ? std::nullopt : project_in(theirs, target.project);
  if (project && !project->python) return missing_environment(theirs, target, *project, knowledge);
  Environment environment = probe(project);
  if (!project) project = project_of(theirs, environment);
  if (project) environment.project = read_project(theirs, *project, environment, knowledge);
  return environment;
}

}  // namespace

Environment read_python(const Host& host, const Target& target, const Knowledge& knowledge) {
  return with_project(host, target, knowledge,
                      [&](const auto& /*project*/) { return read_interpreter(host, target, knowledge); });
}

Environment run_python(const ScanContext& scan, Target target) {
  return with_project(scan.host, target, scan.knowledge,
                      [&](const auto& project) { return run_interpreter(scan, target, project); });
}

Result<OpenRuntime> open_python(const Host& host, const Target& target, const Environment& environment,
                                const Knowledge& /*knowledge*/) {
  return OpenRuntime{{host, RuntimeChild::Kind::python, environment.path, command_for(host, target)},
                     environment.python.value_or(Interpreter{}).search_path};
}

bool has_runtime_installed(const Host& host, const std::string& python) {
  const Command context = command_for(host, {.chosen = true});
  Strings folders = read_startup(*host.files, python, context).search_path;
  // The files do not show which Python a shim or a wrapper starts.
  if (folders.empty() || is_shim(*host.files, python))
    folders = RuntimeChild(host, RuntimeChild::Kind::python, python, context)
                  .run({"interpreter"})
                  .python.search_path;
  return std::ranges::any_of(folders, [&](const std::string& folder) {
    return host.has(folder + "/onnxruntime/__init__.py") ||
           !host.files->matching_paths(folder, "onnxruntime*.dist-info").empty();
  });
}

std::string interpreter_path(const Host& host, const std::string& given) {
  const std::string path = locate(host, given);
  const bool is_program =
      host.files->is_file(path) || (!host.files->is_folder(path) && base_name(path).starts_with("python"));
  return canonical_interpreter(
      *host.files,
      is_program ? path : interpreter_in(*host.files, path).value_or(path_in(path, kVenvPython)));
}

Result<std::string> resolve_python(const Host& host, const std::string& given) {
  std::string path = locate(host, given);
  if (const auto info = host.files->stat(path); !info) {
    return host.files->is_absent(path)
               ? fail("{} does not exist{}", given, base_name(given) != given ? "" : " here or on PATH")
               : info.error();
  }
  if (host.files->is_folder(path)) {
    const auto inside = interpreter_in(*host.files, path);
    if (!inside) return fail("{} is a folder with no {} in it", given, kWindows ? "python.exe" : kVenvPython);
    path = *inside;
  } else if (!host.files->is_executable(path)) {
    return fail("{} is not a Python interpreter: it is not executable", given);
  }
  if (const auto advice = advice_for_python(*host.files, path)) return fail("{} {}", given, *advice);
  if (is_store_stub(*host.files, path))
    return fail("{} only offers to install Python from the Microsoft Store", path);
  path = canonical_interpreter(*host.files, path);
  const std::string version = read_layout(*host.files, path).version;
  if (!version.empty() && version_or_zero(version) < version_or_zero("3.6")) {
    return fail("{} is Python {}, and ortvet needs Python 3.6 or later", given, version);
  }
  if (version.empty() && host.may_run()) ORTVET_TRY(check_answers_as_python(host, path));
  return path;
}

std::optional<std::string> default_python(const Host& host) {
  for (const std::string& folder : path_folders(host.variables)) {
    for (const std::string& name :
         kWindows ? Strings{"python.exe", "python3.exe"} : Strings{"python3", "python"}) {
      const std::string path = path_in(folder, name);
      if (host.files->is_executable(path) && !is_store_stub(*host.files, path))
        return canonical_interpreter(*host.files, path);
    }
  }
  // By default, python.org's installer puts only its launcher on PATH.
  if (kWindows && !registered_pythons(host).empty()) return host.files->find_on_path("py", host.variables);
  return std::nullopt;
}

}  // namespace ortvet
