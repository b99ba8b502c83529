#include "platform/posix/exec.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/syscall.h>
#endif

#include <csignal>

namespace ortvet {

void keep_only_descriptors(std::array<int, 4> descriptors) {
  for (int& descriptor : descriptors) descriptor = fcntl(descriptor, F_DUPFD, kControlDescriptor + 1);
  int target = 0;
  for (const int descriptor : descriptors) dup2(descriptor, target++);
  fcntl(kControlDescriptor, F_SETFD, FD_CLOEXEC);
#ifdef SYS_close_range
  if (syscall(SYS_close_range, kControlDescriptor + 1, ~0U, 0) == 0) return;
#endif
  const long limit = std::min(sysconf(_SC_OPEN_MAX), 65536L);
  for (int descriptor = kControlDescriptor + 1; descriptor < limit; ++descriptor) close(descriptor);
}

void reset_signals() {
  for (int number = 1; number < NSIG; ++number) static_cast<void>(signal(number, SIG_DFL));
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
}

void forbid_core_file() {
  const rlimit no_core_file{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_file);
}

}  // namespace ortvet
