// Keeps the end of what a program writes to our standard error, and changes as little as possible.
//
// A file is read afterwards. A pipe or a socket gets a relay process in front of it, which lives for as long
// as any descendant of the program can write. A terminal is not read: a pseudo-terminal in its place would
// break programs that set the terminal's modes through their output.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "platform/descriptor.h"

namespace ortvet {

class ErrorCopy {
 public:
  /// Call this before the program starts.
  ErrorCopy();

  /// For the child, between fork and exec.
  void redirect_streams() const;
  /// For the parent, after the fork.
  void close_input() { input_.close(); }

  /// Waits until all that was written so far has been passed on. Empty if nothing could be kept.
  std::optional<std::string> finish();

 private:
  struct Kept;

  void start_relay();

  std::optional<std::int64_t> file_start_;
  std::shared_ptr<Kept> kept_;
  Descriptor input_;
  Descriptor control_;
  /// Standard output is the same pipe. It then takes the same way, so that the order of lines is kept.
  bool includes_output_ = false;
};

}  // namespace ortvet
