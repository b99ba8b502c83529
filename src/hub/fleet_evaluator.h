// Answers one question for many cases. Each case is diagnosed once, however many devices it has.
#pragma once

#include <list>

#include "events/verdict.h"
#include "hub/cases.h"
#include "hub/configurations.h"

namespace ortvet {

struct CasePlans {
  /// The steps for each finding id.
  std::map<std::string, GroupPlan> fixes;
  /// Only for an upgrade that can be made.
  GroupPlan upgrade;
};

struct ConfigurationChange {
  /// Equal for changes with the same causes and effects. Empty if the earlier facts are no longer stored.
  std::string key;
  std::string summary;
  /// As from `what_changed`.
  std::string change;
};

/// Safe to call from any thread.
class FleetEvaluator {
 public:
  using Verdicts = std::vector<std::shared_ptr<const Verdict>>;

  FleetEvaluator(FleetStore& store, const Knowledge& knowledge)
      : configurations_(store), knowledge_(knowledge) {}

  /// Returns one verdict for each case. Only the store can make this function fail.
  Result<Verdicts> verdicts(const FleetQuestion& question, const Cases& cases);
  /// For the cases at these positions. Null for a case that cannot be judged.
  std::vector<std::shared_ptr<const CasePlans>> plans(const FleetQuestion& question, const Cases& cases,
                                                      const std::vector<std::size_t>& positions);
  /// Between the cases at two positions. `after` is the verdict of the second.
  ConfigurationChange change(const FleetQuestion& question, const Cases& cases, std::size_t from,
                             std::size_t to, const Verdict& after);

  /// Makes the questions in progress, and all later ones, fail.
  void stop() { stopping_ = true; }

 private:
  struct Remembered {
    std::string question;
    std::mutex mutex;
    std::unordered_map<std::string, std::shared_ptr<const Verdict>> by_case;
    /// Many cases have the same verdict, which is stored once.
    std::unordered_map<std::string, std::shared_ptr<const Verdict>> by_content;
    BoundedCache<CasePlans> plans{4096};
    BoundedCache<ConfigurationChange> changes{4096};
  };
  /// A case's relevant facts, and the question's goal for them.
  struct Posed {
    Snapshot snapshot;
    Goal goal;
  };

  std::shared_ptr<Remembered> memory_of(const FleetQuestion& question);
  Result<Posed> pose(const FleetQuestion& question, const Cases& cases, std::size_t position);
  Result<Verdict> verdict_of(const FleetQuestion& question, const Cases& cases, std::size_t position);
  CasePlans plans_of(const Posed& posed, bool is_upgrade) const;

  Configurations configurations_;
  const Knowledge& knowledge_;
  std::atomic<bool> stopping_ = false;
  std::mutex mutex_;
  /// The latest first.
  std::list<std::shared_ptr<Remembered>> remembered_;
  std::map<std::string, std::shared_ptr<Remembered>> of_policies_;
};

}  // namespace ortvet
