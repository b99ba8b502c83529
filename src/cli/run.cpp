// `ortvet run`: the user's program with the hooks in it, and then a check of the environments that it used.
#include <cerrno>

#include "app/anonymous.h"
#include "app/goal_devices.h"
#include "app/inputs.h"
#include "cli/check_request.h"
#include "cli/console.h"
#include "cli/progress.h"
#include "explain/explain_run.h"
#include "platform/exit_hook.h"
#include "platform/files.h"
#include "platform/foreground.h"
#include "platform/scratch.h"
#include "render/render.h"
#include "watch/hooks.h"
#include "watch/observation.h"

namespace ortvet {
namespace {

// As in a shell.
constexpr int kExitCannotRun = 126;
constexpr int kExitNotFound = 127;

/// All that can be wrong with the call is found here, before the program starts.
struct RunRequest {
  const Invocation& invocation;
  Format<Report> format;
  GoalOptions words;
  Goal goal;
  std::optional<Snapshot> snapshot;
};

Result<RunRequest> read_run_request(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  if (arguments.command.empty() == !arguments.pid)
    return fail("give either a command, as in 'ortvet run -- python app.py', or --pid");
  if (arguments.where.snapshot == "-")
    return fail("--snapshot cannot be standard input, which is the program's");
  const auto format = format_named<Report>(arguments.format);
  ORTVET_TRY(format);
  const auto words = arguments.profile.empty()
                         ? arguments.goal
                         : with_profile(arguments.goal, arguments.profile, invocation.settings.profile);
  ORTVET_TRY(words);
  // A profile's model, install or build says nothing about the program.
  RunRequest request{
      invocation, *format, {.require = words->require, .ignore = words->ignore, .strict = words->strict}};
  auto goal = parse_goal(request.words, *invocation.knowledge, {});
  ORTVET_TRY(goal);
  if (goal->training || goal->dlpack)
    return fail("'run' can require providers, gpu, npu and CPU features; use 'ortvet check' for the rest");
  request.goal = *std::move(goal);
  if (!arguments.where.snapshot.empty()) {
    auto snapshot = load_snapshot(arguments.where.snapshot);
    ORTVET_TRY(snapshot);
    request.snapshot = *std::move(snapshot);
  }
  // As with a shell's ">", an earlier report must not outlast a run that is killed.
  if (!arguments.output.empty() && arguments.output != "-") ORTVET_TRY(overwrite_file(arguments.output, ""));
  return request;
}

Snapshot check_environments(const RunRequest& request, const Observation& observation,
                            const std::stop_token& stop) {
  if (request.snapshot) return *request.snapshot;
  const Invocation& invocation = request.invocation;
  const ProgressLine progress("Checking the environment; press Ctrl-C to skip this");
  Scope scope{.with_kernels = false,
              .with_onnx = false,
              .devices = devices_to_try(request.words, *invocation.knowledge)};
  if (!invocation.arguments.no_probe) scope.chosen = targets_to_check(observation);
  for (const WatchedSession& session : observation.run.seen_sessions()) {
    for (const auto& [provider, error] : session.provider_errors) {
      if (session.devices.contains(provider))
        scope.devices.push_back({provider, session.devices.at(provider)});
    }
  }
  Host host = invocation.host;
  host.files_only = invocation.arguments.no_probe || invocation.arguments.pid;
  Snapshot snapshot =
      Scanner(host, scope, invocation.knowledge).scan(Scanner::Depth::everything, stop).snapshot;
  if (!stop.stop_requested()) return snapshot;
  host.files_only = true;
  return Scanner(host, {}, invocation.knowledge).scan(Scanner::Depth::everything).snapshot;
}

Result<> write_report(const RunRequest& request, const Report& report) {
  const Arguments& arguments = request.invocation.arguments;
  const auto text_for = [&](std::FILE* stream) {
    return request.format.render(report,
                                 style_for(stream, request.invocation.host.variables, arguments.verbose));
  };
  if (arguments.output == "-") return print(text_for(stdout));
  Result<> saved;
  if (!arguments.output.empty())
    saved = overwrite_file(arguments.output, request.format.render(report, {.verbose = arguments.verbose}));
  // The program cannot simply be run again, so a report that cannot be saved is printed. The empty line ends
  // a line that the program left unfinished.
  if (arguments.output.empty() || !saved) print_stderr((arguments.pid ? "" : "\n") + text_for(stderr));
  return saved;
}

/// Returns the report's status.
Result<Status> report_on(const RunRequest& request, const Observation& observation) {
  // A signal cuts the check short, and ends ortvet only after the report.
  std::stop_source interrupted;
  std::mutex working;
  const ExitHook hook([&] {
    interrupted.request_stop();
    const std::scoped_lock wait(working);
  });
  const std::scoped_lock lock(working);
  const Knowledge& knowledge = *request.invocation.knowledge;
  Question question{check_environments(request, observation, interrupted.get_token()), request.goal};
  question.goal.run = std::make_shared<ProgramRun>(link_to_facts(observation, question.snapshot.facts));
  if (request.snapshot) {
    std::erase_if(question.snapshot.facts.environments, [&](const Environment& one) {
      return find_by(question.goal.run->runtimes, &LoadedRuntime::environment, one.id) == nullptr;
    });
  }
  if (request.invocation.arguments.anonymous) question = anonymous(question, knowledge);
  const Report report = diagnose_run(question.snapshot, question.goal, knowledge);
  ORTVET_TRY(write_report(request, report));
  return report.status;
}

Result<int> inspect_process(const RunRequest& request, std::int64_t pid) {
  const auto observation = read_process_maps(request.invocation.host, *request.invocation.knowledge, pid);
  ORTVET_TRY(observation);
  const auto status = report_on(request, *observation);
  ORTVET_TRY(status);
  return exit_status(*status);
}

Observation observe(const Invocation& invocation, const std::string& records, const ProgramEnding& ending) {
  Observation observation = read_records(invocation.host, *invocation.knowledge, records);
  ProgramRun& run = observation.run;
  run.program = invocation.arguments.command.front();
  run.exit_status = ending.exit_status();
  if (ending.outcome.end == Outcome::End::signalled) run.signal = ending.outcome.signal_name();
  run.was_stopped = ending.was_stopped;
  run.error_output = ending.error_output;
  note_obstacles(invocation.host, invocation.arguments.command, run);
  return observation;
}

}  // namespace

Result<int> run_program(const Invocation& invocation) {
  const auto request = read_run_request(invocation);
  ORTVET_TRY(request);
  if (const auto pid = invocation.arguments.pid) return inspect_process(*request, *pid);

  auto records = ScratchFolder::make(invocation.host.variables, std::nullopt);
  ORTVET_TRY(records);
  const auto variables = install_hooks(invocation.host.variables, records->path());
  ORTVET_TRY(variables);
  const auto ending = run_in_foreground(invocation.arguments.command, *variables);
  if (!ending) {
    print_error(ending.error().message);
    return ending.error().code == ENOENT ? kExitNotFound : kExitCannotRun;
  }
  const Observation observation = observe(invocation, records->path(), *ending);
  records = ScratchFolder();

  const auto status = report_on(*request, observation);
  if (!status) print_error(status.error().message);
  repeat_signal(*ending);
  if (ending->exit_status() != 0) return ending->exit_status();
  if (!status) return kExitWrongCall;
  return request->words.require.empty() && !request->words.strict ? 0 : exit_status(*status);
}

}  // namespace ortvet
