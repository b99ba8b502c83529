// Runs the user's own program as if ortvet were not there. It gets our standard streams, our terminal, all of
// the given variables, and the signals that are sent to us. It has no deadline, and its children may outlive
// it.
#pragma once

#include "platform/process.h"

namespace ortvet {

struct ProgramEnding {
  Outcome outcome;
  /// The end of the error output, if that goes to a pipe or a file. A terminal is left alone.
  std::optional<std::string> error_output;
  /// The program ended after a request to end, such as Ctrl-C or SIGTERM, or because its reader had ended.
  bool was_stopped = false;

  /// As a shell gives it.
  int exit_status() const {
    return outcome.end == Outcome::End::signalled && !kWindows ? 128 + outcome.code : outcome.code;
  }
};

/// The program is found as a shell would find it. Fails only if it could not be started. Call this before any
/// thread is started.
Result<ProgramEnding> run_in_foreground(const Strings& arguments, const Variables& variables);

/// If a signal ended the program, ends ortvet with the same signal, so that our parent sees what it would
/// have.
void repeat_signal(const ProgramEnding& ending);

}  // namespace ortvet
