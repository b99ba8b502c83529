#include "checks/run/run_view.h"

#include "checks/checks.h"
#include "checks/providers/devices.h"

namespace ortvet {
namespace {

constexpr std::size_t kMaxSessionLines = 4;

bool is_accelerator(const Knowledge& knowledge, const std::string& name) {
  const Provider* provider = knowledge.provider(name);
  return provider == nullptr || (provider->name != kCpuProvider && !provider->remote);
}

bool is_device_kind(const std::string& device) { return is_in(device, {"CPU", "GPU", "NPU"}); }

Usage usage_of_kind(const EnvironmentView& view, const WatchedSession& session, const std::string& name,
                    const std::string& kind) {
  const std::string device = device_in(session, name);
  if (is_device_kind(device)) return device == kind ? Usage::used : Usage::not_used;
  const Provider* provider = view.knowledge.provider(name);
  if (provider == nullptr) return Usage::not_seen;
  // WebGPU also runs on a software renderer.
  if (provider->vendor.empty() && kind != "CPU" && !may_have_device(view.facts, kind)) return Usage::not_used;
  if (provider->other_devices.empty()) return provider->device == kind ? Usage::used : Usage::not_used;
  return kind == "CPU" || provider->can_use(kind) ? Usage::not_seen : Usage::not_used;
}

std::string short_names(const Strings& providers, const std::map<std::string, std::string>& devices = {}) {
  Strings names;
  for (const std::string& name : providers)
    names.push_back(requirement_name({name, devices.contains(name) ? devices.at(name) : ""}));
  return prose_list(names);
}

}  // namespace

Sessions sessions_in(const EnvironmentView& view) {
  Sessions sessions;
  for (const WatchedSession& session : view.goal.run->seen_sessions()) {
    if (session.environment.value_or("") == view.environment.id) sessions.push_back(&session);
  }
  return sessions;
}

std::vector<RunRequirement> run_requirements(const Goal& goal) {
  std::vector<RunRequirement> all;
  for (const std::string& provider : goal.providers) {
    for (const std::string& device :
         is_in(provider, goal.program_providers) ? Strings() : goal.devices_of(provider))
      all.push_back({provider, device});
  }
  for (const std::string& kind : goal.devices) all.push_back({"", kind});
  return all;
}

std::string requirement_name(const RunRequirement& requirement) {
  const auto& [provider, device] = requirement;
  if (provider.empty()) return (device == "NPU" ? "an " : "a ") + device;
  return short_provider_name(provider) +
         (device.empty() ? "" : (is_device_kind(device) ? " on the " : " on device ") + device);
}

Usage usage_in(const EnvironmentView& view, const WatchedSession& session,
               const RunRequirement& requirement) {
  const auto& [provider, device] = requirement;
  if (session.error) return Usage::not_used;
  if (provider == kCpuProvider) return Usage::used;
  if (!session.providers_used) return Usage::not_seen;
  Usage best = Usage::not_used;
  for (const std::string& name : active_accelerators(view.knowledge, session)) {
    if (!provider.empty() && name != provider) continue;
    const std::string own = device_in(session, name);
    if (device.empty()) return Usage::used;
    if (is_device_kind(device)) {
      best = std::max(best, usage_of_kind(view, session, name, device));
    } else if (parse_int(own) || (own.empty() && is_in(name, session.providers_requested))) {
      best = std::max(best, parse_int(own).value_or(0) == parse_int(device) ? Usage::used : Usage::not_used);
    } else {
      best = std::max(best, Usage::not_seen);
    }
  }
  return best;
}

Usage usage_in_program(const EnvironmentView& view, const RunRequirement& requirement) {
  const ProgramRun& run = *view.goal.run;
  const auto has_run = [](const WatchedSession& session) { return session.runs > session.failed_runs; };
  const bool any_was_called = std::ranges::any_of(
      run.seen_sessions(), [](const WatchedSession& session) { return session.runs > 0; });
  Usage best = run.not_watched.empty() && run.sessions ? Usage::not_used : Usage::not_seen;
  for (const WatchedSession& session : run.seen_sessions()) {
    if (has_run(session) || !any_was_called) best = std::max(best, usage_in(view, session, requirement));
  }
  return best;
}

Strings lost_providers(const Knowledge& knowledge, const WatchedSession& session) {
  Strings lost;
  for (const std::string& name : session.providers_requested) {
    const bool is_lost = session.providers_used ? !is_in(name, *session.providers_used)
                                                : session.provider_errors.contains(name);
    if (is_lost && is_accelerator(knowledge, name)) lost.push_back(name);
  }
  return lost;
}

Strings active_accelerators(const Knowledge& knowledge, const WatchedSession& session) {
  Strings active = session.providers_used.value_or(Strings());
  std::erase_if(active, [&](const std::string& name) {
    return !is_accelerator(knowledge, name) ||
           (session.nodes && session.nodes->contains(name) && session.nodes->at(name) == 0);
  });
  return active;
}

bool is_expected_fallback(const EnvironmentView& view, const WatchedSession& session,
                          const std::string& provider) {
  const Provider* known = find_by(view.knowledge.providers.provider, &Provider::name, provider);
  if (!active_accelerators(view.knowledge, session).empty()) return true;
  if (known == nullptr) return false;
  if (!known->exists_on(view.facts.system.os)) return true;
  const Runtime* runtime = view.imported();
  const bool was_installed_for_it = runtime != nullptr && is_in(provider, runtime->providers) &&
                                    !is_in("any", known->optional_on) && takes_packages(view.environment);
  const Vendor* vendor = find_by(view.knowledge.accelerators.vendor, &Vendor::name, known->vendor);
  const bool has_device = vendor != nullptr
                              ? has_device_of(view.facts, *vendor)
                              : known->device.empty() || may_have_device(view.facts, known->device);
  return !was_installed_for_it && !has_device;
}

std::string device_in(const WatchedSession& session, const std::string& provider) {
  const std::string given = session.devices.contains(provider) ? session.devices.at(provider) : "";
  // OpenVINO also takes "GPU.1" and "GPU_FP16".
  const std::string kind = upper(given.substr(0, given.find_first_of("._")));
  return is_device_kind(kind) ? kind : given;
}

std::string session_name(const WatchedSession& session) {
  const auto& place = session.called_from ? session.called_from : session.source;
  return (session.model ? base_name(*session.model) : session.model_name()) +
         (place ? " (" + *place + ")" : "");
}

std::string models_name(const Sessions& sessions) {
  Strings names;
  for (const WatchedSession* session : sessions) names.push_back(session->model_name());
  remove_repeats(names);
  return names.size() == 1 ? base_name(names.front()) : counted(names.size(), "model");
}

Strings session_evidence(const Sessions& sessions) {
  Strings lines;
  for (const WatchedSession* session : sessions) {
    if (lines.size() == kMaxSessionLines) {
      lines.push_back("and " + counted(sessions.size() - kMaxSessionLines, "more session"));
      break;
    }
    const Strings& asked = session->providers_requested;
    const std::string outcome = session->error            ? "could not be made"
                                : session->providers_used ? "got " + short_names(*session->providers_used)
                                                          : "left the choice to the runtime";
    lines.push_back(fmt::format("the session for {} asked for {}, and {}", session_name(*session),
                                asked.empty() ? "no provider" : short_names(asked, session->devices),
                                outcome));
  }
  return lines;
}

Goal with_providers_of_program(const EnvironmentView& view) {
  Goal goal = view.goal;
  std::erase_if(goal.devices,
                [&](const std::string& kind) { return usage_in_program(view, {"", kind}) == Usage::used; });
  if (!goal.devices.empty()) {
    goal = with_providers_for_devices(
        {view.facts, view.environment, goal, view.knowledge, view.readings, view.today});
  }
  goal.devices = view.goal.devices;
  for (const WatchedSession* session : sessions_in(view)) {
    for (const std::string& name : lost_providers(view.knowledge, *session)) {
      const bool is_known = find_by(view.knowledge.providers.provider, &Provider::name, name) != nullptr;
      if (!is_known || is_in(name, goal.providers) || is_expected_fallback(view, *session, name)) continue;
      const std::string device = device_in(*session, name);
      goal.providers.push_back(name);
      goal.provider_devices.push_back({name, is_device_kind(device) || parse_int(device) ? device : ""});
    }
  }
  for (const std::string& name : goal.providers) {
    if (!is_in(name, view.goal.providers)) goal.program_providers.push_back(name);
  }
  return goal;
}

}  // namespace ortvet
