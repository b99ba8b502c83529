#include "app/settings.h"

#include "formats/text/toml_codec.h"
#include "net/address.h"
#include "ortvet/protocol.h"
#include "platform/files.h"

namespace ortvet {
namespace {

constexpr int kMaxNumber = 100'000'000;
constexpr std::size_t kMaxWebhooks = 16;

/// Where each setting came from, as the start of an error message.
using Origins = std::map<std::string, std::string>;

std::string variable_name(std::string_view setting) { return "ORTVET_" + upper(setting); }

std::string path_from(const std::string& path, const std::string& base, const Variables& variables) {
  const std::string home = home_folder(variables);
  if (!home.empty() && (path == "~" || path.starts_with("~/") || (kWindows && path.starts_with("~\\"))))
    return absolute_path(home + path.substr(1), base);
  return path.empty() ? path : absolute_path(path, base);
}

void make_absolute(Settings& settings, const std::string& base, const Variables& variables) {
  const auto resolve = [&](std::string& path) { path = path_from(path, base, variables); };
  for (std::string* path : {&settings.state, &settings.knowledge, &settings.tls_cert, &settings.tls_key,
                            &settings.ca_file, &settings.join_token_file})
    resolve(*path);
  std::ranges::for_each(settings.search, resolve);
  for (auto& [name, profile] : settings.profile) {
    resolve(profile.model);
    std::ranges::for_each(profile.models, resolve);
    for (std::string& input : profile.inputs) {
      // An entry is PATH or NAME=PATH.
      const std::size_t start = is_absolute(input) ? 0 : input.find('=') + 1;
      input = input.substr(0, start) + path_from(input.substr(start), base, variables);
    }
    resolve(profile.source);
    std::ranges::for_each(profile.requirements, resolve);
  }
  for (WebhookSettings& webhook : settings.webhook) {
    resolve(webhook.secret_file);
    resolve(webhook.ca_file);
  }
  for (ConfiguredEnvironment& environment : settings.environment) {
    resolve(environment.cwd);
    resolve(environment.library);
    resolve(environment.project);
    resolve(environment.program);
    // A bare name is looked up on PATH.
    if (base_name(environment.python) != environment.python ||
        is_folder(absolute_path(environment.python, base)))
      resolve(environment.python);
  }
}

std::string settings_file(const SettingSources& sources) {
  if (!sources.file.empty()) return sources.file;
  if (std::string named = variable(sources.variables, "ORTVET_CONFIG"); !named.empty()) return named;
  for (const std::string& folder : settings_folders(sources.variables)) {
    if (std::string path = path_in(folder, "ortvet.toml"); file_info(path)) return path;
  }
  return "";
}

/// A profile's labels may be a table, as in the API, or a list, as in the setting `label`.
void turn_labels_into_lists(Json& settings) {
  if (!settings.contains("profile")) return;
  for (Json& profile : settings["profile"]) {
    if (!profile.contains("labels") || !profile["labels"].is_object()) continue;
    const Json table = std::exchange(profile["labels"], Json::array());
    for (const auto& [key, value] : table.items())
      profile["labels"].push_back(key + "=" +
                                  (value.is_string() ? value.get<std::string>() : dump_json(value)));
  }
}

Result<> read_file(const SettingSources& sources, Settings& settings, Origins& origins) {
  const std::string path = settings_file(sources);
  if (path.empty()) return {};
  const auto text = read_input(path, kMiB);
  ORTVET_TRY(text);
  if (const auto decoded = decode_toml(*text, settings, turn_labels_into_lists); !decoded)
    return fail("{}: {}", path, decoded.error().message);
  for (const auto& [name, line] : toml_lines(*text)) origins[name] = fmt::format("{}: line {}", path, line);
  make_absolute(settings, parent_of(absolute_path(path, sources.cwd)), sources.variables);
  return {};
}

template <class T>
Result<> assign(const std::string& text, T& value) {
  if constexpr (std::same_as<T, std::string>) {
    value = text;
  } else if constexpr (std::same_as<T, Strings>) {
    value = split(text, ",");
  } else if constexpr (std::same_as<T, bool>) {
    const auto flag = parse_bool(text);
    if (!flag) return fail("'{}' is neither true nor false", text);
    value = *flag;
  } else if constexpr (std::same_as<T, int>) {
    const auto number = parse_int(trim(text));
    if (!number || !std::in_range<int>(*number)) return fail("'{}' is not a whole number", text);
    value = static_cast<int>(*number);
  } else if constexpr (Optional<T>) {
    return assign(text, value.emplace());
  } else {
    return fail("only a settings file can set this");
  }
  return {};
}

Result<> apply_overrides(const SettingSources& sources, Settings& settings, Origins& origins) {
  Result<> result;
  for_each_field(settings, [&](std::string_view field, auto& value) {
    const std::string name(field);
    const bool flagged = sources.flags.contains(name);
    const std::string text =
        flagged ? sources.flags.at(name) : variable(sources.variables, variable_name(name));
    if (!result || (!flagged && text.empty())) return;
    origins[name] = flagged ? "--" + replace_all(name, "_", "-") : variable_name(name);
    if (const auto assigned = assign(text, value); !assigned)
      result = fail("{}: {}", origins[name], assigned.error().message);
  });
  make_absolute(settings, sources.cwd, sources.variables);
  return result;
}

Result<> validate(const Settings& settings, Origins& origins) {
  Result<> result;
  for_each_field(settings, [&]<class T>(std::string_view name, const T& value) {
    if constexpr (std::same_as<T, int>) {
      if (value < 1 || value > kMaxNumber)
        result = fail("{}: {} must be from 1 to {}", origins[std::string(name)], name, kMaxNumber);
    }
  });
  ORTVET_TRY(result);
  if (const int interval = settings.interval.value_or(1); interval < 1 || interval > kMaxInterval)
    return fail("{}: interval must be from 1 to {}", origins["interval"], kMaxInterval);
  if (settings.trial_memory.value_or(1) < 1)
    return fail("{}: trial_memory must be 1 or more", origins["trial_memory"]);
  if (const auto labels = parse_labels(settings.label); !labels)
    return fail("{}: {}", origins["label"], labels.error().message);
  if (const auto address = Address::parse(settings.listen); !address)
    return fail("{}: {}", origins["listen"], address.error().message);
  if (const Strings levels{"debug", "info", "warning", "error"}; !is_in(lower(settings.log_level), levels)) {
    return fail("{}: log_level must be {}", origins["log_level"], prose_list(levels, "or"));
  }
  for (const auto& [name, profile] : settings.profile) {
    if (name.empty() ||
        !std::ranges::all_of(name, [](char c) { return is_alnum(c) || c == '-' || c == '_'; }))
      return fail("{}: a profile's name is made of letters, digits, - and _", origins["profile." + name]);
    if (profile.try_ && profile.model_paths().empty())
      return fail("{}: a profile with try = true needs a model", origins["profile." + name]);
    if (const auto labels = parse_labels(profile.labels); !labels)
      return fail("{}: {}", origins["profile." + name + ".labels"], labels.error().message);
  }
  for (std::size_t i = 0; i < settings.webhook.size(); ++i) {
    const std::string& origin = origins[fmt::format("webhook[{}]", i)];
    if (i == kMaxWebhooks) return fail("{}: there may be at most {} webhooks", origin, kMaxWebhooks);
    if (settings.webhook[i].url.empty()) return fail("{}: a webhook needs a url", origin);
    if (!is_in(settings.webhook[i].format, {"json", "slack"}))
      return fail("{}: a webhook's format must be json or slack", origin);
  }
  for (std::size_t i = 0; i < settings.environment.size(); ++i) {
    const ConfiguredEnvironment& entry = settings.environment[i];
    if (std::ranges::count(Strings{entry.python, entry.library, entry.project, entry.program}, "") != 3)
      return fail("{}: an environment names either a python or a library or a project or a program",
                  origins[fmt::format("environment[{}]", i)]);
  }
  return {};
}

}  // namespace

Result<Settings> load_settings(const SettingSources& sources) {
  Settings settings{.listen = sources.for_hub ? "127.0.0.1:8742" : "127.0.0.1:8741"};
  Origins origins;
  ORTVET_TRY(read_file(sources, settings, origins));
  ORTVET_TRY(apply_overrides(sources, settings, origins));
  ORTVET_TRY(validate(settings, origins));
  // systemd sets this for a service with StateDirectory=.
  if (settings.state.empty())
    settings.state = text_after(variable(sources.variables, "STATE_DIRECTORY"), "", ":");
  if (settings.state.empty())
    settings.state = path_in(state_parent(sources.variables), sources.for_hub ? "ortvet-hub" : "ortvet");
  return settings;
}

Strings misspelt_variables(const Variables& variables) {
  Strings known{"ORTVET_CONFIG", "ORTVET_TOKEN", "ORTVET_READ_TOKEN", "ORTVET_JOIN_TOKEN",
                "ORTVET_SANDBOXED"};
  for (const std::string& name : split(Settings::kFieldNames, ",")) known.push_back(variable_name(name));
  Strings messages;
  for (const auto& [name, value] : variables) {
    if (!name.starts_with("ORTVET_") || is_in(name, known)) continue;
    if (const std::string hint = did_you_mean(name, known); !hint.empty())
      messages.push_back(fmt::format("{} is not a setting{}", name, hint));
  }
  return messages;
}

}  // namespace ortvet
