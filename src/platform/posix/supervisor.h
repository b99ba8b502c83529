// The process that stands between ortvet and a child.
//
// Killing a process group is not enough: a descendant can leave the group, and ortvet itself can be killed.
// The supervisor adopts every orphan below it, and kills them all as soon as the child ends or the control
// socket closes, for whatever reason.
//
// It is forked from a program with threads and never execs, so it makes system calls only.
#pragma once

#include <array>
#include <string_view>

#include "platform/users.h"

namespace ortvet {

struct Launch {
  char* const* arguments;
  char* const* variables;
  const char* cwd;
  const User* user;
  /// Standard input, output and error, then the control socket.
  std::array<int, 4> descriptors;
  std::string_view image;
};

/// What the supervisor sends on the control socket. Only the first message that is not `started` is used.
struct Ending {
  enum class Kind : unsigned char { started, user_failed, cwd_failed, exec_failed, ended };
  Kind kind;
  /// The child's id, errno, or the wait status.
  int value;
};

[[noreturn]] void supervise(const Launch& launch);

}  // namespace ortvet
