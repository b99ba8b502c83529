// How a program makes its sessions.
#include <climits>

#include "checks/checks.h"
#include "checks/model/threads.h"
#include "checks/run/run_view.h"
#include "checks/runtime/failure_text.h"

namespace ortvet {
namespace {

constexpr std::int64_t kReplacedTooOften = 4;
constexpr std::int64_t kCreatedTooOften = 20;

/// A pool also has many equal sessions, but it keeps them and runs each many times. A language with a garbage
/// collector may release none for a long time.
bool is_made_for_each_call(const WatchedSession& session) {
  if (session.error || session.runs * 2 < session.created) return false;
  return session.most_replaced >= kReplacedTooOften ||
         (session.most_created >= kCreatedTooOften && session.runs <= 2 * session.created);
}

std::string time_text(double milliseconds) {
  return milliseconds < 1000 ? fmt::format("{:.3g} ms", milliseconds)
                             : fmt::format("{:.1f} s", milliseconds / 1000);
}

}  // namespace

void check_recreated_sessions(const CheckContext& context, Issues& found) {
  for (const WatchedSession* session : sessions_in(context)) {
    // Where the runs take nearly all the time, there is little to gain.
    if (!is_made_for_each_call(*session) || session->load_ms * 10 < session->run_ms) continue;
    found.push_back(
        {{.id = "run.session-recreated"_id,
          .subjects = {Subject::file(session->model_name())},
          .severity = Severity::warning,
          .title = fmt::format("The program made the session for {} {} times", session_name(*session),
                               session->created),
          .evidence = {fmt::format("making them took {}, and their {} took {}", time_text(session->load_ms),
                                   counted(static_cast<std::size_t>(session->runs), "run"),
                                   time_text(session->run_ms))}},
         {{.text =
               fmt::format("Make {} once, and use it for every call. Several threads can run one session.",
                           session->package ? "the " + *session->package + " object" : "the session")}}});
  }
}

void check_failed_sessions(const CheckContext& context, Issues& found) {
  std::map<std::string, Sessions> by_error;
  for (const WatchedSession* session : sessions_in(context)) {
    const auto is_explained = [&](const Issue& issue) {
      return issue.finding.provider && is_in(*issue.finding.provider, session->providers_requested) &&
             issue.finding.id.starts_with("ep.");
    };
    if (session->error && std::ranges::none_of(found, is_explained))
      by_error[*session->error].push_back(session);
  }
  for (const auto& [error, sessions] : by_error) {
    Strings evidence = session_evidence(sessions);
    evidence.push_back(short_error_line(join(split(error, "\n"), " ")));
    found.push_back({{.id = "run.session-failed"_id,
                      .subjects = {Subject::file(sessions.front()->model_name())},
                      .severity = context.goal.run->has_failed() ? Severity::error : Severity::warning,
                      .title = "The program could not make a session for " + models_name(sessions),
                      .evidence = evidence},
                     {{.text = "Check the model with `ortvet --model FILE`."}}});
  }
}

void check_failed_runs(const CheckContext& context, Issues& found) {
  // A program that failed has its own output explained.
  if (context.goal.run->has_failed()) return;
  Sessions sessions = sessions_in(context);
  std::erase_if(sessions,
                [](const WatchedSession* one) { return one->runs == 0 || one->failed_runs < one->runs; });
  if (sessions.empty()) return;
  found.push_back(
      {{.id = "run.session-failed"_id,
        .severity = Severity::warning,
        .title = fmt::format("Every run of {} failed, and the program went on", models_name(sessions)),
        .evidence = session_evidence(sessions)},
       {{.text = "Make the program print the error, and give that to `ortvet explain`. ortvet does not "
                 "record such errors, because they can hold values from your tensors."}}});
}

void check_session_threads(const CheckContext& context, Issues& found) {
  const Cpu& cpu = context.facts.cpu;
  const auto cores_of = [&](const WatchedSession& session) {
    return session.allowed_cores ? session.allowed_cores : cpu.allowed_cores;
  };
  const auto limit_of = [&](const WatchedSession& session) {
    const double threads = session.threads.value_or(0);
    return std::min<double>(cores_of(session).value_or(session.threads.value_or(0)),
                            cpu.quota_cores.value_or(threads));
  };
  Sessions sessions = sessions_in(context);
  std::erase_if(sessions, [&](const WatchedSession* one) {
    // The pool does little in a session that an accelerator runs.
    return one->runs == 0 || !active_accelerators(context.knowledge, *one).empty() ||
           one->threads.value_or(0) < std::max(2.0, limit_of(*one) + 1);
  });
  if (sessions.empty()) return;
  const WatchedSession& first = *sessions.front();
  const double limit = limit_of(first);
  const int fitting = std::max(1, static_cast<int>(limit));
  const LoadedRuntime* runtime = find_by(context.goal.run->runtimes, &LoadedRuntime::path, first.runtime);
  const bool is_in_options = first.threads_from == ThreadSetting::options;
  Issue issue{
      {.id = "cpu.threads-exceed-limit"_id,
       .subjects = {Subject::cpu(Subject::kCores)},
       .severity = Severity::warning,
       .title =
           fmt::format("The program ran {} with {} threads, and {}", models_name(sessions),
                       first.threads.value_or(0), cpu_limit_text(cpu, cores_of(first).value_or(INT_MAX))),
       .evidence = {fmt::format(
           "the session for {} {}", session_name(first),
           is_in_options ? "sets intra_op_num_threads"
           : first.threads_from == ThreadSetting::variable
               ? "takes the number from ORT_INTRA_OP_NUM_THREADS"
               : "has the default, which is one thread for each of the machine's cores")}},
      thread_remedies(context.knowledge, runtime != nullptr ? runtime->version.value_or("") : "", fitting)};
  // The options override the variable.
  if (is_in_options) issue.remedies = {{.text = fmt::format("Change intra_op_num_threads to {}.", fitting)}};
  found.push_back(std::move(issue));
}

}  // namespace ortvet
