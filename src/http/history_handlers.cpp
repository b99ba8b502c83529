#include <limits>

#include "app/anonymous.h"
#include "app/goal.h"
#include "diff/diff.h"
#include "http/goal_params.h"
#include "http/handlers.h"
#include "hub/messages.h"

namespace ortvet {
namespace {

constexpr std::int64_t kNewest = std::numeric_limits<std::int64_t>::max();

Result<SnapshotView> uploaded_snapshot(const Request& request) {
  const auto body = request.whole_body();
  ORTVET_TRY(body);
  auto snapshot = read_uploaded_snapshot(*body);
  if (!snapshot) return fail("cannot use this file as a snapshot: {}", snapshot.error().message);
  return SnapshotView{std::make_shared<const Snapshot>(*std::move(snapshot))};
}

/// The snapshot with only the environment that the parameter names, if it is given.
Result<Snapshot> narrowed(Snapshot snapshot, const Request& request, const std::string& parameter) {
  const auto selector = request.value(parameter);
  Goal goal;
  if (selector) ORTVET_TRY(select_environment(*selector, snapshot.facts, goal));
  if (goal.environments.empty()) return snapshot;
  std::erase_if(snapshot.facts.environments,
                [&](const Environment& one) { return !is_in(one.id, goal.environments); });
  snapshot.facts.environments.front().chosen = true;
  return snapshot;
}

Result<SnapshotView> earlier_side(const Request& request, SnapshotSource& machine,
                                  const SnapshotView& later) {
  if (request.method == "POST") return uploaded_snapshot(request);
  if (const auto from = request.value("from")) return machine.named(*from);
  const auto before = machine.list(later.id.value_or(kNewest), 1);
  ORTVET_TRY(before);
  if (before->empty()) return fail("there is no earlier snapshot to compare with").with_status(404);
  return machine.named(std::to_string(before->front().id));
}

}  // namespace

Result<Response> get_snapshots(const Request& request, Service& service) {
  const auto machine = SnapshotSource::of(request, service);
  ORTVET_TRY(machine);
  const auto cursor = request.value("cursor");
  const auto before = cursor ? parse_int(*cursor) : kNewest;
  if (!before) return fail("'cursor' must be the 'next' of an earlier answer");
  const auto size = page_size(request);
  ORTVET_TRY(size);
  const auto entries = (*machine)->list(*before, *size + 1);
  ORTVET_TRY(entries);
  Listing<TimelineEntry> page{
      service.timeline.describe(*entries, static_cast<std::size_t>(*size), **machine, service.knowledge)};
  if (page.items.size() < entries->size()) page.next = std::to_string(page.items.back().id);
  return json_answer(page);
}

Result<Response> get_snapshot(const Request& request, Service& service) {
  const auto machine = SnapshotSource::of(request, service);
  ORTVET_TRY(machine);
  const std::string name = request.argument("id");
  if (const bool hides = request.flag("anonymous");
      hides || (service.monitor != nullptr && name == "latest")) {
    const auto view = (*machine)->named(name);
    ORTVET_TRY(view);
    const Snapshot& snapshot = *view->snapshot;
    return Response{200, "application/json",
                    to_json(hides ? anonymous(snapshot, service.knowledge) : snapshot) + "\n"};
  }
  // A stored snapshot may have fields, or a schema, that this version cannot read.
  std::int64_t id = parse_int(name).value_or(0);
  if (name == "latest") {
    const auto newest = (*machine)->list(kNewest, 1);
    ORTVET_TRY(newest);
    if (newest->empty()) return fail("this device has not reported yet").with_status(404);
    id = newest->front().id;
  }
  const auto text = (*machine)->past_document(id);
  ORTVET_TRY(text);
  return Response{200, "application/json", *text + "\n"};
}

Result<Response> answer_diff(const Request& request, Service& service) {
  const auto machine = SnapshotSource::of(request, service);
  ORTVET_TRY(machine);
  const auto asked = read_goal_params(request, service);
  ORTVET_TRY(asked);
  const auto to = (*machine)->named(request.value("to").value_or("latest"));
  ORTVET_TRY(to);
  const auto from = earlier_side(request, **machine, *to);
  ORTVET_TRY(from);
  const auto goal = parse_goal_for_both(asked->words, service.knowledge, from->snapshot->facts,
                                        to->snapshot->facts, asked->parts);
  ORTVET_TRY(goal);
  const EnvironmentChoice choose = request.method == "POST" ? nullptr : (*machine)->environment_choice();
  const auto earlier = narrowed(*from->snapshot, request, "from-environment");
  ORTVET_TRY(earlier);
  const auto later = narrowed(*to->snapshot, request, "to-environment");
  ORTVET_TRY(later);
  Diff diff = compare_in_history(*earlier, *later, *goal, choose, service.knowledge);
  diff.from.snapshot = from->id;
  diff.to.snapshot = to->id;
  return rendered(request, diff);
}

}  // namespace ortvet
