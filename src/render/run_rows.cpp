#include "render/run_rows.h"

#include "render/trial_rows.h"

namespace ortvet {
namespace {

constexpr std::size_t kMaxShownSessions = 12;

std::string times(std::int64_t count, std::string_view noun) {
  return counted(static_cast<std::size_t>(count), noun);
}

std::string processes_text(std::int64_t count) {
  return count > 1 ? fmt::format("in {} processes", count) : "";
}

std::string each_text(double milliseconds, std::int64_t count) {
  if (count == 0) return {};
  return milliseconds_text(milliseconds / static_cast<double>(count)) +
         (count > 1 ? " ms on average" : " ms");
}

std::string asked_text(const WatchedSession& session) {
  Strings names;
  for (const std::string& name : session.providers_requested) {
    const auto device = session.devices.find(name);
    names.push_back(provider_label(name) +
                    (device != session.devices.end() ? " (device " + device->second + ")" : ""));
  }
  return names.empty() ? "no provider by name" : listed(names);
}

std::string used_text(const WatchedSession& session) {
  if (!session.providers_used) return "not known; the runtime chose by a policy";
  Strings names;
  for (const std::string& name : *session.providers_used) {
    const bool is_counted = session.nodes && session.nodes->contains(name);
    names.push_back(provider_label(name) +
                    (is_counted ? " (" + times(session.nodes->at(name), "node") + ")" : ""));
  }
  return listed(names);
}

std::string threads_text(const WatchedSession& session) {
  if (session.threads_from == ThreadSetting::shared) return "shared with other sessions";
  return listed({session.threads ? std::to_string(*session.threads) : "",
                 session.threads_from == ThreadSetting::cores      ? "the default"
                 : session.threads_from == ThreadSetting::variable ? "from ORT_INTRA_OP_NUM_THREADS"
                                                                   : ""});
}

void add_libraries(const ProgramRun& run, RunSection& section) {
  // The libraries of one product in one directory share a line.
  std::map<std::pair<std::string, std::string>, Strings> groups;
  for (const LoadedLibrary& library : run.libraries)
    groups[{library.product.value_or(""), parent_of(library.path)}].push_back(base_name(library.path));
  for (const auto& [key, names] : groups) {
    const auto& [product, folder] = key;
    section.details.emplace_back(
        &key == &groups.begin()->first ? "libraries" : "",
        fmt::format("{}{} in {}", product.empty() ? "" : product + ": ", listed(names), folder));
  }
  for (const FailedSearch& search : run.missing_libraries) {
    section.details.emplace_back("not found",
                                 fmt::format("{}, for {}", search.name, base_name(search.needed_by)));
    section.details.emplace_back("", "tried " + listed(search.tried));
  }
}

RunSection program_section(const ProgramRun& run) {
  RunSection section{run.pid ? fmt::format("Process {}: {}", *run.pid, run.program)
                             : "Program " + run.program};
  if (run.exit_status)
    section.details.emplace_back(
        "ended", run.signal ? "by " + *run.signal : fmt::format("with status {}", *run.exit_status));
  for (const LoadedRuntime& runtime : run.runtimes)
    section.details.emplace_back(
        "loaded", listed({runtime.version.value_or(""), runtime.path, processes_text(runtime.processes)}));
  add_libraries(run, section);
  return section;
}

}  // namespace

RunSection session_section(const WatchedSession& session, bool names_runtime) {
  RunSection section{"Session for " + session.model_name()};
  const auto add = [&](const char* label, const std::string& text) {
    if (!text.empty()) section.details.emplace_back(label, text);
  };
  add("made by", listed({session.source.value_or(""),
                         session.called_from ? "called from " + *session.called_from : ""}));
  if (names_runtime) add("runtime", session.runtime);
  add("asked for", asked_text(session));
  if (session.error) {
    add("failed", join(split(*session.error, "\n"), " "));
    return section;
  }
  add("got", used_text(session));
  add("threads", threads_text(session));
  add("loads", listed({std::to_string(session.created), each_text(session.load_ms, session.created)}));
  add("runs", listed({std::to_string(session.runs), each_text(session.run_ms, session.runs),
                      processes_text(session.processes),
                      session.failed_runs > 0 ? fmt::format("{} failed", session.failed_runs) : ""}));
  return section;
}

std::vector<RunSection> run_sections(const ProgramRun& run, bool verbose) {
  std::vector<RunSection> sections;
  const auto sessions = run.seen_sessions();
  for (const WatchedSession& session : sessions) {
    if (!verbose && sections.size() == kMaxShownSessions) {
      sections.push_back({fmt::format("Add --verbose to see {}.",
                                      counted(sessions.size() - kMaxShownSessions, "more session"))});
      break;
    }
    sections.push_back(session_section(session, run.runtimes.size() > 1));
  }
  sections.push_back(program_section(run));
  return sections;
}

}  // namespace ortvet
