// What a hub keeps in memory of each configuration: enough to tell which ones must have the same verdict.
//
// A hash always stands for the same facts, so nothing here goes stale, and hubs that share a database need
// not tell each other anything. Outlines are not stored, because what is relevant changes with ortvet's
// version.
#pragma once

#include <deque>
#include <unordered_map>

#include "diagnose/relevant_facts.h"
#include "store/fleet_store.h"

namespace ortvet {

struct FactsOutline {
  static constexpr std::uint32_t kEndOfEnvironment = std::numeric_limits<std::uint32_t>::max();

  std::string configuration;
  /// A hash of the facts that are relevant to every goal, and one of those that are relevant to a build. Both
  /// are empty if the facts cannot be read.
  std::string usual;
  std::string for_build;
  /// The other packages, by their numbers in Outlines.
  std::vector<std::uint32_t> packages;
};
using SharedOutline = std::shared_ptr<const FactsOutline>;

/// Safe to call from any thread.
class Outlines {
 public:
  Outlines(FleetStore& store, const Knowledge& knowledge) : store_(store), knowledge_(knowledge) {}

  /// One for each hash, and null for an empty hash. Only the store can make this function fail.
  Result<std::vector<SharedOutline>> of(const Strings& configurations);
  /// For facts that have just arrived, so that they are not parsed again.
  void offer(const std::string& configuration, Facts facts);

  Relevance relevance_of(const Goal& goal);
  /// By a package's number: whether it matters. Empty if none can.
  std::vector<bool> packages_that_matter(const Relevance& relevance);
  /// Every provider that a configuration has listed.
  Strings providers();

  /// Makes the calls of `of` that are in progress, and all later ones, fail.
  void stop() { stopping_ = true; }

 private:
  SharedOutline find(const std::string& configuration);
  Result<SharedOutline> read(const std::string& configuration);
  SharedOutline add(const std::string& configuration, Facts facts);
  std::optional<std::uint32_t> number_of(const Package& package);
  SharedOutline keep(FactsOutline outline);

  FleetStore& store_;
  const Knowledge& knowledge_;
  std::atomic<bool> stopping_ = false;

  std::mutex mutex_;
  /// An outline lives while a device has it, or while it is among the recent ones.
  std::unordered_map<std::string, std::weak_ptr<const FactsOutline>> known_;
  std::deque<SharedOutline> recent_;
  std::size_t sweep_at_ = 0;
  /// By a hash of the package.
  std::unordered_map<std::string, std::uint32_t> numbers_;
  /// By number: the package's `names_of_interest`. Its releases mostly share them.
  std::vector<const Strings*> interests_;
  std::set<Strings> distinct_interests_;
  /// By the name of a package: what any of its installed releases requires.
  std::map<std::string, std::set<std::string>> requirements_;
  Strings providers_;
};

}  // namespace ortvet
