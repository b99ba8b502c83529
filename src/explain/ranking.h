// Separates the causes in a log from the errors that follow from them.
#pragma once

#include "knowledge/signature_matcher.h"

namespace ortvet {

struct Ranked {
  /// The matches of the best rank, one for each id and provider. Then the problems that did not stop the run.
  std::vector<const SignatureMatch*> causes;
  std::vector<const SignatureMatch*> secondary_matches;
  /// The mistakes, and then the harmless warnings.
  std::vector<const SignatureMatch*> harmless;
};

/// The matches are in the order of LogReading.
Ranked rank(const std::vector<SignatureMatch>& matches);

}  // namespace ortvet
