// A snapshot as a flat list of named values. Two snapshots are compared by these lists. A fact that is left
// out here, such as free memory, is never reported as a change.
#pragma once

#include "ortvet/report.h"

namespace ortvet {

struct FlatFact {
  /// The same values as Difference::kind.
  std::string kind;
  std::string name;
  /// Empty for a fact that is only present or absent.
  std::string value;
  /// The subject of any finding that this fact causes. The name is empty if there is no such subject.
  Subject subject;
  /// The fact is not recorded on every scan, so its absence means nothing.
  bool not_always_recorded = false;

  /// The fact is a result that the probes observed, so it is never a cause.
  bool is_outcome() const { return kind == "provider" || kind == "runtime" || kind == "trial"; }
};

using FlatFacts = std::vector<FlatFact>;

/// Without `from_programs`, it leaves out what only a program can tell, which a --no-run snapshot lacks.
FlatFacts machine_facts(const Facts& facts, bool from_programs);
/// `verdict` is null for an environment that the goal leaves out.
FlatFacts environment_facts(const Environment& environment, const EnvironmentVerdict* verdict);

}  // namespace ortvet
