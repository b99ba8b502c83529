#pragma once

#include <string>

#include "core/strings.h"
#include "ortvet/fields.h"

namespace ortvet {

/// How third-party code failed.
struct Failure {
  /// "exception", "crash" (a signal), "exit", "wrong" (a result), "timeout", "flood", "memory", "start",
  /// "untrusted", "sandbox", "unsupported" for what ortvet cannot judge, or "not-run" for files alone.
  std::string kind;
  /// The exception's class, or the signal's name.
  std::string type;
  std::string message;
  /// The source files that were running, innermost first.
  Strings frames;
  /// The end of what the child printed, without times and addresses.
  std::string output;
  ORTVET_FIELDS(kind, type, message, frames, output)

  /// The probe gave up or never began, so this says nothing about the code under test.
  bool inconclusive() const {
    return kind == "timeout" || kind == "flood" || kind == "memory" || kind == "start" ||
           kind == "untrusted" || kind == "sandbox" || kind == "unsupported" || kind == "not-run";
  }
  std::string summary() const { return kind == "exception" ? type + ": " + message : message; }
};

}  // namespace ortvet
