// Raises the events of a daemon's own machine, from the snapshots in its history.
#pragma once

#include "daemon/monitor.h"
#include "events/event_writer.h"
#include "events/events.h"

namespace ortvet {

class MachineWatcher {
 public:
  /// Starts to watch.
  MachineWatcher(Monitor& monitor, History& history, Events& events, const Settings& settings,
                 const Knowledge& knowledge);

  /// Judges the stored scans, and the changed profiles, that have not been judged yet. Safe to call from any
  /// thread.
  Result<> catch_up();

 private:
  Result<> judge_history(EventWriter& writer, std::int64_t newest, const Policies::List& policies);
  void judge(EventWriter& writer, const Moment& moment, const Snapshot* earlier, const Snapshot& snapshot,
             const Policy& policy, Standing& standing) const;
  std::optional<Snapshot> stored(std::int64_t id);

  Monitor& monitor_;
  History& history_;
  Events& events_;
  const Knowledge& knowledge_;
  Labels labels_;

  std::mutex mutex_;
  std::optional<EventWriter> writer_;
  std::int64_t judged_ = 0;
  Policies::List judged_by_;
  SteadyCondition pause_;
  std::jthread thread_;
};

}  // namespace ortvet
