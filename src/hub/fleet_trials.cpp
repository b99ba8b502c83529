#include "hub/fleet_trials.h"

#include <set>

namespace ortvet {
namespace {

constexpr std::size_t kMaxFleetTrials = 400;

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
    if (trial.has_run && own != times.end()) std::ranges::copy(own->second, std::back_inserter(one.times));
  }
}

std::vector<FleetTrial> FleetTrials::summary() {
  std::vector<FleetTrial> trials;
  for (auto& [key, one] : gathered_) {
    std::ranges::sort(one.times);
    if (!one.times.empty())
      one.trial.p50_ms = {one.times.front(), one.times[(one.times.size() - 1) / 2], one.times.back()};
    if (trials.size() < kMaxFleetTrials) trials.push_back(one.trial);
  }
  return trials;
}

}  // namespace ortvet
