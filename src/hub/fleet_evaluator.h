// Answers one question for many configurations. Each configuration is diagnosed once, however many devices
// have it.
#pragma once

#include <list>

#include "app/goal_options.h"
#include "hub/configuration_keys.h"
#include "hub/configurations.h"
#include "ortvet/fleet.h"

namespace ortvet {

struct DeviceCause {
  std::string id;
  std::optional<std::string> provider;
  Status status = Status::error;
  std::string title;
};

/// A model that a device ran on one provider.
struct DeviceTrial {
  std::string model;
  std::string provider;
  bool has_run = false;
  /// As in Trial.
  std::string trial_id;
  std::size_t position = 0;
};

/// The parts of a report that the fleet's answers need.
struct Verdict {
  Status status = Status::unknown;
  std::string summary;
  std::vector<DeviceCause> causes;
  Strings runtimes;
  Strings providers;
  Strings pythons;
  std::string architecture;
  std::string system;
  /// Only for a goal that needs trials.
  std::vector<DeviceTrial> trials;

  /// The verdict of a device that cannot be judged. `known` is the verdict of its last facts, if there are
  /// any.
  static Verdict of_stale(const Finding& stale_reason, const Verdict* known = nullptr);
};

/// Safe to call from any thread.
class FleetEvaluator {
 public:
  using Verdicts = std::vector<std::shared_ptr<const Verdict>>;
  /// The steps for each finding id.
  using Plans = std::map<std::string, GroupPlan>;

  FleetEvaluator(Configurations& configurations, const Knowledge& knowledge)
      : configurations_(configurations), knowledge_(knowledge) {}

  /// Returns one verdict for each case. Only the store can make this function fail.
  Result<Verdicts> verdicts(const FleetQuestion& question, const std::vector<ConfigurationKey>& cases);
  /// Null for a case that cannot be judged.
  std::vector<std::shared_ptr<const Plans>> plans(const FleetQuestion& question,
                                                  const std::vector<const ConfigurationKey*>& cases);

  /// Makes the questions in progress, and all later ones, fail.
  void stop() { stopping_ = true; }

 private:
  struct Remembered {
    std::string question;
    std::mutex mutex;
    std::unordered_map<std::string, std::shared_ptr<const Verdict>> by_case;
    /// Many cases have the same verdict, which is stored once.
    std::unordered_map<std::string, std::shared_ptr<const Verdict>> by_content;
    BoundedCache<Plans> plans{4096};
  };
  struct Diagnosed {
    Configurations::Shared facts;
    Report report;
  };

  std::shared_ptr<Remembered> memory_of(const FleetQuestion& question);
  Result<Diagnosed> diagnose_case(const ConfigurationKey& one, const FleetQuestion& question, Goal& goal);

  Configurations& configurations_;
  const Knowledge& knowledge_;
  std::atomic<bool> stopping_ = false;
  std::mutex mutex_;
  /// The latest first.
  std::list<std::shared_ptr<Remembered>> remembered_;
};

}  // namespace ortvet
