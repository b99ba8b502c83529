#include "http/routes.h"

#include "core/json_schema.h"
#include "http/handlers.h"
#include "http/sent_file.h"
#include "render/dashboard.h"
#include "render/prometheus.h"
#include "render/render.h"

namespace ortvet {
namespace {

using Routes = std::vector<Route>;
using Type = Parameter::Type;

/// A log is read as a stream, one block at a time.
constexpr std::int64_t kLogBlockSize = kMiB / 4;
constexpr std::int64_t kMaxSnapshotSize = 8 * kMiB;

template <class T>
std::vector<T> operator+(std::vector<T> items, const std::vector<T>& more) {
  items.insert(items.end(), more.begin(), more.end());
  return items;
}

std::vector<Role> readers() { return {Role::admin, Role::reader}; }

template <class Answer>
RouteAnswer in_every_format(bool is_gate = false) {
  return {schema_of<Answer>, format_names<Answer>(), "", is_gate};
}

RouteAnswer report_answer() {
  RouteAnswer answer = in_every_format<Report>();
  answer.formats.emplace_back(kDashboardFormat);
  return answer;
}

Json any_object(Json& /*named*/) { return {{"type", "object"}}; }

/// A snapshot's fields depend on the version of ortvet that took it.
Json snapshot_schema(Json& /*named*/) {
  return {{"type", "object"},
          {"description", "As `ortvet snapshot` prints it"},
          {"required", {"schema", "facts"}}};
}

Parameters goal_parameters() {
  return {
      {"require", "Providers, training, ortmodule, dlpack or CPU features, separated by commas", Type::texts},
      {"install", "A requirement that must install from wheels and work with the installed packages",
       Type::texts},
      {"upgrade",
       "A release such as 1.24.1, or `latest`, to which the installed distribution of ONNX Runtime must "
       "upgrade"},
      {"build", "The flags of a source build that must be able to succeed"},
      {"ort-version", "The release that `build` is for"},
      {"profile", "A goal from the settings file"},
      {"ignore", "The id of a finding to silence", Type::texts},
      {"strict", "Count warnings as errors", Type::flag}};
}

Parameter environment_parameter() { return {"environment", "An environment's id or path, `all`, or `any`"}; }

Parameters page_parameters() {
  return {{"limit", "How many items, up to 1000", Type::number},
          {"cursor", "The `next` of the previous page"}};
}

/// The route, and the same as a POST whose body is a model or a dependency file.
Routes also_with_model(const Route& route) {
  Route post = route;
  post.method = "POST";
  post.summary += ", with a model that must load, or a dependency file that must install";
  post.parameters.push_back(
      {"model-name", "What findings and commands call the model; model.onnx by default"});
  post.parameters.insert(
      post.parameters.end(),
      {{"file",
        "The body is not a model, but a requirements file, a manifest or a lock of this name, such as "
        "uv.lock; "
        "at most 8 MiB"},
       {"extra", "An extra of that manifest or lock to install too", Type::texts},
       {"group", "A dependency group of that manifest or lock to install too", Type::texts}});
  post.body = {"the model", "application/octet-stream", kMaxBodySize, nullptr, /*max_in_memory=*/0};
  return {route, post};
}

Routes server_routes() {
  return {{"GET", "/", get_page, "The dashboard", {}, {.media_type = "text/html"}},
          {"GET", "/assets/{name}", get_page, "A file of the dashboard", {}, {.media_type = "*/*"}},
          {"GET",
           "/assets/{folder}/{name}",
           get_page,
           "A file in a directory of the dashboard",
           {},
           {.media_type = "*/*"}},
          {"GET", "/healthz", get_health, "Whether the server is alive", {}, {schema_of<Health>}},
          {"GET",
           "/api/v1/about",
           get_about,
           "What this server is, and the parameter values that it accepts",
           readers(),
           {schema_of<About>}},
          {"GET",
           "/api/v1/findings",
           get_findings,
           "The catalogue of findings",
           readers(),
           {schema_of<Listing<CatalogueEntry>>}},
          {"POST",
           "/api/v1/platforms",
           post_platforms,
           "Whether a dependency file installs on each of several platforms and Pythons",
           readers(),
           {schema_of<Listing<PlatformVerdict>>},
           {{"file", "The name of the file in the body, such as uv.lock"},
            {"platform",
             "A wheel's platform tag or Docker's name, such as linux/arm64; six common ones by default",
             Type::texts},
            {"python-version", "Such as 3.12; from 3.10 to 3.14 by default", Type::texts},
            {"require", "Providers or features, separated by commas", Type::texts},
            {"extra", "An extra to install too", Type::texts},
            {"group", "A dependency group to install too", Type::texts}},
           {"the file", "application/octet-stream", kMaxSentFileSize}},
          {"GET", "/api/v1/openapi.json", get_openapi, "This document", readers(), {any_object}}};
}

/// The routes about one machine, below `base`.
Routes machine_routes(const std::string& base) {
  const Parameter anonymous{"anonymous", "Leave out user names, host names and serial numbers", Type::flag};
  const Parameter to{"to", "The later snapshot's id; the latest by default"};
  const Parameters asking = goal_parameters() + Parameters{environment_parameter(), anonymous};
  return also_with_model({"GET", base + "/report", answer_report, "The report for a goal", readers(),
                          report_answer(),
                          asking + Parameters{{"snapshot", "The id of a past snapshot to judge instead"}}}) +
         also_with_model({"GET", base + "/gate", answer_report, "The report, with the verdict as its status",
                          readers(), in_every_format<Report>(true), asking}) +
         Routes{{"POST",
                 base + "/explain",
                 post_explain,
                 "The cause in an error log",
                 readers(),
                 report_answer(),
                 {{"no-probe", "Use only the log", Type::flag}, environment_parameter()},
                 {"the log", "application/octet-stream", 512 * kMiB, nullptr, kLogBlockSize}},
                {"GET",
                 base + "/snapshots",
                 get_snapshots,
                 "The history, newest first",
                 readers(),
                 {schema_of<Listing<TimelineEntry>>},
                 page_parameters()},
                {"GET",
                 base + "/snapshots/{id}",
                 get_snapshot,
                 "One snapshot, by its id or as `latest`",
                 readers(),
                 {snapshot_schema},
                 {anonymous}},
                {"GET", base + "/diff", answer_diff, "What changed between two snapshots, and what it caused",
                 readers(), in_every_format<Diff>(),
                 Parameters{{"from", "The earlier snapshot's id; the one before `to` by default"}, to} +
                     goal_parameters()},
                {"POST",
                 base + "/diff",
                 answer_diff,
                 "How this machine differs from another machine's snapshot",
                 readers(),
                 in_every_format<Diff>(),
                 Parameters{to,
                            {"from-environment",
                             "Compare only this environment of the other machine, by its id or path"},
                            {"to-environment", "Compare only this environment of this machine"}} +
                     goal_parameters(),
                 {"the snapshot", "application/json", kMaxSnapshotSize, snapshot_schema}}};
}

/// Like `also_with_model`. The POST's body may also be the snapshot of an image.
Routes also_with_image(const Route& route) {
  Routes routes = also_with_model(route);
  routes.back().parameters.push_back(
      {"image",
       "The body is what `ortvet snapshot --image` prints, and each device is judged as that image's host",
       Type::flag});
  return routes;
}

Routes fleet_routes() {
  const Parameter label{"label", "KEY=VALUE: only the devices that have this label", Type::texts};
  const Parameters asking = goal_parameters() + Parameters{environment_parameter(), label};
  const Parameters judging =
      asking +
      Parameters{{"at-least", "How many devices must meet the goal, or a share such as 95%; all by default"}};
  const Parameters listing = asking + page_parameters() +
                             Parameters{{"q", "A part of the name, the id or a label"},
                                        {"status", "Only the devices with this verdict", Type::text,
                                         split(value_names(Status{}), ",")},
                                        {"cause", "Only the devices with this finding"},
                                        {"provider", "Only the devices with a finding about this provider"},
                                        {"revoked", "List the revoked devices instead", Type::flag},
                                        {"all", "List the revoked devices too", Type::flag},
                                        {"total", "Also count all the devices that match", Type::flag}};
  return also_with_image({"GET", "/api/v1/fleet", answer_fleet_question,
                          "The result of a goal on every device, grouped by cause", readers(),
                          in_every_format<FleetReport>(), judging}) +
         also_with_image({"GET", "/api/v1/fleet/gate", answer_fleet_question,
                          "The fleet's answer, with the verdict as its status", readers(),
                          in_every_format<FleetReport>(true), judging}) +
         also_with_image({"GET",
                          "/api/v1/devices",
                          answer_devices,
                          "The devices by name, each with its verdict",
                          readers(),
                          {schema_of<DevicePage>, {"json", "csv"}},
                          listing}) +
         Routes{{"GET",
                 "/api/v1/regressions",
                 get_regressions,
                 "Recent changes that caused a warning or an error, newest first",
                 readers(),
                 {schema_of<Listing<Regression>>},
                 {page_parameters().front(),
                  label,
                  {"profile", "Judge the changes by this profile, on its devices"}}},
                {"GET",
                 "/api/v1/labels",
                 get_labels,
                 "Each label, with its number of devices",
                 readers(),
                 {schema_of<Listing<ValueCount>>},
                 page_parameters() + Parameters{{"q", "A part of the label"}}},
                {"GET",
                 "/api/v1/policies",
                 get_policies,
                 "The verdict with no goal and each profile, now and over time",
                 readers(),
                 {schema_of<Listing<PolicyState>>}},
                {"GET",
                 "/metrics",
                 get_hub_metrics,
                 "Metrics for Prometheus",
                 readers(),
                 {.media_type = kPrometheusMediaType},
                 {},
                 {},
                 /*works_without_database=*/true}};
}

Routes event_routes(const Parameters& more) {
  const Parameters selecting{
      {"after", "Only the events after this id, oldest first", Type::number},
      {"kind", "Only the events of this kind", Type::text, {"regressed", "recovered", "silent"}},
      {"profile", "Only the events of this profile, or if it is empty, of the verdict with no goal"},
      {"open", "Only the events whose device has not recovered, or with `false`, only the others",
       Type::flag}};
  return {{"GET",
           "/api/v1/events",
           get_events,
           "Regressions, recoveries and silences, newest first",
           readers(),
           {schema_of<Listing<Event>>},
           page_parameters() + selecting + more},
          {"GET",
           "/api/v1/webhooks",
           get_webhooks,
           "The state of each webhook",
           readers(),
           {schema_of<Listing<WebhookState>>}}};
}

Json enrolment_schema(Json& named) {
  Json schema = schema_of<Enrolment>(named);
  named["Enrolment"]["required"] = {"name"};
  return schema;
}

Json heartbeat_schema(Json& named) {
  Json schema = schema_of<Envelope>(named);
  named["Envelope"]["required"] = {"sequence", "nonce", "name", "interval"};
  return schema;
}

Json delivery_schema(Json& named) {
  const Json with_snapshot{
      {"type", "object"}, {"required", {"snapshot"}}, {"properties", {{"snapshot", snapshot_schema(named)}}}};
  return {{"allOf", Json::array({heartbeat_schema(named), with_snapshot})}};
}

Routes membership_routes(const std::string& device) {
  constexpr std::int64_t kSmallBody = kMiB / 16;
  return {{"POST",
           device + "/heartbeats",
           post_heartbeat,
           "Confirm that the last snapshot is still current",
           {Role::device},
           {schema_of<Receipt>},
           {},
           {"the heartbeat", "application/json", kSmallBody, heartbeat_schema}},
          {"POST",
           device + "/snapshots",
           post_device_snapshot,
           "Deliver a snapshot",
           {Role::device},
           {schema_of<Receipt>},
           {},
           {"the snapshot", "application/json", kMaxSnapshotSize, delivery_schema},
           /*works_without_database=*/false,
           note_refused_snapshot},
          {"POST",
           "/api/v1/enroll",
           post_enrolment,
           "Exchange the join token for a device's own credential",
           {Role::join},
           {schema_of<Enrolled>},
           {},
           {"the enrolment", "application/json", kSmallBody, enrolment_schema}},
          {"GET", device, get_device, "One device", readers(), {schema_of<DeviceSummary>}},
          {"DELETE",
           device,
           delete_device,
           "Revoke a device",
           {Role::admin},
           {schema_of<DeviceSummary>},
           {{"forget", "Also delete the device and its history", Type::flag}}},
          {"POST",
           "/api/v1/tokens/{role}",
           post_token,
           "Replace the `join` or the `read` token",
           {Role::admin},
           {schema_of<NewToken>}}};
}

Routes with_format_parameters(Routes routes) {
  for (Route& route : routes) {
    if (!route.answer.formats.empty())
      route.parameters.push_back({"format", "The format of the answer; the Accept header works too",
                                  Type::text, route.answer.formats});
    if (route.answer.schema == &schema_of<Report>)
      route.parameters.push_back(
          {"verbose", "Show every alternative fix and every fact in the text report", Type::flag});
  }
  return routes;
}

}  // namespace

std::vector<Route> daemon_routes() {
  return with_format_parameters(server_routes() + machine_routes("/api/v1") + event_routes({}) +
                                Routes{{"POST",
                                        "/api/v1/scans",
                                        post_scan,
                                        "Probe now; concurrent callers share one scan",
                                        {Role::admin},
                                        {schema_of<ScanResult>}},
                                       {"GET",
                                        "/api/v1/scans",
                                        get_scan,
                                        "The progress of the running scan",
                                        readers(),
                                        {schema_of<ScanProgress>}},
                                       {"GET",
                                        "/metrics",
                                        get_daemon_metrics,
                                        "Metrics for Prometheus",
                                        readers(),
                                        {.media_type = kPrometheusMediaType}}});
}

std::vector<Route> hub_routes() {
  const std::string device = "/api/v1/devices/{device}";
  // The agents' routes come first, because routes are tried in order.
  return with_format_parameters(
      membership_routes(device) + server_routes() + fleet_routes() +
      event_routes({{"device", "Only the events of the device with this id or name"},
                    {"label", "KEY=VALUE: only the events of devices that had this label", Type::texts}}) +
      machine_routes(device));
}

}  // namespace ortvet
