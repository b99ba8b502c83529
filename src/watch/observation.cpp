// Merges the records of all processes. One pair of files is in memory at a time.
#include "watch/observation.h"

#include <set>

#include "probes/ecosystems/native/environment.h"
#include "probes/ecosystems/python/environment.h"
#include "watch/hooks.h"
#include "watch/loaded_files.h"
#include "watch/session_record.h"
#include "watch/source_lines.h"

namespace ortvet {
namespace {

constexpr std::size_t kMaxHookFiles = 20'000;
constexpr std::size_t kMaxRecordsFile = 16 * kMiB;
constexpr std::size_t kMaxSessions = 1000;
constexpr std::size_t kMaxListed = 200;

/// The loader also tries subdirectories for the CPU's features, below each directory.
Strings directories_tried(const Strings& paths) {
  static const Strings kForCpu{"tls",     "haswell", "xeon_phi", "avx512_1", "x86_64",
                               "aarch64", "atomics", "v7l",      "neon",     "vfp"};
  Strings all;
  for (const std::string& path : paths) add_once(all, parent_of(path));
  Strings kept;
  for (const std::string& folder : all) {
    std::string above = folder;
    while (is_in(base_name(above), kForCpu)) above = parent_of(above);
    if (!contains(folder, "/glibc-hwcaps/") && (above == folder || !is_in(above, all)))
      kept.push_back(folder);
  }
  return kept;
}

/// The state of one hook in one process, as its records are read.
struct HookedProcess {
  bool is_python = false;
  std::string program;
  Target target;
  std::map<std::int64_t, std::string> libraries;
  Strings loaded_names;
  std::vector<FailedSearch> searches;
};

class RecordReader {
 public:
  RecordReader(const Host& host, const Knowledge& knowledge)
      : host_(host), knowledge_(knowledge), lines_(host) {}

  void read(const HookFiles& files) {
    HookedProcess process;
    for (const HookRecord& record : files.records) {
      if (record.kind == "process") read_process(record, process);
      if (record.kind == "library") read_library(record, process);
      if (record.kind == "runtime") read_runtime(record, process);
      if (record.kind == "missing") read_search(record, process);
      if (record.kind == "session") read_sessions(record, process, files.slots);
      if (record.kind == "error") run_.traceback = record.text("text").value_or("");
    }
    for (const FailedSearch& search : process.searches) {
      if (!is_in(search.name, process.loaded_names) && run_.missing_libraries.size() < kMaxListed &&
          find_by(run_.missing_libraries, &FailedSearch::name, search.name) == nullptr)
        run_.missing_libraries.push_back(search);
    }
    if (files.slots.empty() || files.slots.front().created > 0 || files.slots.front().runs > 0) note_loss();
  }

  void note_loss() { note({WatchObstacle::records_lost}); }

  Observation finish() && {
    for (const auto& [pid, paths] : runtimes_by_pid_) {
      note_same_process(paths, run_.runtimes);
      for (const std::string& path : paths) {
        if (is_python_binding(path) && !hooked_pythons_.contains(pid))
          note({WatchObstacle::no_python_hook, path});
      }
    }
    for (LoadedRuntime& runtime : run_.runtimes) {
      // The calls inside such a file do not go through its symbol table.
      if (!runtime.version && !is_python_binding(runtime.path) && !is_runtime_library(runtime.path))
        note({WatchObstacle::built_in_runtime, runtime.path});
      if (!runtime.version) runtime.version = version_on_disk(*host_.files, runtime.path);
    }
    if (!sessions_.empty()) run_.sessions = std::move(sessions_);
    return {std::move(run_), std::move(targets_)};
  }

 private:
  void note(const Unwatched& obstacle) {
    if (std::ranges::count(run_.not_watched, obstacle) == 0 && run_.not_watched.size() < kMaxListed)
      run_.not_watched.push_back(obstacle);
  }

  void read_process(const HookRecord& record, HookedProcess& process) {
    const auto python = record.text("python");
    process.is_python = python.has_value();
    process.program = python.value_or("");
    Target& target = process.target = {.chosen = true,
                                       .cwd = record.path("directory").value_or(""),
                                       .preload_dlls = record.text("preload_dlls").has_value(),
                                       .chosen_because = ChoiceReason::named,
                                       .unset = watched_variables()};
    if (!host_.files->is_folder(target.cwd)) target.cwd.clear();
    for (const std::string& entry : record.all("variable"))
      target.env[entry.substr(0, entry.find('='))] = text_after(entry, "=", "");
    std::string search = without_hooks(variable(target.env, "PYTHONPATH"));
    if (const auto folder = record.text("imports_from"); folder && !same_path(*folder, target.cwd))
      search = search.empty() ? *folder : *folder + kListSeparator + search;
    target.env["PYTHONPATH"] = search;
    if (search.empty()) target.env.erase("PYTHONPATH");
    if (!python) return;
    hooked_pythons_.insert(record.number("pid").value_or(0));
    // A program that embeds Python names itself here, and it must not be started again.
    const std::string name = lower(base_name(*python));
    if ((!name.starts_with("python") && !name.starts_with("pypy")) || !host_.files->is_executable(*python))
      return;
    target.path = interpreter_path(host_, *python);
    targets_[*python] = target;
  }

  /// A library has several names. The first that was seen stands for all.
  std::string usual_name(const std::string& path) {
    const std::string plain = absolute_path(path, host_.cwd);
    auto [entry, is_new] = names_.try_emplace(host_.files->real_path(path), plain);
    // With a link before "..", the plain form is another file.
    if (is_new && host_.has(path) && !host_.has(plain)) entry->second = entry->first;
    return entry->second;
  }

