#pragma once

#include "hub/hub.h"

namespace ortvet {

struct DeviceFilter {
  DeviceSelection selection;
  std::optional<Status> status;
  /// A finding's id, and the provider that it is about.
  std::string cause;
  std::string provider;
};

/// Calls `take` for each matching device, in order of name, until `take` returns false.
Result<> each_summary(Hub& hub, const FleetQuestion& question, DeviceFilter filter,
                      const std::function<bool(DeviceSummary)>& take);

/// Fails if the device does not exist.
Result<DeviceSummary> summarize_device(Hub& hub, const std::string& id_or_name);

}  // namespace ortvet
