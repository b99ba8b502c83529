#include "diff/blame.h"

namespace ortvet {
namespace {

/// With so few changes, all are named even if the finding names none.
constexpr std::size_t kFewChanges = 3;

bool is_runtime_package(const FlatFact& fact) {
  return fact.kind == "package" && fact.subject.name.starts_with("onnxruntime");
}

bool could_bear_on(const Finding& finding, const FlatFact& fact) {
  const bool for_builds = fact.kind == "tool" || fact.kind == "sdk";
  // A project's files change nothing until the next sync.
  if (fact.kind == "project" && !finding.id.starts_with("project.")) return false;
  return !fact.is_outcome() && (!for_builds || finding.id.starts_with("build."));
}

}  // namespace

std::vector<int> blame(const Finding& finding, const std::vector<PossibleCause>& candidates) {
  const auto those = [&](const auto& fits) {
    std::vector<int> positions;
    for (const PossibleCause& candidate : candidates) {
      if (could_bear_on(finding, candidate.fact) && fits(candidate)) positions.push_back(candidate.position);
    }
    return positions;
  };
  const auto is_among = [](const PossibleCause& one, const Subjects& subjects) {
    return !one.fact.subject.name.empty() && std::ranges::count(subjects, one.fact.subject) > 0;
  };
  std::vector<int> named = those([&](const PossibleCause& one) { return is_among(one, finding.subjects); });
  std::ranges::copy(those([&](const PossibleCause& one) {
                      return !is_among(one, finding.subjects) && is_among(one, finding.related);
                    }),
                    std::back_inserter(named));
  if (named.empty()) {
    named = those([&](const PossibleCause& one) {
      return is_runtime_package(one.fact) || one.fact.kind == "environment" ||
             (finding.provider && is_in(one.fact.kind, {"device", "library", "variable"}));
    });
  }
  if (named.empty()) {
    named = those([&](const PossibleCause& one) { return one.of_the_machine == !finding.environment; });
    if (named.size() > kFewChanges) named.clear();
  }
  return named;
}

}  // namespace ortvet
