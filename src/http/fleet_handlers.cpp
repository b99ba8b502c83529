// A hub's answers about many devices.
#include <charconv>

#include "app/goal.h"
#include "core/hash.h"
#include "events/question_fault.h"
#include "http/goal_params.h"
#include "http/handlers.h"
#include "http/sent_file.h"
#include "hub/device_groups.h"
#include "hub/device_list.h"
#include "hub/fleet.h"
#include "hub/messages.h"
#include "hub/regressions.h"
#include "render/csv.h"

namespace ortvet {
namespace {

/// Which devices can run the image whose snapshot is the body?
Result<FleetQuestion> image_question(const Request& request, const GoalParams& asked,
                                     const Knowledge& knowledge) {
  const auto body = receive_whole_body(request, "the snapshot");
  ORTVET_TRY(body);
  auto snapshot = read_uploaded_snapshot(*body);
  if (!snapshot || !snapshot->facts.image)
    return fail("the body must be what `ortvet snapshot --image` prints: {}",
                snapshot ? "it is the snapshot of a machine" : snapshot.error().message);
  if (snapshot->facts.image.value().host)
    return fail("the snapshot already has a host; take it again without --snapshot");
  auto goal = goal_for(asked.words, asked.parts, knowledge, snapshot->facts);
  ORTVET_TRY(goal);
  goal->expects_runtime = true;
  goal->needs_trials = false;
  const auto fault = fault_in_question(*goal, knowledge);
  return FleetQuestion{.goal = *std::move(goal),
                       .environment = asked.words.environment,
                       .key = std::nullopt,
                       .image = std::make_shared<const Facts>(std::move(snapshot->facts)),
                       .fault = fault};
}

Result<FleetQuestion> policy_question(const Request& request, Service& service) {
  const auto name = request.value("profile");
  if (!name) return FleetQuestion{};
  ORTVET_TRY(with_profile({}, *name, service.settings.profile));
  return service.hub->question(*service.events.policies.find(*name));
}

/// The labels of the request, and those of its profile.
Result<Labels> asked_labels(const Request& request, const Service& service) {
  auto labels = parse_labels(request.values("label"));
  ORTVET_TRY(labels);
  const auto profile = service.settings.profile.find(request.value("profile").value_or(""));
  if (profile == service.settings.profile.end()) return labels;
  for (const auto& [key, value] : parse_labels(profile->second.labels).value_or({})) {
    if (labels->try_emplace(key, value).first->second != value)
      return fail("the profile {} is only for the devices with {}={}", profile->first, key, value);
  }
  return labels;
}

Result<FleetQuestion> fleet_question(const Request& request, Service& service) {
  const auto is_given = [&](const char* name) { return request.query.contains(name); };
  if (request.method != "POST" &&
      std::ranges::none_of(std::array{"require", "install", "upgrade", "build", "ort-version", "ignore",
                                      "strict", "environment"},
                           is_given))
    return policy_question(request, service);
  if (request.flag("image") && (request.value("file") || request.value("model-name")))
    return fail("the body is either an image's snapshot, a model or a dependency file");
  const auto asked = read_goal_params(request, service);
  ORTVET_TRY(asked);
  if (request.flag("image")) return image_question(request, *asked, service.knowledge);
  const std::string words = dump_json(encode(asked->words));
  const bool has_files =
      !asked->parts.models.empty() || request.value("file") || !asked->words.requirements.empty();
  return service.hub->question(
      asked->words, asked->parts,
      has_files ? std::nullopt : std::optional(words == dump_json(encode(GoalOptions{})) ? "" : words));
}

/// Hexadecimal, so that it needs no escaping in a URL.
std::string cursor_after(const DeviceSummary& device) { return to_hex(device.name + "\n" + device.id); }

Result<std::pair<std::string, std::string>> read_cursor(std::string_view cursor) {
  std::string text;
  for (unsigned char byte = 0;
       cursor.size() >= 2 &&
       std::from_chars(cursor.begin(), cursor.begin() + 2, byte, 16).ptr == cursor.begin() + 2;
       cursor.remove_prefix(2))
    text += static_cast<char>(byte);
  if (!cursor.empty() || !contains(text, "\n"))
    return fail("'cursor' must be the 'next' of an earlier answer");
  return std::pair(text_after(text, "", "\n"), text_after(text, "\n", ""));
}

Result<DeviceFilter> device_filter(const Request& request, const Service& service) {
  const Knowledge& knowledge = service.knowledge;
  auto labels = asked_labels(request, service);
  ORTVET_TRY(labels);
  DeviceFilter filter{.selection = {*std::move(labels), std::string(trim(request.value("q").value_or(""))),
                                    request.flag("revoked")},
                      .cause = lower(request.value("cause").value_or("")),
                      .provider = request.value("provider").value_or("")};
  if (request.flag("all")) filter.selection.revoked.reset();
  if (request.value("cause") && knowledge.finding(filter.cause) == nullptr)
    return fail("no finding has the id '{}'{}", filter.cause,
                did_you_mean(filter.cause, knowledge.finding_ids()));
  if (const auto status = request.value("status"))
    ORTVET_TRY(Decoder(Decoder::Unknown::skip).decode(Json(lower(*status)), filter.status));
  if (const auto cursor = request.value("cursor")) {
    auto after = read_cursor(*cursor);
    ORTVET_TRY(after);
    filter.selection.after = *std::move(after);
  }
  return filter;
}

}  // namespace

Result<Response> answer_fleet_question(const Request& request, Service& service) {
  auto labels = asked_labels(request, service);
  ORTVET_TRY(labels);
  const auto at_least = request.value("at-least");
  const auto quorum = at_least ? Quorum::parse(*at_least) : Quorum{};
  ORTVET_TRY(quorum);
  const auto question = fleet_question(request, service);
  ORTVET_TRY(question);
  const auto fleet = answer_fleet(*service.hub, *question, {*std::move(labels), *quorum});
  ORTVET_TRY(fleet);
  return rendered(request, *fleet, fleet->status);
}

Result<Response> answer_devices(const Request& request, Service& service) {
  const auto filter = device_filter(request, service);
  ORTVET_TRY(filter);
  const auto size = page_size(request);
  ORTVET_TRY(size);
  if (request.value("provider")) {
    const auto named = service.hub->question({.require = {filter->provider}}, {}, std::nullopt);
    if (!named || named->goal.providers.size() != 1)
      return fail("'{}' is not a provider that this hub knows", filter->provider);
  }
  const auto question = fleet_question(request, service);
  ORTVET_TRY(question);
  if (request.format == "csv") {
    Response response{200,
                      media_type_of("csv"),
                      csv_head(),
                      {{"Content-Disposition", R"(attachment; filename="devices.csv")"}}};
    ORTVET_TRY(each_summary(*service.hub, *question, *filter, [&](const DeviceSummary& device) {
      response.body += csv_row(device);
      return true;
    }));
    return response;
  }
  DevicePage page;
  const bool counts = request.flag("total");
  std::int64_t total = 0;
  ORTVET_TRY(each_summary(*service.hub, *question, *filter, [&](DeviceSummary device) {
    if (++total <= *size) page.items.push_back(std::move(device));
    return counts || total <= *size;
  }));
  if (total > *size) page.next = cursor_after(page.items.back());
  if (counts) page.total = total;
  return json_answer(page);
}

Result<Response> get_labels(const Request& request, Service& service) {
  const auto size = page_size(request);
  ORTVET_TRY(size);
  const auto groups = group_devices(*service.hub, {}, {}, false);
  ORTVET_TRY(groups);
  const auto after = read_cursor(request.value("cursor").value_or(to_hex("\n")));
  ORTVET_TRY(after);
  const std::string search = lower(request.value("q").value_or(""));
  Listing<ValueCount> page;
  for (const auto& [label, devices] : groups->label_counts()) {
    if (label <= after->first || !contains(lower(label), search)) continue;
    if (std::ssize(page.items) == *size) {
      page.next = to_hex(page.items.back().value + "\n");
      break;
    }
    page.items.push_back({label, devices});
  }
  return json_answer(page);
}

Result<Response> get_regressions(const Request& request, Service& service) {
  const auto labels = asked_labels(request, service);
  ORTVET_TRY(labels);
  const auto size = page_size(request);
  ORTVET_TRY(size);
  const auto question = policy_question(request, service);
  ORTVET_TRY(question);
  auto regressions = recent_regressions(*service.hub, *question, *labels, static_cast<std::size_t>(*size));
  ORTVET_TRY(regressions);
  return json_answer(Listing<Regression>{*std::move(regressions)});
}

}  // namespace ortvet
