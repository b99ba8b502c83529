// Settings come from flags, then ORTVET_* variables, then a file. config/ortvet.toml says what each one
// means.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "app/goal_options.h"
#include "core/result.h"
#include "ortvet/fields.h"
#include "platform/variables.h"

namespace ortvet {

struct ConfiguredEnvironment {
  std::string python;
  std::string library;
  std::string user;
  std::string cwd;
  Variables env;
  bool preload_dlls = false;
  std::string project;
  std::string program;
  ORTVET_FIELDS(python, library, project, program, user, cwd, env, preload_dlls)
};

struct WebhookSettings {
  std::string url;
  /// "json" or "slack".
  std::string format = "json";
  std::string secret_file;
  std::string ca_file;
  ORTVET_FIELDS(url, format, secret_file, ca_file)
};

struct Settings {
  std::string listen;
  std::string state;
  std::string knowledge;
  std::string log_level = "info";
  int scan_interval = 3600;
  int probe_timeout = 60;
  int trial_timeout = 300;
  /// In MiB.
  std::optional<int> trial_memory;
  int request_wait = 90;
  int install_wait = 600;
  int history_limit = 1000;
  int scans_per_minute = 12;
  int upload_quota = 4096;
  bool discover = true;
  Strings search;
  Strings allowed_hosts;
  std::vector<ConfiguredEnvironment> environment;
  Profiles profile;
  std::string tls_cert;
  std::string tls_key;
  std::vector<WebhookSettings> webhook;
  int event_limit = 200'000;

  // Settings of an agent.
  std::string hub;
  std::string name;
  Strings label;
  /// Each command has a default of its own.
  std::optional<int> interval;
  std::string ca_file;
  std::string join_token_file;
  bool allow_http = false;

  // Settings of a hub.
  std::string database;
  int device_history = 20;
  int device_limit = 200'000;
  ORTVET_FIELDS(listen, state, knowledge, log_level, scan_interval, probe_timeout, request_wait, install_wait,
                history_limit, scans_per_minute, upload_quota, discover, search, allowed_hosts, environment,
                profile, tls_cert, tls_key, hub, name, label, interval, ca_file, join_token_file, allow_http,
                database, device_history, device_limit, trial_timeout, trial_memory, webhook, event_limit)
};

struct SettingSources {
  /// By setting name.
  std::map<std::string, std::string> flags;
  /// From --config. Without that flag, ortvet tries the usual places. It never tries the working directory,
  /// because a settings file names programs to run.
  std::string file;
  Variables variables;
  std::string cwd = "/";
  /// By default a hub has its own port and state directory, so that a daemon can run beside it.
  bool for_hub = false;
};

/// Returns absolute paths. An error says where the wrong value came from.
Result<Settings> load_settings(const SettingSources& sources);

/// A message for each ORTVET_* variable that looks like a misspelt setting.
Strings misspelt_variables(const Variables& variables);

}  // namespace ortvet
