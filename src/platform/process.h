// Runs foreign code. No shell is involved, the child has a deadline and an output cap, and neither it nor
// anything that it starts outlives the call, or ortvet.
#pragma once

#include <chrono>
#include <optional>
#include <stop_token>
#include <string>

#include "core/result.h"
#include "platform/clock.h"
#include "platform/paths.h"
#include "platform/users.h"
#include "platform/variables.h"

namespace ortvet {

struct Command {
  /// The first is the program's absolute path.
  Strings arguments;
  std::string input;
  std::string cwd = safe_cwd();
  /// The child's whole environment, except that ORTVET_* is removed and ORT_DISABLE_TELEMETRY is set.
  Variables variables;
  std::optional<User> user;
  Clock::time_point deadline;
  std::stop_token stop;
  /// A program to run, from memory where the system can. The first argument is then only its name.
  std::string_view image;
  /// With a limit, the child's memory is measured about 20 times a second, and the child is killed above it.
  std::optional<std::int64_t> memory_limit;
};

/// A child that writes more than this is killed.
inline constexpr std::size_t kOutputCap = 64 * kMiB;

struct Outcome {
  enum class End : unsigned char { exited, signalled, timed_out, flooded, over_memory_limit };
  End end = End::exited;
  /// The exit status, or the number of the signal or of the Windows exception.
  int code = 0;
  /// The last part of each stream.
  std::string out;
  std::string err;
  /// Only with a memory limit. Resident memory, or on Windows committed memory.
  std::optional<std::int64_t> peak_memory;

  bool succeeded() const { return end == End::exited && code == 0; }
  /// "exited with status 1", "was killed by SIGSEGV (Segmentation fault)".
  std::string describe() const;
  std::string signal_name() const;
  std::string signal_meaning() const;
};

/// Fails only if the program could not be started.
Result<Outcome> run_process(const Command& command);

/// For an installer that the user agreed to. It has no deadline, writes to our standard error, and gets
/// Ctrl-C instead of ortvet, so that it can undo its unfinished work. On a stop request it is terminated.
Result<Outcome> run_attached(const Command& command);

}  // namespace ortvet
