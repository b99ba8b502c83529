// Raises the events of some of a hub's devices, from the snapshots that they sent since they were last
// judged.
#pragma once

#include "events/event_writer.h"
#include "hub/hub.h"

namespace ortvet {

struct PolicyQuestion {
  std::shared_ptr<const Policy> policy;
  LabelFilter devices;
  /// Absent if the policy cannot be judged.
  std::optional<FleetQuestion> question;
  std::uint64_t name_hash = 0;
};

/// One policy's verdicts, for the outlines that were added.
struct PolicyVerdicts {
  Cases cases;
  FleetEvaluator::Verdicts verdicts;
};

class DeviceJudge {
 public:
  using Marks = std::unordered_map<std::string, StandingMark>;

  /// `marks` are those in the database. `running_since` is when the hub last began to take reports without a
  /// break, and `now` is the Roster's.
  DeviceJudge(Hub& hub, EventWriter& writer, const std::vector<PolicyQuestion>& policies, Marks& marks,
              std::int64_t running_since, std::int64_t now)
      : hub_(hub),
        writer_(writer),
        policies_(policies),
        marks_(marks),
        running_since_(running_since),
        now_(now) {}

  /// Commits, and brings the marks up to date.
  Result<> judge(std::span<const FleetDevice> devices);

  /// After a break of the hub's own, a device gets the time of its three reports again.
  static bool has_gone_silent(const FleetDevice& device, std::int64_t running_since, std::int64_t now);

 private:
  struct Reported {
    std::int64_t snapshot = 0;
    SharedOutline outline;
  };
  struct Pending {
    const FleetDevice* device = nullptr;
    StandingMark mark;
    Standing standing;
    /// Oldest first. The first is the one that was judged last, if there is one.
    std::vector<Reported> reports;
  };

  Result<std::vector<Pending>> changed(std::span<const FleetDevice> devices);
  Result<> read_reports(std::vector<Pending>& pending);
  Result<> find_verdicts(const std::vector<Pending>& pending);
  void replay(Pending& pending);
  void judge_report(const FleetDevice& device, const Moment& moment, const Reported& earlier,
                    const Reported& report, Standing& standing);

  Hub& hub_;
  EventWriter& writer_;
  const std::vector<PolicyQuestion>& policies_;
  Marks& marks_;
  std::int64_t running_since_;
  std::int64_t now_;
  /// In the order of the policies. Absent for one that cannot be judged.
  std::vector<std::optional<PolicyVerdicts>> verdicts_;
};

}  // namespace ortvet
