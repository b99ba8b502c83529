// Decides which signatures a log matches, and which of its error lines none accounts for.
#pragma once

#include "knowledge/log_scanner.h"

namespace ortvet {

struct LogReading {
  LogValues setting;
  /// Each has its own values, those of its line, and the setting's. The best rank comes first, and then the
  /// first line.
  std::vector<SignatureMatch> matches;
  /// The error lines that are neither harmless nor part of a mistake.
  std::vector<LogLine> other_errors;
  /// All error lines are known, and are harmless or part of a mistake.
  bool is_accounted_for = false;
};

LogReading read_summary(const LogSummary& log, const Knowledge& knowledge);

}  // namespace ortvet
