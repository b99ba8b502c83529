// Keeps the daemon's view of the machine current.
//
// One thread does all scanning. A request checks the last scan's fingerprint, which costs about a hundred
// stat calls. The request waits for the next scan only if the fingerprint has changed. Callers that arrive
// together share the check and the scan. While an installer changes an environment, scans keep that
// environment's earlier facts, and only the callers that ask about that environment wait.
#pragma once

#include <deque>
#include <thread>

#include "app/settings.h"
#include "daemon/shared_check.h"
#include "platform/steady_condition.h"
#include "probes/scanner.h"
#include "store/history.h"

namespace ortvet {

struct FinishedScan {
  Scan scan;
  Clock::time_point began;
  std::int64_t took_ms = 0;
  /// In Unix seconds.
  std::int64_t ended_at = 0;
  /// The sequence number of this scan.
  std::int64_t number = 0;
  Result<History::Recorded> stored;
};

class Monitor {
 public:
  using Probe = std::function<Scan(Scanner::Depth, const std::stop_token&, const Scanner::Progress&)>;
  /// Null if no scan that is new enough ended within `request_wait`.
  using Answer = std::shared_ptr<const FinishedScan>;

  /// Starts the first scan.
  Monitor(Probe probe, History& history, Settings settings);

  /// Gives the ids of the environments that a caller asks about. Empty means all of them.
  using Selection = std::function<Strings(const Facts&)>;

  /// The machine as it is now. No install is in progress in the selected environments.
  Answer current(const Selection& selection = {});

  /// Probes everything again. Above the rate limit, returns the time to wait instead.
  std::variant<Answer, std::chrono::seconds> rescan();

  /// Asks for a scan although no file has changed, and does not wait. `current` then waits for that scan.
  void refresh();

  struct State {
    /// Null before the first scan ends. It may be out of date by a few seconds.
    Answer latest;
    bool scanning = false;
    /// The progress of the running scan, counted in environments.
    std::size_t done = 0;
    std::size_t total = 0;
    std::int64_t scans = 0;
    std::vector<PendingInstall> installs;
  };
  /// Never waits.
  State state();

  /// Ends the scan in progress, and wakes all waiting callers.
  void stop() { thread_.request_stop(); }

 private:
  using Lock = std::unique_lock<std::mutex>;

  Answer latest();
  Answer await(Lock& lock, const Selection& selection,
               const std::function<bool(const FinishedScan&)>& is_new_enough);
  std::optional<Scanner::Depth> wait_for_work(const std::stop_token& stop);
  void scan(Scanner::Depth depth, const std::stop_token& stop);
  void store(FinishedScan& observation);
  void log_installs(const std::vector<PendingInstall>& installs) const;

  Probe probe_;
  History& history_;
  Settings settings_;

  std::mutex mutex_;
  SteadyCondition changed_;
  /// Returns the latest scan if its fingerprint still matches.
  SharedCheck<Answer> unchanged_;
  Answer latest_;
  // From the last scan, even an incomplete one. Only the scanning thread changes these members.
  std::vector<PendingInstall> installs_;
  std::function<bool()> may_have_settled_;
  std::optional<Scanner::Depth> wanted_ = Scanner::Depth::everything;
  bool scanning_ = false;
  /// A scan that began before this is out of date, even if its fingerprint matches.
  Clock::time_point refreshed_at_;
  /// When the running scan began, if it probes everything.
  std::optional<Clock::time_point> full_scan_began_;
  Clock::time_point next_scheduled_;
  // The backoff for a scan that could not be stored.
  Clock::time_point next_store_;
  std::chrono::seconds store_pause_{0};
  std::deque<Clock::time_point> rescans_;
  std::size_t done_ = 0;
  std::size_t total_ = 0;
  std::int64_t scans_ = 0;
  std::stop_token stop_;
  std::jthread thread_;
};

}  // namespace ortvet
