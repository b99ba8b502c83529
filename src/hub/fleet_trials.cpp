#include "hub/fleet_trials.h"

#include <set>

namespace ortvet {
namespace {

constexpr std::size_t kMaxFleetTrials = 400;
constexpr std::size_t kMaxHardware = 20;

LatencyRange range_of(std::vector<double> times) {
  std::ranges::sort(times);
  return {times.front(), times[(times.size() - 1) / 2], times.back()};
}

}  // namespace

void collect_times(const Readings& readings, TrialTimes& times) {
  for (const auto& [id, results] : readings.trials) {
    for (std::size_t position = 0; position < results.size(); ++position) {
      if (const auto& latency = results[position].latency_ms) times[{id, position}].push_back(latency->p50);
    }
  }
}

void FleetTrials::add(const Verdict& verdict, std::int64_t devices, const TrialTimes& times) {
  // A device with several GPUs or environments counts once.
  std::set<const Gathered*> counted;
  for (const DeviceTrial& trial : verdict.trials) {
    Gathered& one =
        gathered_.try_emplace({trial.model, trial.provider}, Gathered{{trial.model, trial.provider}})
            .first->second;
    if (!counted.insert(&one).second) continue;
    (trial.has_run ? one.trial.ran : one.trial.failed) += devices;
    const auto own = times.find({trial.trial_id, trial.position});
    if (trial.has_run && own != times.end())
      std::ranges::copy(own->second, std::back_inserter(one.times[trial.hardware]));
  }
}

std::vector<FleetTrial> FleetTrials::summary() {
  std::vector<FleetTrial> trials;
  for (auto& [key, one] : gathered_) {
    std::vector<double> all;
    auto& kinds = one.trial.by_hardware;
    for (const auto& [hardware, times] : one.times) {
      all.insert(all.end(), times.begin(), times.end());
      kinds.push_back({hardware, std::ssize(times), range_of(times)});
    }
    std::ranges::stable_sort(kinds, std::greater(), &HardwareLatency::devices);
    kinds.resize(std::min(kinds.size(), kMaxHardware));
    if (!all.empty()) one.trial.p50_ms = range_of(std::move(all));
    if (trials.size() < kMaxFleetTrials) trials.push_back(one.trial);
  }
  return trials;
}

}  // namespace ortvet
