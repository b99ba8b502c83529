#include "hub/devices.h"

#include "app/stale_findings.h"
#include "platform/clock.h"
#include "store/conditions.h"

namespace ortvet {

std::optional<Finding> FleetDevice::why_unknown(std::int64_t now) const {
  if (revoked_at != 0) return device_revoked();
  if (!refusal.empty()) return device_snapshot_refused(refusal);
  if (!is_silent(now)) return std::nullopt;
  return device_silent(seen_at == 0 ? "" : timestamp_of(seen_at), due_at == 0);
}

Result<std::vector<FleetDevice>> read_devices(FleetStore& store, Outlines& outlines,
                                              const DeviceSelection& selection) {
  std::vector<FleetDevice> devices;
  Strings configurations;
  const std::int64_t now = unix_seconds_now();
  ORTVET_TRY(store.each_device(selection, [&](const DeviceRow& row) {
    devices.push_back({std::string(row.id), std::string(row.name), std::string(row.labels), nullptr,
                       row.due_at, row.seen_at, std::string(row.refusal), row.snapshot, row.revoked_at,
                       row.enrolled_at, std::string(row.readings), now});
    configurations.emplace_back(row.configuration);
  }));
  auto found = outlines.of(configurations);
  ORTVET_TRY(found);
  for (std::size_t i = 0; i < devices.size(); ++i) devices[i].outline = std::move((*found)[i]);
  return devices;
}

Error no_such_device() {
  return fail("there is no device with that id or name; /api/v1/devices lists them").with_status(404);
}

Result<std::string> id_of_device(FleetStore& store, const std::string& id_or_name) {
  const auto ids = store.ids_of(id_or_name);
  ORTVET_TRY(ids);
  if (ids->empty()) return no_such_device();
  if (ids->size() > 1)
    return fail("several devices have that name; use an id, such as {}", prose_list(*ids, "or"))
        .with_status(409);
  return ids->front();
}

LabelFilter::LabelFilter(const Labels& labels) {
  for (const auto& label : labels) parts_.push_back(labels_column({label}));
}

}  // namespace ortvet
