// Groups devices into the distinct cases that a question must diagnose.
#pragma once

#include "hub/outlines.h"
#include "ortvet/fleet.h"

namespace ortvet {

struct FleetQuestion {
  Goal goal;
  std::optional<std::string> environment;
  /// The cache key for the question's verdicts. Absent for a question that comes with a file.
  std::optional<std::string> key = "";
  /// The facts of a container image. If it is set, each device is judged only as the image's host.
  std::shared_ptr<const Facts> image;
  /// The goal's install is an `upgrade_request`.
  bool is_upgrade = false;
  /// Set for a standing policy, whose verdicts stay in the cache. Empty for the verdict with no goal.
  std::optional<std::string> policy;
  /// As from `fault_in_question`. No device is then judged.
  std::optional<DeviceCause> fault;
};

/// Configurations with the same relevant facts and, where a question depends on it, as much free disk.
struct Case {
  /// Equal keys mean equal relevant facts, for any question that has these cases.
  std::string key;
  /// A few of them, because a configuration may be deleted while a question is answered.
  std::vector<SharedOutline> outlines;
  std::vector<Disk> disks;
};

class Cases {
 public:
  Cases(Outlines& outlines, const FleetQuestion& question);

  /// The position of the configuration's case, which is added if it is new. `readings` is a device's JSON.
  std::size_t add(const SharedOutline& outline, std::string_view readings = {});
  const std::vector<Case>& all() const { return cases_; }
  const Relevance& relevance() const { return relevance_; }

 private:
  Relevance relevance_;
  std::vector<bool> matters_;
  std::vector<Case> cases_;
  std::unordered_map<std::string, std::size_t> positions_;
  /// A reused buffer, so that a device whose case is known costs no allocation.
  std::string key_;
};

}  // namespace ortvet
