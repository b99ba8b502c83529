// The devices of a question, grouped by what their verdicts depend on.
#pragma once

#include "hub/fleet_trials.h"
#include "hub/hub.h"

namespace ortvet {

struct DeviceGroup {
  std::int64_t devices = 0;
  /// The first devices by name, so that every hub gives the same examples.
  std::vector<DeviceName> examples;

  void add_example(std::string_view id, std::string_view name);
  void add(const DeviceGroup& other);
};

struct DeviceGroups {
  Cases cases;
  /// In the order of the cases.
  std::vector<DeviceGroup> groups;
  /// By the position of the case. Only for a goal that needs trials.
  std::map<std::size_t, TrialTimes> times;
  DeviceGroup silent;
  /// By the reason why the hub refused their newest snapshot.
  std::map<std::string, DeviceGroup> refused;
  /// By FleetDevice::labels.
  std::unordered_map<std::string, std::int64_t> label_sets;
  /// The distinct ones among the devices that are judged.
  std::int64_t configurations = 0;

  /// Numbers of devices, by "site=lab2".
  std::map<std::string, std::int64_t, std::less<>> label_counts() const;
};

Result<DeviceGroups> group_devices(Hub& hub, const FleetQuestion& question, const Labels& labels,
                                   bool with_times);

}  // namespace ortvet
