// Reduces a machine's facts to those that a verdict or a group's plan can depend on.
//
// Real devices all differ, but mostly in a kernel's patch level or in packages that have nothing to do with
// ONNX Runtime. Devices whose relevant facts are equal need one diagnosis. A hub diagnoses the reduced facts,
// and the golden corpus compares its answers with those for the whole facts. So a test fails if a new check
// reads a fact that is removed here.
#pragma once

#include <functional>
#include <set>

#include "knowledge/knowledge.h"
#include "ortvet/goal.h"
#include "ortvet/snapshot.h"

namespace ortvet {

using PackageNames = std::set<std::string, std::less<>>;

/// What a goal looks at, beyond what every goal does.
struct Relevance {
  bool is_build = false;
  PackageNames packages;

  /// `required_by` gives what the installed releases of a package require, which the tables may not list.
  static Relevance of(const Goal& goal, const Knowledge& knowledge,
                      const std::function<Strings(const std::string&)>& required_by);
};

/// The names by which a package may matter to an install: its own, and those of the packages that it bounds.
Strings names_of_interest(const Package& package);

void remove_irrelevant_machine_facts(Facts& facts, bool is_build);

/// Returns the packages that were removed, or of which only the name stays.
std::vector<Package> remove_irrelevant_packages(Environment& environment, const PackageNames& wanted,
                                                const Knowledge& knowledge);

Facts relevant_facts(Facts facts, const Relevance& relevance, const Knowledge& knowledge);

}  // namespace ortvet
