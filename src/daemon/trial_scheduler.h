// Runs the models of the profiles that have `try = true`, and adds the results to each scan.
//
// Only the settings decide what runs, and where: in the environments that they or the command line name. A
// trial can take minutes, so it has a thread of its own, and scans do not wait for it. Until it ends, scans
// carry the earlier trial, marked as outdated. So the history shows each outcome changing once.
#pragma once

#include "daemon/monitor.h"
#include "trials/trial.h"

namespace ortvet {

class TrialScheduler {
 public:
  TrialScheduler(Host host, const Settings& settings, const Knowledge& knowledge)
      : host_(std::move(host)), settings_(settings), knowledge_(knowledge) {}

  /// Takes over the trials of the last stored snapshot, so that a restart does not run them again.
  void recall(const Snapshot& stored);

  /// Wraps `probe`, so that each scan gets the trials that are known, and queues those that are missing.
  Monitor::Probe watching(Monitor::Probe probe);

  /// Returns the thread, which must end before the monitor does.
  [[nodiscard]] std::jthread start(Monitor& monitor);

  /// Runs the next queued trial on this thread. Returns false if there is none.
  bool run_next(const std::stop_token& stop = {});

  /// Returns once a scan has all of this profile's trials, or at the deadline. That scan may not have ended.
  void wait_for(const std::string& profile, Clock::time_point deadline);

 private:
  /// A profile, an environment's id, and a model's name.
  using Slot = std::tuple<std::string, std::string, std::string>;

  struct Job {
    Slot slot;
    /// As in ModelTrial.
    std::string id;
    std::shared_ptr<const Scan> scan;
    std::shared_ptr<const TrialRequest> request;
    std::vector<ProviderDevice> providers;
  };

  /// Adds the files that the profile's trials depend on to `watched`.
  std::vector<Job> jobs_of(const std::string& name, const std::shared_ptr<const Scan>& scan,
                           Strings& watched) const;
  void add_trials(Scan& scan, Scanner::Depth depth);
  TrialRecord run_job(const Job& job, const std::stop_token& stop) const;

  Host host_;
  const Settings& settings_;
  const Knowledge& knowledge_;

  std::mutex mutex_;
  SteadyCondition changed_;
  std::map<Slot, TrialRecord> finished_;
  std::vector<Job> queued_;
  std::optional<Job> running_;
  /// By slot: the id of a failed trial that was run again.
  std::map<Slot, std::string> repeated_;
  /// The profiles for which the latest scan lacks a trial.
  Strings incomplete_;
  std::stop_token stop_;
};

bool has_trial_profiles(const Settings& settings);

}  // namespace ortvet
