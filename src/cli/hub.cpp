// The hub, and the two commands that copy its data.
#include <spdlog/spdlog.h>

#include <cerrno>

#include "cli/console.h"
#include "cli/server_runner.h"
#include "http/routes.h"
#include "hub/fleet_watcher.h"
#include "platform/files.h"
#include "platform/signals.h"
#include "platform/terminal.h"
#include "store/state_folder.h"
#include "store/transfer.h"

namespace ortvet {
namespace {

Result<> check_database_url(const std::string& url) {
  if (Database::is_postgres_url(url)) return {};
  return fail(
      "--database takes a URL such as postgresql://USER@HOST/NAME; SQLite is kept in the --state directory");
}

BannerRows hub_banner(const Listening& listening, const std::map<Role, KnownToken>& tokens) {
  const auto token_of = [&](Role role, const char* otherwise) {
    return tokens.contains(role) ? tokens.at(role) : KnownToken::in_variable("", otherwise);
  };
  const KnownToken join = token_of(Role::join, "ORTVET_JOIN_TOKEN");
  const bool is_exposed = listening.url.starts_with("http://") && !is_loopback(listening.address.host);
  if (is_exposed)
    spdlog::warn(
        "tokens cross the network in the clear; give --tls-cert and --tls-key, or put a TLS proxy in front");
  const bool is_plain_word = std::ranges::all_of(join.token, is_alnum) && !join.token.empty();
  const std::string shown = is_terminal(stdout) && is_plain_word ? join.token : join.in_shell;
  return {{"Dashboard", dashboard_link(listening, token_of(Role::admin, "").token)},
          {"Join",
           fmt::format("{} ortvet serve --hub {}{}",
                       kWindows ? "$env:ORTVET_JOIN_TOKEN = \"" + shown + "\";"
                                : "ORTVET_JOIN_TOKEN=" + (shown == join.token ? shown : '"' + shown + '"'),
                       listening.url, is_exposed ? " --allow-http" : "")},
          {"Gate", gate_line(listening, token_of(Role::reader, "ORTVET_READ_TOKEN").in_shell,
                             "fleet/gate?require=cpu")}};
}

}  // namespace

Result<int> run_hub(const Invocation& invocation) {
  hold_stop_signals();
  start_log(invocation);
  const Settings& settings = invocation.settings;
  const bool is_shared = !settings.database.empty();
  if (is_shared) ORTVET_TRY(check_database_url(settings.database));
  auto webhooks = open_webhooks(settings);
  ORTVET_TRY(webhooks);
  auto listening = listen(settings);
  ORTVET_TRY(listening);
  if (is_shared) ORTVET_TRY(make_private_folder(settings.state));
  const auto state = is_shared ? StateFolder() : StateFolder::open(settings.state, StateFolder::kHubDatabase);
  ORTVET_TRY(state);
  auto connections =
      Connections::open(is_shared ? settings.database : state->database_path(), is_stop_signal_pending);
  if (!connections && is_stop_signal_pending()) return 0;
  ORTVET_TRY(connections);
  Hub hub(*std::move(connections), *std::move(webhooks), settings, *invocation.knowledge);
  auto tokens = hub.tokens.set_up(invocation.host.variables);
  if (!tokens && tokens.error().code == EILSEQ)
    tokens = hub.tokens.set_up_without_database(invocation.host.variables);
  ORTVET_TRY(tokens);

  Uploads uploads(settings.state, settings.upload_quota);
  Service service{
      hub_routes(),
      {[&](const std::string& token) { return hub.tokens.identify(token); }, settings.allowed_hosts,
       [&](const std::string& token) { return hub.tokens.identify_as_last_known(token); }},
      *invocation.knowledge,
      settings,
      invocation.host,
      uploads,
      hub.events,
      nullptr,
      nullptr,
      &hub};
  const FleetWatcher watcher(hub);
  return serve_until_stopped(invocation, *listening, service, hub_banner(*listening, *tokens),
                             [&] { hub.stop(); });
}

Result<int> run_migrate(const Invocation& invocation) {
  const Settings& settings = invocation.settings;
  ORTVET_TRY(check_database_url(settings.database));
  if (!is_file(settings.state + "/" + StateFolder::kHubDatabase))
    return fail("{} holds no {}; name the hub's directory with --state", settings.state,
                StateFolder::kHubDatabase);
  const auto state = StateFolder::open(settings.state, StateFolder::kHubDatabase);
  ORTVET_TRY(state);
  const auto counts = copy_hub(state->database_path(), settings.database);
  ORTVET_TRY(counts);
  ORTVET_TRY(print(
      fmt::format("Copied {} and {} to {}. Start the hub with that --database; {} still holds them too.\n",
                  counted(counts->at("devices"), "device"), counted(counts->at("snapshots"), "snapshot"),
                  Database::describe(settings.database), state->database_path())));
  return 0;
}

Result<int> run_backup(const Invocation& invocation) {
  const Settings& settings = invocation.settings;
  const std::string& file = invocation.arguments.backup_file;
  if (file.empty()) return fail("name the file to write; see 'ortvet backup --help'");
  if (!settings.database.empty()) return fail("this hub's data is in PostgreSQL; back it up with pg_dump");
  for (const char* name : {StateFolder::kHubDatabase, StateFolder::kMachineDatabase}) {
    const std::string path = path_in(settings.state, name);
    if (!is_file(path)) continue;
    ORTVET_TRY(back_up(path, absolute_path(file, invocation.host.cwd)));
    ORTVET_TRY(print(fmt::format("Copied {} to {}\n", path, file)));
    return 0;
  }
  return fail("{} holds no database; name the directory with --state", settings.state);
}

}  // namespace ortvet
