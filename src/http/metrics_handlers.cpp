#include "app/goal.h"
#include "diagnose/diagnose.h"
#include "http/handlers.h"
#include "hub/policy_states.h"
#include "render/prometheus.h"

namespace ortvet {
namespace {

/// Left out if the database fails, which has a metric of its own.
void expose_events(Exposition& out, Service& service) {
  auto open = service.events.store.count_open();
  const auto webhooks = open ? service.events.webhooks.states() : open.error();
  if (!webhooks) return;
  out.metric("open_events",
             "Events whose device has not recovered. The profile is empty for the verdict with no goal.");
  if (service.hub != nullptr) open->try_emplace({"", "silent"}, 0);
  open->try_emplace({"", "regressed"}, 0);
  for (const auto& [name, words] : service.settings.profile) open->try_emplace({name, "regressed"}, 0);
  for (const auto& [key, count] : *open)
    out.sample({{"profile", key.first}, {"kind", key.second}}, static_cast<double>(count));
  expose(*webhooks, out);
}

Response with_server_metrics(Exposition& out, Service& service) {
  out.metric("build_info", "The version of ortvet, and the date of its knowledge.");
  out.sample(
      {{"version", std::string(product_version())}, {"knowledge_date", service.knowledge.releases.date}}, 1);
  out.metric("http_requests_total", "Requests that were answered, by route and status.");
  for (const auto& [key, count] : service.counts.all())
    out.sample({{"route", key.first}, {"code", std::to_string(key.second)}}, static_cast<double>(count));
  return {200, kPrometheusMediaType, out.text()};
}

/// A profile that cannot be checked is unknown, for example because its model is missing.
Status profile_status(const Policy& policy, const Snapshot& snapshot, const Knowledge& knowledge) {
  const auto goal = policy.parts ? goal_for(policy.words, *policy.parts, knowledge, snapshot.facts,
                                            select_default_environment)
                                 : policy.parts;
  return goal ? diagnose(snapshot, *goal, knowledge).status : Status::unknown;
}

}  // namespace

Result<Response> get_daemon_metrics(const Request& /*request*/, Service& service) {
  // A scrape times out within seconds, so it does not wait for a scan.
  const Monitor::State state = service.monitor->state();
  Exposition out;
  expose(state.latest ? diagnose(state.latest->scan.snapshot, {}, service.knowledge)
                      : Report{.status = Status::unknown},
         out);
  out.metric("profile_status", "The verdict of each profile, as at its gate: 1 for the current status.");
  for (const auto& [name, words] : service.settings.profile)
    out.status({{"profile", name}}, state.latest
                                        ? profile_status(*service.events.policies.find(name),
                                                         state.latest->scan.snapshot, service.knowledge)
                                        : Status::unknown);
  out.metric("scans_total", "Scans that have ended.");
  out.sample({}, static_cast<double>(state.scans));
  if (state.latest) {
    out.metric("last_scan_timestamp_seconds", "When the last scan ended.");
    out.sample({}, static_cast<double>(state.latest->ended_at));
    out.metric("last_scan_duration_seconds", "How long the last scan took.");
    out.sample({}, static_cast<double>(state.latest->took_ms) / 1000);
    out.metric("history_failing", "1 if the last scan could not be stored.");
    out.sample({}, check_history(service) ? 0 : 1);
  }
  expose_events(out, service);
  return with_server_metrics(out, service);
}

Result<Response> get_hub_metrics(const Request& /*request*/, Service& service) {
  const auto fleet = answer_policies(*service.hub);
  Exposition out;
  if (fleet) {
    expose(fleet->front().fleet, out);
    std::map<std::string, FleetReport> profiles;
    for (const auto& [policy, answer] : std::span(*fleet).subspan(1)) profiles[policy->name] = answer;
    expose(profiles, out);
    expose_events(out, service);
  } else {
    log_failure(fleet.error());
  }
  out.metric("database_up", "1 if the database can be read. At 0, the fleet's metrics are absent.");
  out.sample({}, fleet ? 1 : 0);
  out.metric("history_failing",
             "1 if the last write to the database failed, or the database cannot be read.");
  out.sample({}, !fleet || service.hub->connections->is_failing() ? 1 : 0);
  return with_server_metrics(out, service);
}

}  // namespace ortvet
