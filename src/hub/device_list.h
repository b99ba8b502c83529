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

/// Hands over the devices that fit, by name, until `take` says false.
Result<> each_summary(Hub& hub, const FleetQuestion& question, DeviceFilter filter,
                      const std::function<bool(DeviceSummary)>& take);

/// One that does not exist is an error.
Result<DeviceSummary> summarize_device(Hub& hub, const std::string& id);

Error no_such_device();

}  // namespace ortvet
