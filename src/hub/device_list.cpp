#include "hub/device_list.h"

#include "platform/clock.h"

namespace ortvet {
namespace {

/// A first page needs few rows. A rare cause needs them all, in few queries.
constexpr std::int64_t kFirstChunk = 64;
constexpr std::int64_t kMaxChunk = 8192;

bool fits_filter(const Verdict& verdict, const DeviceFilter& filter) {
  const auto is_meant = [&](const DeviceCause& cause) {
    return (filter.cause.empty() || cause.id == filter.cause) &&
           (filter.provider.empty() || spelling_key(short_provider_name(cause.provider.value_or(""))) ==
                                           spelling_key(short_provider_name(filter.provider)));
  };
  return filter.status.value_or(verdict.status) == verdict.status &&
         ((filter.cause.empty() && filter.provider.empty()) || std::ranges::any_of(verdict.causes, is_meant));
}

DeviceSummary summary_of(const FleetDevice& device, const Verdict& verdict, bool is_stale) {
  DeviceSummary summary{.id = device.id,
                        .name = device.name,
                        .labels = device.parsed_labels(),
                        .status = verdict.status,
                        .summary = verdict.summary,
                        .silent = is_stale,
                        .revoked = device.revoked_at != 0,
                        .enrolled_at = timestamp_of(device.enrolled_at),
                        .runtimes = verdict.runtimes,
                        .providers = verdict.providers,
                        .architecture = verdict.architecture,
                        .system = verdict.system};
  if (device.seen_at != 0) summary.seen_at = timestamp_of(device.seen_at);
  for (const DeviceCause& cause : verdict.causes) add_once(summary.causes, cause.id);
  return summary;
}

}  // namespace

Result<> each_summary(Hub& hub, const FleetQuestion& question, DeviceFilter filter,
                      const std::function<bool(DeviceSummary)>& take) {
  DeviceSelection& selection = filter.selection;
  const FleetQuestion plain;
  const FleetQuestion& asked = question.fault ? plain : question;
  selection.with_readings = asked.goal.build.has_value();
  for (selection.count = kFirstChunk;; selection.count = std::min(selection.count * 4, kMaxChunk)) {
    const auto devices = read_devices(hub.store, hub.outlines, selection);
    ORTVET_TRY(devices);
    Cases cases(hub.outlines, asked);
    std::vector<std::size_t> positions;
    for (const FleetDevice& device : *devices)
      positions.push_back(device.outline ? cases.add(device.outline, device.readings) : 0);
    const auto verdicts = hub.evaluator.verdicts(asked, cases);
    ORTVET_TRY(verdicts);
    for (std::size_t i = 0; i < devices->size(); ++i) {
      const FleetDevice& device = (*devices)[i];
      const Verdict* known = device.outline ? (*verdicts)[positions[i]].get() : nullptr;
      const auto stale_reason = device.why_unknown(device.read_at);
      const auto doubt =
          stale_reason || !question.fault
              ? stale_reason
              : Finding{.id = question.fault->id, .title = "Not judged, because " + question.fault->title};
      const Verdict doubted = doubt ? Verdict::of_stale(*doubt, known) : Verdict{};
      const Verdict& verdict = doubt || known == nullptr ? doubted : *known;
      if (fits_filter(verdict, filter) && !take(summary_of(device, verdict, stale_reason.has_value())))
        return {};
    }
    if (std::ssize(*devices) < selection.count) return {};
    selection.after = {devices->back().name, devices->back().id};
  }
}

Result<DeviceSummary> summarize_device(Hub& hub, const std::string& id_or_name) {
  const auto id = id_of_device(hub.store, id_or_name);
  ORTVET_TRY(id);
  Result<DeviceSummary> found = no_such_device();
  const auto keep = [&](DeviceSummary summary) {
    found = std::move(summary);
    return false;
  };
  ORTVET_TRY(each_summary(hub, {}, {.selection = {.ids = Strings{*id}}}, keep));
  return found;
}

}  // namespace ortvet
