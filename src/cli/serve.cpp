// The two commands that keep a machine's history and can report to a hub: `serve`, and `push`, which reports
// once.
#include "agent/agent.h"
#include "app/goal_devices.h"
#include "app/inputs.h"
#include "cli/check_request.h"
#include "cli/console.h"
#include "cli/server_runner.h"
#include "net/token.h"
#include "store/state_folder.h"

#include "http/routes.h"
#include "platform/scratch.h"
#include "platform/signals.h"

namespace ortvet {
namespace {

constexpr int kHeartbeatSeconds = 60;
constexpr int kPushSeconds = 3600;

Result<Monitor::Probe> probe_for(const Invocation& invocation) {
  const TargetOptions& where = invocation.arguments.where;
  if (!where.snapshot.empty()) {
    const auto snapshot = load_snapshot(where.snapshot);
    ORTVET_TRY(snapshot);
    return Monitor::Probe([scan = Scan{*snapshot}](Scanner::Depth /*depth*/, const std::stop_token& /*stop*/,
                                                   const Scanner::Progress& /*progress*/) { return scan; });
  }
  auto scope = scope_for(where, Fallback::configured_and_discovered, invocation.settings, invocation.host);
  ORTVET_TRY(scope);
  for (const auto& [name, profile] : invocation.settings.profile)
    std::ranges::copy(devices_to_try(profile, *invocation.knowledge), std::back_inserter(scope->devices));
  scope->install_wait = std::chrono::seconds(invocation.settings.install_wait);
  const auto scanner = std::make_shared<Scanner>(invocation.host, *scope, invocation.knowledge);
  return Monitor::Probe(
      [scanner](Scanner::Depth depth, const std::stop_token& stop, const Scanner::Progress& progress) {
        return scanner->scan(depth, stop, progress);
      });
}

/// Whether this command runs the models of the settings' profiles.
Result<bool> wants_trials(const Invocation& invocation) {
  const TargetOptions& where = invocation.arguments.where;
  if (!has_trial_profiles(invocation.settings) || !where.snapshot.empty()) return false;
  if (!where.names_any() && invocation.settings.environment.empty())
    return fail(
        "a profile has try = true, but models are tried only in configured environments; add an "
        "[[environment]], or --python");
  return true;
}

std::optional<Snapshot> last_stored(History& history) {
  const auto newest = history.list(std::numeric_limits<std::int64_t>::max(), 1).value_or({});
  const auto document = newest.empty() ? std::nullopt : history.document(newest.front().id).value_or({});
  auto snapshot = parse_snapshot(document.value_or(""));
  return snapshot ? std::optional(*std::move(snapshot)) : std::nullopt;
}

/// Waits for the installs that are in progress, each for `install_wait` at most.
Snapshot scan_after_installs(const Monitor::Probe& probe) {
  Scan scan = probe(Scanner::Depth::everything, {}, {});
  for (const PendingInstall& install : scan.installs) print_error(install.message());
  while (!scan.is_complete) {
    std::this_thread::sleep_for(kInstallPoll);
    if (scan.may_have_settled()) scan = probe(Scanner::Depth::changes, {}, {});
  }
  return std::move(scan.snapshot);
}

Result<KnownToken> token_for(const Invocation& invocation, const Address& address) {
  const auto given = token_in_variable(invocation.host.variables, "ORTVET_TOKEN");
  ORTVET_TRY(given);
  if (!given->empty()) return KnownToken::in_variable(*given, "ORTVET_TOKEN");
  if (is_loopback(address.host)) return KnownToken{};
  const std::string path = path_in(invocation.settings.state, "token");
  const auto token = token_in_file(path, true);
  ORTVET_TRY(token);
  return KnownToken::in_file(*token, path);
}

Result<std::unique_ptr<HubUploader>> uploader_for(const Invocation& invocation, const StateFolder& state,
                                                  int interval) {
  return HubUploader::make(invocation.settings, invocation.host.variables, state.database_path(), interval,
                           invocation.arguments.rejoin);
}

}  // namespace

Result<int> run_serve(const Invocation& invocation) {
  hold_stop_signals();
  start_log(invocation);
  const Settings& settings = invocation.settings;
  const bool live = invocation.arguments.where.snapshot.empty();
  auto probe = probe_for(invocation);
  ORTVET_TRY(probe);
  const auto tries = wants_trials(invocation);
  ORTVET_TRY(tries);
  auto webhooks = open_webhooks(settings);
  ORTVET_TRY(webhooks);
  auto listening = listen(settings);
  ORTVET_TRY(listening);
  // A daemon that stores nothing leaves the state directory free for another daemon.
  const auto state = live || !settings.hub.empty()
                         ? StateFolder::open(settings.state, StateFolder::kMachineDatabase)
                         : StateFolder();
  ORTVET_TRY(state);
  const auto token = token_for(invocation, listening->address);
  ORTVET_TRY(token);
  // Another machine's snapshot does not belong in this machine's history.
  const std::string database_path = live ? state->database_path() : ":memory:";
  const auto history = History::open(database_path, settings.history_limit);
  ORTVET_TRY(history);
  const auto database = SharedDatabase::open_for_machine(database_path);
  ORTVET_TRY(database);
  Events events(*database, false, *std::move(webhooks), settings, *invocation.knowledge, &invocation.host);
  TrialScheduler trials(invocation.host, settings, *invocation.knowledge);
  if (*tries) {
    if (const auto stored = last_stored(**history)) trials.recall(*stored);
    probe = trials.watching(*std::move(probe));
  }
  std::optional<Agent> agent;
  if (!settings.hub.empty()) {
    auto uploader = uploader_for(invocation, *state, kHeartbeatSeconds);
    ORTVET_TRY(uploader);
    probe = agent.emplace(*std::move(uploader)).watching(*std::move(probe));
  }

  Monitor monitor(*std::move(probe), **history, settings);
  MachineWatcher watcher(monitor, **history, events, settings, *invocation.knowledge);
  std::jthread reporting = agent ? agent->start(monitor) : std::jthread();
  std::jthread trying = *tries ? trials.start(monitor) : std::jthread();
  // The state directory is on a disk, while /tmp may be in memory.
  Uploads uploads(live ? settings.state : temporary_folder(invocation.host.variables), settings.upload_quota);
  Service service{daemon_routes(),
                  Access::with_token(token->token, settings.allowed_hosts),
                  *invocation.knowledge,
                  settings,
                  invocation.host,
                  uploads,
                  events,
                  &monitor,
                  history->get(),
                  nullptr,
                  live,
                  *tries ? &trials : nullptr,
                  &watcher};
  const bool has_default = invocation.arguments.where.names_any() || !settings.environment.empty();
  const BannerRows rows{
      {"Dashboard", dashboard_link(*listening, token->token)},
      {"Gate", gate_line(*listening, token->in_shell,
                         has_default ? "gate?require=cpu" : "gate?require=cpu&environment=all")}};
  return serve_until_stopped(invocation, *listening, service, rows, [&] {
    reporting.request_stop();
    trying.request_stop();
    events.webhooks.stop();
    monitor.stop();
  });
}

Result<int> run_push(const Invocation& invocation) {
  const Settings& settings = invocation.settings;
  if (settings.hub.empty()) return fail("push needs --hub URL");
  start_log(invocation);
  const auto probe = probe_for(invocation);
  ORTVET_TRY(probe);
  const auto tries = wants_trials(invocation);
  ORTVET_TRY(tries);
  const auto state = StateFolder::open(settings.state, StateFolder::kMachineDatabase);
  ORTVET_TRY(state);
  const auto made = uploader_for(invocation, *state, kPushSeconds);
  ORTVET_TRY(made);
  HubUploader& uploader = **made;
  TrialScheduler trials(invocation.host, settings, *invocation.knowledge);
  const Monitor::Probe scan = *tries ? trials.watching(*probe) : *probe;
  Snapshot snapshot = scan_after_installs(scan);
  while (trials.run_next()) {
  }
  if (*tries) snapshot = scan(Scanner::Depth::changes, {}, {}).snapshot;
  const auto is_new = uploader.enqueue(snapshot);
  if (!is_new) return fail("cannot queue the scan: {}", is_new.error().message);
  const UploadResult round = uploader.deliver(snapshot, {});
  if (round.outcome == UploadResult::Outcome::refused)
    return fail("cannot report to {}: {}", uploader.url(), round.problem);
  if (round.outcome == UploadResult::Outcome::retry_later) {
    print_error(fmt::format(
        "cannot report to {}: {}. The report stays queued for the next push{}", uploader.url(), round.problem,
        round.retry_after.count() > 0 ? fmt::format(", which should wait {} s", round.retry_after.count())
                                      : ""));
    return kExitUnknown;
  }
  ORTVET_TRY(print(fmt::format("Reported {} to {} as device {}\n", *is_new ? "a new snapshot" : "no change",
                               uploader.url(), uploader.device())));
  return 0;
}

}  // namespace ortvet
