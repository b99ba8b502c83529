// What a daemon or a hub has noticed by itself: its events, its webhooks, and a hub's policies.
#include "http/goal_params.h"
#include "http/handlers.h"
#include "hub/policy_states.h"
#include "store/policy_samples.h"

namespace ortvet {
namespace {

Result<EventSelection> event_selection(const Request& request, const Service& service) {
  auto labels = parse_labels(request.values("label"));
  ORTVET_TRY(labels);
  EventSelection selection{.profile = request.value("profile"), .labels = *std::move(labels)};
  if (const auto kind = request.value("kind")) selection.kind = lower(*kind);
  if (request.value("open")) selection.open = request.flag("open");
  if (!selection.profile.value_or("").empty())
    ORTVET_TRY(with_profile({}, selection.profile.value_or(""), service.settings.profile));
  if (const auto device = request.value("device")) {
    const auto id = id_of_device(service.hub->store, *device);
    ORTVET_TRY(id);
    selection.device = *id;
  }
  selection.after = parse_int(request.value("after").value_or(""));
  if (const auto cursor = request.value("cursor")) {
    const auto id = parse_int(*cursor);
    if (!id) return fail("'cursor' must be the 'next' of an earlier answer");
    (selection.after ? selection.after : selection.before) = id;
  }
  return selection;
}

}  // namespace

Result<Response> get_events(const Request& request, Service& service) {
  auto selection = event_selection(request, service);
  ORTVET_TRY(selection);
  const auto size = page_size(request);
  ORTVET_TRY(size);
  if (service.watcher != nullptr) ORTVET_TRY(service.watcher->catch_up());
  selection->count = *size + 1;
  auto events = service.events.store.list(*selection);
  ORTVET_TRY(events);
  Listing<Event> page{*std::move(events)};
  if (std::ssize(page.items) > *size) {
    page.items.pop_back();
    page.next = std::to_string(page.items.back().id);
  }
  return json_answer(page);
}

Result<Response> get_webhooks(const Request& /*request*/, Service& service) {
  auto states = service.events.webhooks.states();
  ORTVET_TRY(states);
  return json_answer(Listing<WebhookState>{*std::move(states)});
}

Result<Response> get_policies(const Request& /*request*/, Service& service) {
  const auto open = service.events.store.count_open();
  ORTVET_TRY(open);
  const auto answers = answer_policies(*service.hub);
  ORTVET_TRY(answers);
  Listing<PolicyState> listing;
  for (const auto& [policy, fleet] : *answers) {
    auto history = policy_samples(service.events.database, policy->name);
    ORTVET_TRY(history);
    PolicyState& state =
        listing.items.emplace_back(PolicyState{policy->profile(), policy->labels, fleet.status, fleet.summary,
                                               fleet.counts, 0, *std::move(history)});
    for (const auto& [key, count] : *open) state.open_events += key.first == policy->name ? count : 0;
  }
  return json_answer(listing);
}

}  // namespace ortvet