  LoadedRuntime* runtime_at(const std::string& given, const HookRecord& record) {
    const std::string path = usual_name(given);
    auto found = std::ranges::find(run_.runtimes, path, &LoadedRuntime::path);
    if (found == run_.runtimes.end() && run_.runtimes.size() >= kMaxListed) {
      note_loss();
      return nullptr;
    }
    if (found == run_.runtimes.end()) found = run_.runtimes.insert(found, {path});
    add_once(runtimes_by_pid_[record.number("pid").value_or(0)], path);
    return &*found;
  }

  void read_library(const HookRecord& record, HookedProcess& process) {
    const std::string path = record.path("path").value_or("");
    if (const auto base = record.number("base")) process.libraries[*base] = path;
    process.loaded_names.push_back(base_name(path));
    if (is_python_binding(path)) runtime_at(path, record);
    auto library = as_provider_library(knowledge_, path);
    if (!library || run_.libraries.size() >= kMaxListed) return;
    library->path = usual_name(path);
    if (find_by(run_.libraries, &LoadedLibrary::path, library->path) == nullptr)
      run_.libraries.push_back(*library);
  }

  void read_runtime(const HookRecord& record, const HookedProcess& process) {
    LoadedRuntime* runtime = runtime_at(record.path("path").value_or(""), record);
    if (runtime == nullptr) return;
    if (const auto version = record.text("version")) runtime->version = version;
    if (const auto api = record.number("refused_api")) runtime->refused_api = static_cast<int>(*api);
    if (record.text("state") == "refused") note({WatchObstacle::hook_refused, runtime->path});
    if (process.is_python) {
      runtime->python = process.program;
    } else if (is_runtime_library(runtime->path) && host_.files->is_file(runtime->path)) {
      Target& target = targets_[runtime->path] = process.target;
      target.kind = EnvironmentKind::library;
      target.path = library_path(host_, runtime->path);
    }
  }

  void read_search(const HookRecord& record, HookedProcess& process) {
    const std::string name = record.text("name").value_or("");
    const std::string needed_by = record.text("needed_by").value_or("");
    const auto matters = [&](const std::string& path) {
      return contains(base_name(path), "onnxruntime") || as_provider_library(knowledge_, path);
    };
    if (!matters(name) && !matters(needed_by)) return;
    const Strings tried = contains(name, "/") ? Strings{name} : record.all("tried");
    // The loader also ends a search without a word if it has loaded that file before, under another name.
    const auto is_loaded = [&](const auto& library) {
      return host_.files->real_path(library.second) == host_.files->real_path(tried.back());
    };
    if (tried.empty() || (host_.has(tried.back()) && std::ranges::any_of(process.libraries, is_loaded)))
      return;
    process.searches.push_back({base_name(name), needed_by, directories_tried(tried)});
  }

  void read_sessions(const HookRecord& record, const HookedProcess& process,
                     const std::vector<SlotCounts>& slots) {
    const LoadedRuntime* runtime = runtime_at(record.text("runtime").value_or(""), record);
    const auto slot = static_cast<std::size_t>(record.number("slot").value_or(0));
    if (runtime == nullptr || slot == 0 || slot >= slots.size()) return;
    // A forked child lists the sessions that it inherited.
    if (slots[slot].created == 0 && slots[slot].runs == 0) return;
    WatchedSession session = read_session(
        record, {process.is_python, runtime->version.value_or(""), process.target.env}, host_, knowledge_);
    session.runtime = runtime->path;
    if (const auto address = record.number("address"))
      session.source = lines_.at(process.libraries, *address);
    auto same = std::ranges::find_if(
        sessions_, [&](const WatchedSession& one) { return is_same_session(one, session); });
    if (same == sessions_.end() && sessions_.size() >= kMaxSessions) {
      note_loss();
      return;
    }
    if (same == sessions_.end()) same = sessions_.insert(same, std::move(session));
    add_counts(slots[slot], *same);
  }

  const Host& host_;
  const Knowledge& knowledge_;
  SourceLines lines_;
  ProgramRun run_;
  std::vector<WatchedSession> sessions_;
  std::map<std::string, Target> targets_;
  std::map<std::string, std::string> names_;
  std::map<std::int64_t, Strings> runtimes_by_pid_;
  std::set<std::int64_t> hooked_pythons_;
};

}  // namespace

Observation read_records(const Host& host, const Knowledge& knowledge, const std::string& folder) {
  const FileSystem& files = *host.files;
  Strings paths = files.matching_paths(folder, "*.counters");
  // A name has the process's id, so this is roughly the order in which the processes started.
  std::ranges::sort(paths, {}, [](const std::string& path) {
    return std::pair(parse_int(text_after(base_name(path), "-", "-")), path);
  });
  RecordReader reader(host, knowledge);
  if (paths.size() > kMaxHookFiles) reader.note_loss();
  for (const std::string& path : std::span(paths).first(std::min(paths.size(), kMaxHookFiles))) {
    const auto records = files.read(path.substr(0, path.rfind('.')) + ".records", kMaxRecordsFile);
    if (!records || records->size() == kMaxRecordsFile) reader.note_loss();
    reader.read(parse_hook_files(records ? *records : "", files.read(path, kMiB).value_or("")));
  }
  return std::move(reader).finish();
}

}  // namespace ortvet
