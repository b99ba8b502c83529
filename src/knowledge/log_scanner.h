// Reads a log as a stream, and keeps only what `explain` needs of it.
#pragma once

#include "knowledge/error_lines.h"
#include "knowledge/knowledge.h"
#include "knowledge/signature_matcher.h"

namespace ortvet {

struct LogSummary {
  /// The first match of each signature that has phrases.
  std::vector<SignatureMatch> matches;
  /// What the clues tell of the setting. If two give the same name, the earlier clue in the table wins.
  LogValues clues;
  std::vector<ErrorLine> error_lines;
  bool has_all_error_lines = true;
};

/// The signatures that can explain a log: the known bugs, and then the known messages.
std::vector<const Signature*> log_signatures(const Knowledge& knowledge);

class LogScanner {
 public:
  explicit LogScanner(const Knowledge& knowledge);

  /// Fails if the input is not a log.
  Result<> add(std::string_view bytes) { return text_.add(bytes); }
  Result<LogSummary> finish();

 private:
  SignatureMatcher matcher_;
  ErrorLines error_lines_;
  LogText text_;
};

}  // namespace ortvet
