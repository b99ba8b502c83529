// The runtimes that a program loaded, how much of it was seen, and how it ended.
#include "checks/checks.h"
#include "checks/run/run_view.h"

namespace ortvet {
namespace {

std::string runtime_line(const LoadedRuntime& runtime) {
  return runtime.version ? fmt::format("{} is {}", runtime.path, *runtime.version) : runtime.path;
}

/// The reason, and what to do about it.
std::pair<std::string, std::string> describe_obstacle(const Unwatched& obstacle) {
  const std::string path = obstacle.path.value_or("");
  const std::string use_library =
      "Check the program's runtime with `ortvet --library`, and its model with `ortvet try`.";
  const std::string link_dynamically = "Watch a build of the program that loads libonnxruntime.so.";
  switch (obstacle.reason) {
    case WatchObstacle::no_python_hook:
      return {
          "a Python did not run ortvet's sitecustomize, as with -I, -E or -S, a replaced PYTHONPATH, or a "
          "bundle "
          "such as PyInstaller's",
          "Start Python without those flags, and let it keep PYTHONPATH."};
    case WatchObstacle::no_native_hook:
      return {"on this system, ortvet can watch only Python", use_library};
    case WatchObstacle::static_program:
      return {path + " is linked statically", link_dynamically};
    case WatchObstacle::musl_program:
      return {path + " uses musl, where ortvet can watch only Python", use_library};
    case WatchObstacle::built_in_runtime:
      return {"ONNX Runtime is linked into " + path, link_dynamically};
    case WatchObstacle::hook_refused:
      return {"ortvet could not hook " + path, use_library};
    case WatchObstacle::records_lost:
      return {
          "some sessions were not recorded: they were too many, made in a way that ortvet does not watch, or "
          "the "
          "disk was full",
          "Watch a shorter run."};
    case WatchObstacle::maps_only:
      break;
  }
  return {"a process's maps show its libraries, but no sessions", "Start the program with `ortvet run`."};
}

/// A provider with a library of its own cannot be in use without it.
void check_mapped_providers(const CheckContext& context, Issues& found) {
  const ProgramRun& run = *context.goal.run;
  for (const std::string& name : run.runtimes.empty() ? Strings() : context.goal.providers) {
    const Provider* provider = context.knowledge.provider(name);
    if (provider == nullptr || provider->library.empty() || !provider->plugins.empty()) continue;
    const auto is_its_library = [&](const LoadedLibrary& one) {
      return base_name(one.path).starts_with(provider->library);
    };
    if (std::ranges::any_of(run.libraries, is_its_library)) continue;
    found.push_back(
        {.finding = {.id = "run.provider-not-used"_id,
                     .subjects = {Subject::provider(name)},
                     .provider = name,
                     .title = fmt::format("The process is not using {}", short_provider_name(name)),
                     .evidence = {fmt::format("it has not loaded {}", provider->library)}},
         .remedies = {{.text = "Start the program with `ortvet run` to see why."}},
         .required = true});
  }
}

}  // namespace

void check_loaded_runtimes(const CheckContext& context, Issues& found) {
  const ProgramRun& run = *context.goal.run;
  for (const LoadedRuntime& runtime : run.runtimes) {
    // Some programs try one API version after another.
    const bool has_sessions =
        std::ranges::count(run.seen_sessions(), runtime.path, &WatchedSession::runtime) > 0;
    if (runtime.refused_api && !has_sessions) {
      found.push_back(
          {{.id = "ort.api-version-mismatch"_id,
            .subjects = {Subject::file(runtime.path)},
            .title = fmt::format("The program was built for ONNX Runtime 1.{}, and loads {}",
                                 *runtime.refused_api, runtime.version.value_or("an older one")),
            .evidence = {runtime_line(runtime)}},
           {{.text = fmt::format("Replace that library with 1.{} or later, or build the program with "
                                 "that library's own headers.",
                                 *runtime.refused_api)}}});
    }
    for (const std::string& path : runtime.loaded_with) {
      const LoadedRuntime* other = find_by(run.runtimes, &LoadedRuntime::path, path);
      if (other == nullptr || other < &runtime) continue;
      found.push_back(
          {{.id = "run.two-runtimes"_id,
            .subjects = {Subject::file(runtime.path), Subject::file(path)},
            .severity = runtime.version == other->version ? Severity::info : Severity::warning,
            .title = "One process loaded two copies of ONNX Runtime",
            .evidence = {runtime_line(runtime), runtime_line(*other)}},
           {{.text = "Make both parts of the program use the same copy, or run them in separate "
                     "processes. A provider that is installed for one copy does not serve the other."}}});
    }
  }
  for (const FailedSearch& search :
       run.runtimes.empty() && run.has_failed() ? run.missing_libraries : std::vector<FailedSearch>()) {
    if (!search.name.starts_with("libonnxruntime.")) continue;
    found.push_back(
        {{.id = "ort.library-not-found"_id,
          .subjects = {Subject::library(search.name)},
          .title = fmt::format("{} needs {}, and the loader did not find it", base_name(search.needed_by),
                               search.name),
          .evidence = {"it tried " + prose_list(search.tried)}},
         {{.text = "Add the library's directory to LD_LIBRARY_PATH, or correct the path that the program "
                   "loads. `ortvet --all` lists the copies that are in the usual places."}}});
    break;
  }
  if (run.pid) check_mapped_providers(context, found);
}

void check_all_was_seen(const CheckContext& context, Issues& found) {
  const ProgramRun& run = *context.goal.run;
  Strings unseen;
  for (const RunRequirement& one : run_requirements(context.goal)) {
    const auto is_decided = [&](const Issue& issue) { return issue.finding.provider == one.provider; };
    if (usage_in_program(context, one) == Usage::not_seen &&
        !(run.pid && std::ranges::any_of(found, is_decided)))
      unseen.push_back(requirement_name(one));
  }
  // A program that failed early has a finding for that. --pid does not promise sessions.
  const bool is_empty =
      run.pid ? run.runtimes.empty() : !run.sessions && !(run.has_failed() && run.not_watched.empty());
  if (run.has_failed() && run.not_watched.empty()) unseen.clear();
  if (!is_empty && unseen.empty() && (run.pid || run.not_watched.empty())) return;
  Issue issue{.finding = {.id = "run.not-watched"_id, .severity = Severity::warning},
              .unknown = is_empty || !unseen.empty(),
              .required = !unseen.empty()};
  issue.finding.title = !unseen.empty()
                            ? "ortvet could not see whether the program used " + prose_list(unseen)
                        : run.sessions ? "ortvet could not see all of the program's sessions"
                        : !run.pid && !run.not_watched.empty() ? "ortvet could not watch this program"
                        : run.runtimes.empty()                 ? "ortvet saw no ONNX Runtime in this program"
                                                               : "ortvet saw no session in this program";
  for (const Unwatched& obstacle : run.not_watched) {
    const auto [reason, advice] = describe_obstacle(obstacle);
    add_once(issue.finding.evidence, reason);
    if (issue.remedies.empty()) issue.remedies = {{.text = advice}};
  }
  if (issue.finding.evidence.empty()) {
    issue.finding.evidence = {
        run.sessions ? "the program lets the runtime or the provider choose the device"
        : run.runtimes.empty()
            ? "the program may not use it, or may use it where ortvet cannot watch: in a static "
              "program, in WebAssembly, in a container, or as another user"
            : "the program loaded ONNX Runtime, and may have ended before it needed a session"};
    issue.remedies = {{.text = run.sessions ? "Require the provider alone, without a device."
                                            : "Give `ortvet run` the command that runs the model."}};
  }
  found.push_back(std::move(issue));
}

void check_program_ending(const CheckContext& context, Issues& found) {
  const ProgramRun& run = *context.goal.run;
  if (!run.has_failed()) return;
  Issue issue{.finding = {.id = "run.program-failed"_id,
                          .severity = Severity::warning,
                          .title = run.signal ? "The program was killed by " + *run.signal
                                              : fmt::format("The program exited with status {}",
                                                            run.exit_status.value_or(0))},
              .unknown = true};
  if (!run.error_output && run.traceback.empty())
    issue.remedies = {
        {.text = "ortvet could not read the error output. To have it explained, run the program with "
                 "`2>&1 | ortvet explain`."}};
  found.push_back(std::move(issue));
}

}  // namespace ortvet
