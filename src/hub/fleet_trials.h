// Sums up where a profile's models ran, and how fast.
//
// Devices with equal facts share one verdict, but each has times of its own. So the times are collected for
// each case, and the verdict then says which model and provider they belong to.
#pragma once

#include "events/verdict.h"
#include "ortvet/snapshot.h"

namespace ortvet {

/// The devices' p50 times, by a trial's id and a result's position.
using TrialTimes = std::map<std::pair<std::string, std::size_t>, std::vector<double>>;

void collect_times(const Readings& readings, TrialTimes& times);

class FleetTrials {
 public:
  /// Adds the devices of one case.
  void add(const Verdict& verdict, std::int64_t devices, const TrialTimes& times);
  std::vector<FleetTrial> summary();

 private:
  struct Gathered {
    FleetTrial trial;
    /// By hardware.
    std::map<std::string, std::vector<double>> times;
  };
  /// By model and provider.
  std::map<std::pair<std::string, std::string>, Gathered> gathered_;
};

}  // namespace ortvet
