// Finds the signatures that have phrases, in a log as it is streamed or in what a probe printed.
//
// One pass over each block looks for every signature's phrases at once. Only where a phrase occurs is that
// signature's pattern tried, on the lines around it.
#pragma once

#include <memory>

#include "formats/text/log_text.h"
#include "formats/text/phrase_finder.h"
#include "knowledge/signatures.h"
#include "ortvet/log.h"

namespace ortvet {

struct SignatureMatch {
  const Signature* signature = nullptr;
  LogLine line;
  /// The pattern's named groups, and what the signature gives.
  LogValues values;
  /// The line as it was before a console wrapped it. `line` has only a part of a long one.
  std::string whole_line;
};

class SignatureMatcher {
 public:
  /// For a probe's output, `near` and `unless` do not apply, since a check knows where its text came from.
  enum class Source : unsigned char { log, probe };

  /// The same pass also looks for `words`.
  SignatureMatcher(std::vector<const Signature*> signatures, Source source, const Strings& words = {});
  SignatureMatcher(const SignatureMatcher&) = delete;
  SignatureMatcher& operator=(const SignatureMatcher&) = delete;
  ~SignatureMatcher();

  /// Returns the block's pieces that have one of the words, in order.
  std::vector<std::size_t> take(const LogBlock& block);
  /// The first match of each signature, in the order of the signatures.
  std::vector<SignatureMatch> matches() const;

 private:
  class Patterns;
  void look_for(std::size_t number, const std::vector<std::size_t>& offsets, const LogBlock& block);

  std::vector<const Signature*> signatures_;
  Source source_;
  PhraseFinder finder_;
  /// The signature of each phrase.
  std::vector<std::size_t> owners_;
  /// Where each phrase occurs in the current block.
  std::vector<std::vector<std::size_t>> places_;
  std::vector<std::unique_ptr<Patterns>> patterns_;
  std::vector<std::optional<SignatureMatch>> seen_;
};

}  // namespace ortvet
