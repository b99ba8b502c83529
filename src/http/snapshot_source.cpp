#include "http/snapshot_source.h"

#include "app/goal.h"
#include "app/stale_findings.h"
#include "http/service.h"
#include "hub/messages.h"
#include "hub/snapshot_split.h"

namespace ortvet {
namespace {

class OwnMachine : public SnapshotSource {
 public:
  explicit OwnMachine(Service& service) : service_(service) {}

  Result<SnapshotView> current(const Monitor::Selection& selection) override {
    const Monitor::Answer observation = service_.monitor->current(selection);
    if (!observation) {
      Strings installs;
      for (const PendingInstall& install : service_.monitor->state().installs)
        installs.push_back(install.message());
      return SnapshotView{.stale_reason = installs.empty() ? scan_overdue() : install_in_progress(installs)};
    }
    const Snapshot& snapshot = observation->scan.snapshot;
    const auto& stored = observation->stored;
    return SnapshotView{{observation, &snapshot},
                        stored ? std::optional(stored->id) : std::nullopt,
                        service_.live ? timestamp_now() : snapshot.probed_at,
                        std::nullopt,
                        observation->number};
  }

  EnvironmentChoice environment_choice() const override { return nullptr; }

  Result<std::vector<HistoryEntry>> list(std::int64_t before, std::int64_t count) override {
    return readable(service_.history->list(before, count));
  }

  Result<std::optional<std::string>> document(std::int64_t id) override {
    return readable(service_.history->document(id));
  }

 private:
  template <class T>
  static Result<T> readable(Result<T> result) {
    if (!result) return fail("cannot read the history: {}", result.error().message).with_status(503);
    return result;
  }

  Service& service_;
};

class HubDevice : public SnapshotSource {
 public:
  HubDevice(Hub& hub, const FleetDevice& row)
      : hub_(hub),
        id_(row.id),
        readings_(row.readings),
        sight_{nullptr, row.snapshot > 0 ? std::optional(row.snapshot) : std::nullopt,
               row.seen_at > 0 ? timestamp_of(row.seen_at) : "", row.why_unknown(row.read_at)} {}

  Result<SnapshotView> current(const Monitor::Selection& /*selection*/) override {
    SnapshotView view = sight_;
    if (!view.id) return view;
    auto snapshot = past(*view.id);
    if (!snapshot && snapshot.error().http_status == 503) return snapshot.error();
    if (snapshot) {
      snapshot->readings = read_readings(readings_);
      view.snapshot = std::make_shared<const Snapshot>(*std::move(snapshot));
    } else if (!view.stale_reason) {
      view.stale_reason = device_unreadable(snapshot.error().message);
    }
    return view;
  }

  EnvironmentChoice environment_choice() const override { return select_chosen_or_any; }

  Result<std::vector<HistoryEntry>> list(std::int64_t before, std::int64_t count) override {
    return hub_.store.list(id_, before, count);
  }

  Result<std::optional<std::string>> document(std::int64_t id) override {
    const auto found = hub_.store.snapshot(id_, id);
    ORTVET_TRY(found);
    const std::optional<StoredSnapshot>& stored = *found;
    if (!stored) return std::optional<std::string>();
    auto text = join_snapshot(*stored);
    ORTVET_TRY(text);
    return std::optional(*std::move(text));
  }

 private:
  Hub& hub_;
  std::string id_;
  std::string readings_;
  SnapshotView sight_;
};

}  // namespace

Result<std::unique_ptr<SnapshotSource>> SnapshotSource::of(const Request& request, Service& service) {
  if (service.hub == nullptr) return std::unique_ptr<SnapshotSource>(std::make_unique<OwnMachine>(service));
  Hub& hub = *service.hub;
  const auto id = id_of_device(hub.store, request.argument("device"));
  ORTVET_TRY(id);
  const auto devices = read_devices(hub.store, hub.outlines, {.with_readings = true, .ids = Strings{*id}});
  ORTVET_TRY(devices);
  if (devices->empty()) return no_such_device();
  return std::unique_ptr<SnapshotSource>(std::make_unique<HubDevice>(hub, devices->front()));
}

Result<std::string> SnapshotSource::past_document(std::int64_t id) {
  auto found = document(id);
  ORTVET_TRY(found);
  std::optional<std::string>& text = *found;
  if (!text)
    return fail("there is no snapshot with that id; 'snapshots' lists them, and 'latest' is the newest")
        .with_status(404);
  return *std::move(text);
}

Result<Snapshot> SnapshotSource::past(std::int64_t id) {
  const auto text = past_document(id);
  ORTVET_TRY(text);
  auto snapshot = parse_snapshot(*text);
  if (!snapshot) return fail("snapshot {} cannot be read: {}", id, snapshot.error().message).with_status(409);
  return snapshot;
}

Result<SnapshotView> SnapshotSource::named(const std::string& name) {
  std::int64_t id = parse_int(name).value_or(0);
  if (name == "latest") {
    auto view = current({});
    if (!view || view->snapshot) return view;
    // A scan will end, so that is 503. A device may never report, so that is 404.
    const Finding stale_reason = view->stale_reason.value_or(Finding{});
    if (!view->id)
      return Error{stale_reason.title}.with_status(stale_reason.id == scan_overdue().id ? 503 : 404);
    id = view->id.value_or(0);
  }
  auto snapshot = past(id);
  ORTVET_TRY(snapshot);
  const std::string probed_at = snapshot->probed_at;
  return SnapshotView{std::make_shared<const Snapshot>(*std::move(snapshot)), id, probed_at};
}

}  // namespace ortvet
