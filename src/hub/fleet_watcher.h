// Judges a hub's policies as reports arrive, and when a policy changes.
//
// Every hub keeps its roster and its policies' verdicts ready. Only the hub that holds the lease raises
// events.
#pragma once

#include "hub/device_judge.h"

namespace ortvet {

class FleetWatcher {
 public:
  /// Starts to watch. Call Hub::stop before the watcher is destroyed.
  explicit FleetWatcher(Hub& hub);

 private:
  Result<> watch_once(const std::stop_token& stop);
  /// True if a policy has changed.
  bool update_policies();
  Result<> begin_term(const std::string& term);
  Result<> raise_events(EventWriter& writer, const std::stop_token& stop);
  Result<> sample_policies();

  Hub& hub_;
  std::vector<PolicyQuestion> policies_;
  Clock::time_point next_full_read_;
  Clock::time_point next_sample_;
  std::map<std::string, Tally> sampled_;

  std::optional<EventWriter> writer_;
  DeviceJudge::Marks marks_;
  /// The roster's revision up to which the devices have been judged.
  std::uint64_t judged_ = 0;
  /// In Unix seconds.
  std::int64_t silence_checked_at_ = 0;
  std::int64_t running_since_ = 0;
  std::int64_t last_round_began_ = 0;
  std::int64_t last_round_ended_ = 0;

  std::jthread thread_;
};

}  // namespace ortvet
