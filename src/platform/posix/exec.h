// What the ways of starting a child share.
#pragma once

#include <sys/wait.h>

#include <array>

#include "platform/process.h"

namespace ortvet {

/// A list for exec, which ends with a null pointer.
inline std::vector<char*> pointers_to(Strings& texts) {
  std::vector<char*> pointers;
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

/// `status` is from waitpid.
inline Outcome with_ending(Outcome outcome, int status) {
  outcome.end = WIFSIGNALED(status) ? Outcome::End::signalled : Outcome::End::exited;
  outcome.code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
  return outcome;
}

// The functions below make system calls only, so a forked child may call them.

inline constexpr int kControlDescriptor = 3;

/// Makes these the standard streams and kControlDescriptor, and closes all others.
void keep_only_descriptors(std::array<int, 4> descriptors);
/// Gives every signal its default action, and unblocks it.
void reset_signals();
void forbid_core_file();

}  // namespace ortvet
