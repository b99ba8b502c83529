// The pip simulator's search: it chooses one package after another, and backtracks from a conflict.
//
// An app has hundreds of releases and dozens of dependencies, so the search cannot try every combination.
// Each failure names the facts that cause it. The search goes straight back to the last choice that added one
// of those facts, and never again enters a state that has all of them.
#pragma once

#include <unordered_map>

#include "packages/pip_simulator.h"

namespace ortvet {

class Resolver {
 public:
  explicit Resolver(PipSimulator& simulator) : simulator_(simulator) {}

  /// Call this once.
  Resolution run(const std::vector<Requirement>& requirements);

 private:
  /// A requirement that is in force, or the version of a chosen release.
  using Fact = const void*;

  struct Conflict {
    /// No solution has all of these.
    std::set<Fact> facts;
    /// The first dead end, which is about the newest releases.
    std::vector<Dependency> unmet;
    /// Another release in the place of the last choice may avoid the conflict.
    bool involves_last_choice = false;
  };

  /// A requirement in force, and the release that has it. `version` is null for the user's own requirement.
  struct Entry {
    const Requirement* requirement = nullptr;
    std::string owner;
    const Version* version = nullptr;

    Dependency dependency() const;
  };

  void push(const Entry& entry);
  void pop();
  const std::vector<Candidate>& candidates(const Requirements& requirements);
  bool can_be_met(const Requirements& requirements);
  /// The requirements on a package, without those that rule out no further release.
  Requirements deciding(const std::string& name);
  Conflict dead_end(const Requirements& requirements) const;
  std::optional<Conflict> conflict_on(const Requirement& added);
  std::optional<Conflict> attempt(const std::string& name, const Candidate& candidate,
                                  const std::string& extra);
  /// Empty if every package is chosen.
  std::string next_package();
  std::optional<Conflict> choose(const std::string& name);
  std::optional<Conflict> extend();

  PipSimulator& simulator_;
  Resolution resolution_;
  int tries_left_ = 20'000;
  std::set<std::string> requested_;
  Strings requested_apps_;
  std::vector<Entry> entries_;
  /// By package, without repeats.
  std::map<std::string, Requirements> requirements_;
  /// How many times each fact was added.
  std::unordered_map<Fact, int> facts_;
  /// The packages and extras whose requirements were added.
  std::set<std::pair<std::string, std::string>> extras_;
  std::vector<Conflict> learned_;
};

}  // namespace ortvet
