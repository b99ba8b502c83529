// What ONNX Runtime did in a user's program. This is never a part of a snapshot.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>

#include "core/strings.h"
#include "ortvet/fields.h"

namespace ortvet {

struct LoadedRuntime {
  /// The shared library, or Python's extension module.
  std::string path;
  std::optional<std::string> version;
  /// The interpreter that imported it.
  std::optional<std::string> python;
  /// The environment that was checked for it, if any.
  std::optional<std::string> environment;
  std::int64_t processes = 0;
  /// An API version that the program asked for, and that this library does not have.
  std::optional<int> refused_api;
  /// The paths of other runtimes that were in the same process.
  Strings loaded_with;
  ORTVET_FIELDS(path, version, python, environment, processes, refused_api, loaded_with)
};

/// A provider's library, or a vendor's library that providers use.
struct LoadedLibrary {
  std::string path;
  /// Such as "cuDNN". Absent for a part of ONNX Runtime.
  std::optional<std::string> product;
  ORTVET_FIELDS(path, product)
};

struct FailedSearch {
  std::string name;
  std::string needed_by;
  /// The directories that the loader tried, in order.
  Strings tried;
  ORTVET_FIELDS(name, needed_by, tried)
};

/// `cores`: the runtime's default, one for each physical core. `shared`: the session uses the thread pool of
/// the runtime's environment.
ORTVET_ENUM(ThreadSetting, cores, options, variable, shared)

/// All the sessions that were made in the same way, and with the same result.
struct WatchedSession {
  /// Absent for a model that was given as bytes.
  std::optional<std::string> model;
  std::optional<std::int64_t> model_bytes;
  /// "app.py:12", or only the name of a native file that has no debug information.
  std::optional<std::string> source;
  /// If `source` is in an installed Python package: that package, and the program's line that called it.
  std::optional<std::string> package;
  std::optional<std::string> called_from;
  /// As in LoadedRuntime.
  std::string runtime;
  std::optional<std::string> environment;
  Strings providers_requested;
  /// Empty if the session could not be made. Absent if the runtime chose by a policy, and does not tell.
  std::optional<Strings> providers_used;
  // These three are by provider. A device is the option device_id or device_type.
  std::map<std::string, std::string> devices;
  std::map<std::string, std::string> provider_errors;
  std::optional<std::map<std::string, std::int64_t>> nodes;
  std::optional<int> threads;
  ThreadSetting threads_from = ThreadSetting::cores;
  /// The cores in the affinity mask of the thread that made the session.
  std::optional<int> allowed_cores;
  /// Why the session could not be made.
  std::optional<std::string> error;
  std::int64_t processes = 0;
  std::int64_t created = 0;
  std::int64_t runs = 0;
  std::int64_t failed_runs = 0;
  // These two are sums.
  double load_ms = 0;
  double run_ms = 0;
  ORTVET_FIELDS(model, model_bytes, source, package, called_from, runtime, environment, providers_requested,
                providers_used, devices, provider_errors, nodes, threads, threads_from, allowed_cores, error,
                processes, created, runs, failed_runs, load_ms, run_ms)

  // The highest counts in one process. They are not in the JSON.
  std::int64_t most_created = 0;
  /// Sessions that were made after an earlier one had been released.
  std::int64_t most_replaced = 0;

  std::string model_name() const {
    return model.value_or("a model of " + std::to_string(model_bytes.value_or(0)) + " bytes in memory");
  }
};

/// Why sessions may have been missed. `no_python_hook`: a Python did not run sitecustomize. `no_native_hook`:
/// this system has no LD_AUDIT. `built_in_runtime`: the runtime is linked into another file. `hook_refused`:
/// the library could not be hooked. `records_lost`: a limit was reached, or the disk was full. `maps_only`:
/// --pid.
ORTVET_ENUM(WatchObstacle, no_python_hook, no_native_hook, static_program, musl_program, built_in_runtime,
            hook_refused, records_lost, maps_only)

struct Unwatched {
  WatchObstacle reason = WatchObstacle::records_lost;
  std::optional<std::string> path;
  bool operator==(const Unwatched&) const = default;
  ORTVET_FIELDS(reason, path)
};

struct ProgramRun {
  /// Without its arguments, which may hold secrets.
  std::string program;
  /// Only for --pid.
  std::optional<std::int64_t> pid;
  /// As a shell gives it, so 128 plus the number of a signal. Absent for --pid.
  std::optional<int> exit_status;
  std::optional<std::string> signal;
  /// The program was asked to end, as by Ctrl-C. That is no failure.
  bool was_stopped = false;
  std::vector<LoadedRuntime> runtimes;
  std::vector<LoadedLibrary> libraries;
  std::vector<FailedSearch> missing_libraries;
  /// Absent if none was seen. ortvet cannot know that there was none.
  std::optional<std::vector<WatchedSession>> sessions;
  std::vector<Unwatched> not_watched;
  ORTVET_FIELDS(program, pid, exit_status, signal, was_stopped, runtimes, libraries, missing_libraries,
                sessions, not_watched)

  // These two are not in the JSON.
  /// The end of the program's error output. Absent if it could not be read, as from a terminal.
  std::optional<std::string> error_output;
  /// The exception that ended a Python.
  std::string traceback;

  bool has_failed() const { return exit_status.value_or(0) != 0 && !was_stopped; }
  std::span<const WatchedSession> seen_sessions() const {
    return sessions ? std::span(*sessions) : std::span<const WatchedSession>();
  }
};

}  // namespace ortvet
