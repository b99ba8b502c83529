// Groups devices into the distinct cases that must be diagnosed, and finds the devices whose status is
// unknown.
#pragma once

#include <unordered_map>

#include "ortvet/goal.h"
#include "ortvet/report.h"
#include "store/fleet_store.h"

namespace ortvet {

struct FleetQuestion {
  Goal goal;
  std::optional<std::string> environment;
  /// The cache key for the question's verdicts. Absent for a question that comes with a file.
  std::optional<std::string> key = "";
  /// The facts of a container image. If it is set, each device is judged only as the image's host.
  std::shared_ptr<const Facts> image;
};

/// A configuration and, where a question depends on it, how much disk is free.
struct ConfigurationKey {
  std::string configuration;
  std::vector<Disk> disks;

  std::string key() const;
};

class ConfigurationKeys {
 public:
  /// The position of the device's case, which is added if it is new.
  std::size_t add(const DeviceRow& row, const FleetQuestion& question);
  const std::vector<ConfigurationKey>& all() const { return cases_; }

 private:
  std::vector<ConfigurationKey> cases_;
  std::unordered_map<std::string, std::size_t> positions_;
  /// A reused buffer, so that a device whose case is known costs no allocation.
  std::string key_;
};

/// Why a device's last facts may be out of date, if there is a reason.
std::optional<Finding> why_unknown(const DeviceRow& row, std::int64_t now);
bool is_silent(const DeviceRow& row, std::int64_t now);

}  // namespace ortvet
