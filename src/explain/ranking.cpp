#include "explain/ranking.h"

namespace ortvet {
namespace {

constexpr std::size_t kMaxCauses = 4;
constexpr std::size_t kMaxSecondaryMatches = 2;

bool run_goes_on(const SignatureMatch& match) { return match.values.contains("goes_on"); }

bool says_the_same(const SignatureMatch& match, const SignatureMatch& other) {
  if (match.signature->is_mistake)
    return other.signature->is_mistake ||
           (!other.signature->is_harmless() && other.line.number == match.line.number);
  if (other.line.text == match.line.text) return true;
  if (match.signature->is_harmless()) return false;
  const bool is_other_provider = match.signature->id.starts_with("ep.") &&
                                 match.signature->rank == other.signature->rank &&
                                 value_in(match.values, "provider") != value_in(other.values, "provider");
  return other.signature->id == match.signature->id && !is_other_provider;
}

bool is_told(const SignatureMatch& match, const std::vector<const SignatureMatch*>& others) {
  return std::ranges::any_of(others,
                             [&](const SignatureMatch* other) { return says_the_same(match, *other); });
}

}  // namespace

Ranked rank(const std::vector<SignatureMatch>& matches) {
  const bool has_mistake =
      std::ranges::any_of(matches, [](const SignatureMatch& one) { return one.signature->is_mistake; });
  const bool has_failure = std::ranges::any_of(matches, [](const SignatureMatch& one) {
    const Signature& signature = *one.signature;
    return !run_goes_on(one) && !signature.is_harmless() && !signature.is_unrecognised() &&
           (signature.rank <= 1 || signature.is_family);
  });
  Ranked ranked;
  std::vector<const SignatureMatch*> lesser_causes;
  for (const SignatureMatch& match : matches) {
    const Signature& signature = *match.signature;
    if (has_failure && run_goes_on(match)) {
      lesser_causes.push_back(&match);
      continue;
    }
    // A mistake explains the vague phrases around it. A signature without phrases took a line that the
    // mistake did not.
    if (has_mistake && signature.rank > 1 && !signature.phrases.empty() && !signature.is_harmless()) continue;
    // A family adds nothing to a better answer.
    if (signature.is_family && !ranked.causes.empty()) continue;
    auto& list = signature.is_harmless() ? ranked.harmless
                 : ranked.causes.empty() || ranked.causes.front()->signature->rank == signature.rank
                     ? ranked.causes
                     : ranked.secondary_matches;
    const std::size_t most = &list == &ranked.secondary_matches ? kMaxSecondaryMatches : kMaxCauses;
    if ((list.size() < most || signature.is_mistake) && !is_told(match, list) &&
        !is_told(match, ranked.causes))
      list.insert(signature.is_mistake ? list.begin() : list.end(), &match);
  }
  for (const SignatureMatch* match : lesser_causes) {
    if (!is_told(*match, ranked.causes)) ranked.causes.push_back(match);
  }
  return ranked;
}

}  // namespace ortvet
