// A hub's answers about many devices.
#include <charconv>

#include "app/goal.h"
#include "core/hash.h"
#include "http/goal_params.h"
#include "http/handlers.h"
#include "http/sent_file.h"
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
  if (snapshot->facts.image->host)
    return fail("the snapshot already has a host; take it again without --snapshot");
  auto goal = goal_for(asked.words, asked.parts, knowledge, snapshot->facts);
  ORTVET_TRY(goal);
  goal->expects_runtime = true;
  goal->needs_trials = false;
  return FleetQuestion{*std::move(goal), asked.words.environment, std::nullopt,
                       std::make_shared<const Facts>(std::move(snapshot->facts))};
}

Result<FleetQuestion> fleet_question(const Request& request, Service& service) {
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

Result<DeviceFilter> device_filter(const Request& request, const Knowledge& knowledge) {
  auto labels = parse_labels(request.values("label"));
  ORTVET_TRY(labels);
  DeviceFilter filter{.selection = {*std::move(labels), std::string(trim(request.value("q").value_or(""))),
                                    request.flag("revoked")},
                      .cause = lower(request.value("cause").value_or("")),
                      .provider = request.value("provider").value_or("")};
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
  auto labels = parse_labels(request.values("label"));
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
  const auto filter = device_filter(request, service.knowledge);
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
  Listing<DeviceSummary> page;
  ORTVET_TRY(each_summary(*service.hub, *question, *filter, [&](DeviceSummary device) {
    if (std::ssize(page.items) == *size) {
      page.next = cursor_after(page.items.back());
    } else {
      page.items.push_back(std::move(device));
    }
    return !page.next;
  }));
  return json_answer(page);
}

Result<Response> get_regressions(const Request& request, Service& service) {
  const auto labels = parse_labels(request.values("label"));
  ORTVET_TRY(labels);
  const auto size = page_size(request);
  ORTVET_TRY(size);
  auto regressions = recent_regressions(*service.hub, *labels, static_cast<std::size_t>(*size));
  ORTVET_TRY(regressions);
  return json_answer(Listing<Regression>{*std::move(regressions)});
}

}  // namespace ortvet
