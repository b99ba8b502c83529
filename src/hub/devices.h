// Devices with the outlines of their facts, and why some of them are unknown.
#pragma once

#include "hub/outlines.h"
#include "ortvet/report.h"

namespace ortvet {

/// The fields are those of DeviceRow.
struct FleetDevice {
  std::string id;
  std::string name;
  std::string labels;
  /// Null before the device's first snapshot.
  SharedOutline outline;
  std::int64_t due_at = 0;
  std::int64_t seen_at = 0;
  std::string refusal;
  std::int64_t snapshot = 0;
  std::int64_t revoked_at = 0;
  std::int64_t enrolled_at = 0;
  std::string readings;
  /// When the row was read, in Unix seconds.
  std::int64_t read_at = 0;
  /// Set by the Roster. It rises each time that the device changes.
  std::uint64_t revision = 0;

  bool is_silent(std::int64_t now) const {
    // If the hub's clock is set back, a dead device would otherwise seem alive for that much longer.
    return now > due_at || seen_at > now + kClockSlack || revoked_at != 0 || outline == nullptr;
  }
  /// Why the device's last facts may be out of date, if there is a reason.
  std::optional<Finding> why_unknown(std::int64_t now) const;
  Labels parsed_labels() const { return parse_labels(split(labels, ",")).value_or({}); }
};

Result<std::vector<FleetDevice>> read_devices(FleetStore& store, Outlines& outlines,
                                              const DeviceSelection& selection);

Error no_such_device();
/// By its id, or by a name that no other device has.
Result<std::string> id_of_device(FleetStore& store, const std::string& id_or_name);

class LabelFilter {
 public:
  explicit LabelFilter(const Labels& labels);
  bool matches(const FleetDevice& device) const {
    return std::ranges::all_of(parts_,
                               [&](const std::string& part) { return contains(device.labels, part); });
  }

 private:
  Strings parts_;
};

}  // namespace ortvet
