#include "app/anonymous.h"
#include "app/goal.h"
#include "app/stale_findings.h"
#include "diagnose/diagnose.h"
#include "explain/explain.h"
#include "explain/origin.h"
#include "http/goal_params.h"
#include "http/handlers.h"
#include "render/dashboard.h"

namespace ortvet {
namespace {

Result<Goal> asked_goal(const Facts& facts, const GoalParams& asked, const Request& request,
                        const Service& service) {
  const auto by_default = service.hub != nullptr          ? select_chosen_or_any
                          : request.route->answer.is_gate ? select_default_environment
                                                          : nullptr;
  return goal_for(asked.words, asked.parts, service.knowledge, facts, by_default);
}

Result<Report> report_on(const SnapshotView& view, const GoalParams& asked, const Request& request,
                         const Service& service) {
  const Knowledge& knowledge = service.knowledge;
  if (!view.snapshot) {
    // A typo is still reported.
    ORTVET_TRY(parse_goal(asked.words, knowledge, {}));
    return mark_stale({.confirmed_at = view.confirmed_at}, view.stale_reason.value_or(Finding{}), knowledge);
  }
  auto goal = asked_goal(view.snapshot->facts, asked, request, service);
  ORTVET_TRY(goal);
  Report report = request.flag("anonymous") ? diagnose_anonymously(*view.snapshot, *goal, knowledge)
                                            : diagnose(*view.snapshot, *goal, knowledge);
  report.confirmed_at = view.confirmed_at;
  return view.stale_reason ? mark_stale(std::move(report), *view.stale_reason, knowledge) : report;
}

/// A cache key, equal for requests with equal answers. Absent if the answer may depend on a file, as with a
/// profile or an upload.
std::optional<std::string> answer_key(const Request& request, const SnapshotView& view) {
  if (!view.scan || request.method == "POST" || request.value("profile")) return std::nullopt;
  std::string key = fmt::format("{} {} {} {}", *view.scan, view.confirmed_at, request.path, request.format);
  for (const auto& [name, value] : request.query) key += fmt::format(" {} {} {}", name, value.size(), value);
  return key;
}

std::optional<std::string> default_environment_id(const SnapshotView& view) {
  Goal goal;
  if (!view.snapshot || !select_default_environment(view.snapshot->facts, goal) || goal.environments.empty())
    return std::nullopt;
  return goal.environments.front();
}

/// The one environment that the log was held against, if there was just one.
std::optional<std::string> environment_of_log(const Report& report, const Facts& facts, const Goal& goal) {
  if (report.environments.size() == 1) return report.environments.front().id;
  const LogOrigin origin = find_origin(report.log.value_or(LogVerdict{}).setting, facts, goal);
  return origin.environments.size() == 1 ? std::optional(origin.environments.front()->id) : std::nullopt;
}

/// `environment` is called only for the dashboard.
Response report_response(const Request& request, const Report& report, const SnapshotView& view,
                         const std::function<std::optional<std::string>()>& environment) {
  if (request.format != kDashboardFormat) return rendered(request, report, report.status);
  DashboardReport answer = dashboard_report(report, environment());
  answer.snapshot = view.id;
  Response response = json_answer(answer);
  response.media_type = media_type_of(request.format);
  return response;
}

Result<LogSummary> receive_log(const Request& request, const Knowledge& knowledge) {
  const auto refusal = [](const Error& error, int status) {
    return fail("cannot explain this log: {}", error.message).with_status(status);
  };
  LogScanner reading(knowledge);
  bool is_empty = true;
  ORTVET_TRY(request.stream_body([&](std::string_view bytes) -> Result<> {
    is_empty = false;
    const auto added = reading.add(bytes);
    return added ? added : refusal(added.error(), 415);
  }));
  auto log = reading.finish();
  if (!log) return refusal(log.error(), is_empty ? 400 : 415);
  return log;
}

}  // namespace

Result<Response> answer_report(const Request& request, Service& service) {
  const auto machine = SnapshotSource::of(request, service);
  ORTVET_TRY(machine);
  const auto asked = read_goal_params(request, service);
  ORTVET_TRY(asked);
  const std::string snapshot = request.value("snapshot").value_or("latest");
  // A request that fits no environment may mean one that is being created, so it waits for all installs.
  const auto selection = [&](const Facts& facts) {
    return asked_goal(facts, *asked, request, service).value_or({}).environments;
  };
  const auto deadline = Clock::now() + std::chrono::seconds(service.settings.request_wait);
  auto view = snapshot == "latest" ? (*machine)->current(selection) : (*machine)->named(snapshot);
  if (view && view->scan && service.trials != nullptr && asked->parts.needs_trials) {
    service.trials->wait_for(asked->parts.profile, deadline);
    view = (*machine)->current(selection);
  }
  ORTVET_TRY(view);
  const auto key = answer_key(request, *view);
  if (const auto known = key ? service.recent_reports.find(*key) : nullptr) return *known;
  const auto report = report_on(*view, *asked, request, service);
  ORTVET_TRY(report);
  Response response = report_response(request, *report, *view, [&] { return default_environment_id(*view); });
  if (key) service.recent_reports.keep(*key, response);
  return response;
}

Result<Response> post_explain(const Request& request, Service& service) {
  const auto machine = SnapshotSource::of(request, service);
  ORTVET_TRY(machine);
  const auto log = receive_log(request, service.knowledge);
  ORTVET_TRY(log);
  const bool probes = !request.flag("no-probe");
  const auto view = probes ? (*machine)->current({}) : SnapshotView{};
  ORTVET_TRY(view);
  // Facts that may be out of date confirm nothing.
  const Snapshot unknown{.probed_at = timestamp_now(), .facts = {.is_target_platform = true}};
  const bool is_known = view->snapshot && !view->stale_reason;
  const Snapshot& snapshot = is_known ? *view->snapshot : unknown;
  Goal goal;
  if (const auto selector = request.value("environment"); selector && is_known)
    ORTVET_TRY(select_environment(*selector, snapshot.facts, goal));
  const Report report = explain(*log, probes ? &snapshot : nullptr, goal, service.knowledge, timestamp_now());
  return report_response(request, report, *view,
                         [&] { return environment_of_log(report, snapshot.facts, goal); });
}

}  // namespace ortvet
