// A copy in memory of the devices that are not revoked, so that a question need not read them all again.
//
// Each use first reads the devices that changed, on this hub or on another. So the copy holds every report
// that was acknowledged before. A punctual heartbeat is not recorded as a change, so a device is also read
// again when its copy becomes overdue.
#pragma once

#include <span>

#include "hub/devices.h"
#include "platform/clock.h"

namespace ortvet {

/// Safe to call from any thread.
class Roster {
 public:
  struct View {
    std::span<const FleetDevice> devices;
    /// The time, in Unix seconds, at which `is_silent` is right for each device.
    std::int64_t now = 0;
    /// The highest revision so far. A removed device counts as one too.
    std::uint64_t revision = 0;
    std::uint64_t last_removal = 0;
  };

  Roster(FleetStore& store, Outlines& outlines) : store_(store), outlines_(outlines) {}

  /// Other callers wait while `visit` runs.
  Result<> use(const std::function<void(const View&)>& visit);
  /// The next use reads all devices. This finds what an older hub on the same database has written.
  void distrust();

 private:
  Result<> update(std::int64_t now);
  Result<> read_all();
  Result<> read_again(Strings ids);
  void remove(const std::string& id);

  FleetStore& store_;
  Outlines& outlines_;
  std::mutex mutex_;
  std::vector<FleetDevice> devices_;
  std::unordered_map<std::string, std::size_t> positions_;
  /// As in FleetStore::Changes. Absent if the copy cannot be trusted.
  std::optional<std::int64_t> last_change_;
  std::int64_t checked_at_ = 0;
  std::uint64_t revision_ = 0;
  std::uint64_t last_removal_ = 0;
};

}  // namespace ortvet
