#include "watch/session_record.h"

#include <cmath>

#include "formats/python/requirement.h"

namespace ortvet {
namespace {

constexpr std::int64_t kMaxThreads = 100'000;

std::optional<int> small_number(std::optional<std::int64_t> number) {
  return number > 0 ? std::optional(static_cast<int>(std::min(number.value_or(0), kMaxThreads)))
                    : std::nullopt;
}

std::string relative_path(const std::string& path, const std::string& cwd) {
  return cwd.size() > 3 && path.size() > cwd.size() && is_within(path, cwd) ? path.substr(cwd.size() + 1)
                                                                            : path;
}

/// The C API has short names, such as "QNN". Python takes only exact names, so a misspelling is kept there.
void read_providers(const HookRecord& record, bool is_python, const Knowledge& knowledge,
                    WatchedSession& session) {
  const Strings names = record.all("requested");
  Strings devices = record.all("device");
  Strings refusals = record.all("refusal");
  devices.resize(names.size());
  refusals.resize(names.size());
  Strings used = record.all("used");
  for (std::size_t i = 0; i < names.size(); ++i) {
    const Provider* known = is_python ? nullptr : knowledge.provider(names[i]);
    const std::string& name = known != nullptr ? known->name : names[i];
    add_once(session.providers_requested, name);
    if (!devices[i].empty()) session.devices[name] = devices[i];
    if (!refusals[i].empty()) session.provider_errors[name] = refusals[i];
    if (!is_python && refusals[i].empty()) add_once(used, name);
  }
  const Strings placed_on = record.all("placed_on");
  for (const std::string& name : placed_on) {
    if (name != kCpuProvider) add_once(used, name);
  }
  add_once(used, kCpuProvider);
  if (session.error) used.clear();
  if (session.error || !record.text("policy") || !placed_on.empty()) session.providers_used = used;
}

void read_nodes(const HookRecord& record, const std::string& version, const Knowledge& knowledge,
                WatchedSession& session) {
  const Strings providers = record.all("placed_on");
  const Strings counts = record.all("nodes");
  if (providers.empty() || providers.size() != counts.size()) return;
  std::map<std::string, std::int64_t> nodes;
  for (const std::string& name : session.providers_used.value_or(Strings())) {
    const Provider* provider = knowledge.provider(name);
    if (provider != nullptr && !satisfies(version, provider->lists_nodes_in)) return;
    nodes[name] = 0;
  }
  for (std::size_t i = 0; i < providers.size(); ++i) nodes[providers[i]] = parse_int(counts[i]).value_or(0);
  session.nodes = std::move(nodes);
}

void read_threads(const HookRecord& record, const SessionSetting& setting, const Knowledge& knowledge,
                  WatchedSession& session) {
  session.allowed_cores = small_number(record.number("cores"));
  const std::string& releases = knowledge.releases.thread_variable;
  const auto from_options = small_number(record.number("threads"));
  const auto from_variable =
      !releases.empty() && satisfies(setting.runtime_version, releases)
          ? small_number(parse_int(variable(setting.variables, "ORT_INTRA_OP_NUM_THREADS")))
          : std::nullopt;
  if (record.text("shares_threads")) {
    session.threads_from = ThreadSetting::shared;
  } else if (from_options || from_variable) {
    session.threads_from = from_options ? ThreadSetting::options : ThreadSetting::variable;
    session.threads = from_options ? from_options : from_variable;
  }
}

}  // namespace

WatchedSession read_session(const HookRecord& record, const SessionSetting& setting, const Host& host,
                            const Knowledge& knowledge) {
  WatchedSession session{.model_bytes = record.number("model_bytes"), .error = record.text("error")};
  if (const auto model = record.path("model")) session.model = relative_path(*model, host.cwd);
  if (const auto source = record.text("source")) session.source = short_path(*source, host.cwd);
  if (const auto caller = record.text("called_from")) session.called_from = short_path(*caller, host.cwd);
  if (const auto package = record.text("package")) session.package = package->substr(0, package->find('.'));
  read_providers(record, setting.is_python, knowledge, session);
  read_nodes(record, setting.runtime_version, knowledge, session);
  read_threads(record, setting, knowledge, session);
  return session;
}

bool is_same_session(const WatchedSession& one, const WatchedSession& other) {
  const auto identity = [](const WatchedSession& own) {
    return std::tie(own.model, own.model_bytes, own.source, own.called_from, own.runtime,
                    own.providers_requested, own.providers_used, own.devices, own.threads, own.threads_from,
                    own.error);
  };
  return identity(one) == identity(other);
}

void add_counts(const SlotCounts& counts, WatchedSession& session) {
  const auto add_time = [](double& milliseconds, std::int64_t nanoseconds) {
    milliseconds = std::round((milliseconds * 1e3) + (static_cast<double>(nanoseconds) / 1e3)) / 1e3;
  };
  ++session.processes;
  session.created += counts.created;
  session.runs += counts.runs;
  session.failed_runs += counts.failed_runs;
  add_time(session.load_ms, counts.load_ns);
  add_time(session.run_ms, counts.run_ns);
  session.most_created = std::max(session.most_created, counts.created);
  session.most_replaced = std::max(session.most_replaced, counts.replaced);
}

std::string short_path(const std::string& path, const std::string& cwd) {
  for (const std::string_view folder : {"site-packages", "dist-packages"}) {
    if (const auto at = path.rfind(folder); at != std::string::npos && at + folder.size() < path.size())
      return path.substr(at + folder.size() + 1);
  }
  return relative_path(path, cwd);
}

}  // namespace ortvet
