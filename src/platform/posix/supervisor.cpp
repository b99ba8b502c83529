#include <dirent.h>
#include <fcntl.h>
#include <grp.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#include <sys/syscall.h>
#endif

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <string_view>
#include <utility>

#include "platform/posix/exec.h"
#include "platform/posix/supervisor.h"

namespace ortvet {
namespace {

void tell(Ending::Kind kind, int value) {
  const Ending ending{kind, value};
  send(kControlDescriptor, &ending, sizeof(ending), MSG_NOSIGNAL);
}

[[noreturn]] void give_up(Ending::Kind kind) {
  tell(kind, errno);
  _exit(127);
}

[[noreturn]] void become_child(const Launch& launch) {
  setpgid(0, 0);
  tell(Ending::Kind::started, getpid());
  reset_signals();
  forbid_core_file();
  const User* user = launch.user;
  if (user != nullptr &&
      (setgroups(static_cast<unsigned short>(user->groups.size()), user->groups.data()) != 0 ||
       setgid(user->gid) != 0 || setuid(user->uid) != 0)) {
    give_up(Ending::Kind::user_failed);
  }
  if (chdir(launch.cwd) != 0) give_up(Ending::Kind::cwd_failed);
  if (launch.image.empty()) execve(launch.arguments[0], launch.arguments, launch.variables);
#ifdef SYS_memfd_create
  if (!launch.image.empty()) {
    // The descriptor stays open, because an emulator such as qemu opens it again by its number.
    const auto image = static_cast<int>(syscall(SYS_memfd_create, launch.arguments[0], 0));
    if (image >= 0 && write(image, launch.image.data(), launch.image.size()) == std::ssize(launch.image))
      fexecve(image, launch.arguments, launch.variables);
  }
#endif
  give_up(Ending::Kind::exec_failed);
}

#ifdef __linux__
int leading_number(std::string_view text) {
  int number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

pid_t parent_pid(int proc, const char* name) {
  const int folder = openat(proc, name, O_RDONLY | O_DIRECTORY);
  const int file = openat(folder, "stat", O_RDONLY);
  std::array<char, 256> buffer{};
  const ssize_t got = read(file, buffer.data(), buffer.size());
  close(file);
  close(folder);
  // The line reads "pid (name) state parent ...", and the name may hold anything.
  const std::string_view line(buffer.data(), static_cast<std::size_t>(std::max<ssize_t>(got, 0)));
  const auto end = line.rfind(')');
  return end == std::string_view::npos || end + 4 > line.size() ? 0 : leading_number(line.substr(end + 4));
}

/// Kills our own children, found by their parent id. They are not yet reaped, so their ids cannot be reused.
void kill_adopted() {
  const int proc = open("/proc", O_RDONLY | O_DIRECTORY);
  // With 64-bit file offsets, the C library's dirent is the kernel's.
  static_assert(sizeof(dirent::d_ino) == 8 && sizeof(dirent::d_off) == 8);
  alignas(dirent) std::array<char, 8192> entries{};
  for (long got = 0; (got = syscall(SYS_getdents64, proc, entries.data(), entries.size())) > 0;) {
    for (std::size_t at = 0; std::cmp_less(at, got);) {
      const auto* entry = reinterpret_cast<const dirent*>(&entries[at]);
      const pid_t pid = leading_number(entry->d_name);
      if (pid > 0 && parent_pid(proc, entry->d_name) == getpid()) kill(pid, SIGKILL);
      at += entry->d_reclen;
    }
  }
  close(proc);
}
#else
void kill_adopted() {}
#endif

/// Returns when the child has ended, leaving it unreaped, or when ortvet closes the control socket.
void watch(pid_t child) {
  sigset_t all_but_child;
  sigfillset(&all_but_child);
  sigdelset(&all_but_child, SIGCHLD);
  for (;;) {
    siginfo_t info{};
    if (waitid(P_PID, static_cast<id_t>(child), &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0)
      return;
    fd_set control;
    FD_ZERO(&control);
    FD_SET(kControlDescriptor, &control);
    if (pselect(kControlDescriptor + 1, &control, nullptr, nullptr, nullptr, &all_but_child) > 0) return;
  }
}

/// Gives up after about two seconds: a process stuck in a driver cannot be killed.
void clear_away(pid_t child) {
  kill(-child, SIGKILL);
  kill(child, SIGKILL);
  for (int round = 0; round < 400; ++round) {
    int status = 0;
    pid_t reaped = 0;
    while ((reaped = waitpid(-1, &status, WNOHANG)) > 0) {
      if (reaped == child) tell(Ending::Kind::ended, status);
    }
    if (reaped < 0) return;
    kill_adopted();
    poll(nullptr, 0, 5);
  }
}

}  // namespace

void supervise(const Launch& launch) {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, nullptr);
  static_cast<void>(signal(SIGCHLD, [](int /*number*/) {}));
  setsid();
  keep_only_descriptors(launch.descriptors);
#ifdef __linux__
  prctl(PR_SET_CHILD_SUBREAPER, 1);
#endif
  const pid_t child = fork();
  if (child < 0) give_up(Ending::Kind::exec_failed);
  if (child == 0) become_child(launch);
  for (int descriptor = 0; descriptor < kControlDescriptor; ++descriptor) close(descriptor);
  watch(child);
  clear_away(child);
  _exit(0);
}

}  // namespace ortvet
