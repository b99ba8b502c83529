#include "platform/foreground.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

#include <cerrno>
#include <csignal>

#include "platform/files.h"
#include "platform/posix/error_copy.h"
#include "platform/posix/exec.h"

#ifdef __APPLE__
extern char** environ;
#endif

namespace ortvet {
namespace {

constexpr std::array kStopRequests{SIGINT, SIGTERM, SIGHUP, SIGQUIT};
constexpr std::array kOtherForwarded{SIGUSR1, SIGUSR2, SIGALRM};
/// A service manager signals one process after another.
constexpr int kGroupSignalMs = 20;
/// A program that goes on for longer did not take the signal as a request to end. SIGHUP often means
/// "reload".
constexpr std::chrono::seconds kShutdownTime{30};

/// A signal does not say whether it was sent to us alone or to our whole process group. In the second case
/// the program has it already, and many servers take a second Ctrl-C as an order to quit at once. So the
/// group gets one more process, which any signal for the group ends. It is `cat`, so that `pkill ortvet` does
/// not match it.
class GroupSignalDetector {
 public:
  GroupSignalDetector() { start(); }

  /// Call this for each signal that arrives.
  bool was_sent_to_group(int number) {
    poll(nullptr, 0, kGroupSignalMs);
    // cat now ends by the signal if it got that, and otherwise at the end of its input.
    lifeline_.close();
    int status = 0;
    pid_t ended = pid_ > 0 ? waitpid(pid_, &status, WNOHANG) : -1;
    if (ended == 0 && kill(pid_, SIGCONT) == 0) ended = waitpid(pid_, &status, 0);
    start();
    if (ended > 0 && WIFSIGNALED(status)) return WTERMSIG(status) == number;
    if (ended > 0 && WEXITSTATUS(status) == 0) return false;
    // The system may have no cat. Ctrl-C at our terminal is then the usual signal for the group.
    const Descriptor terminal(open("/dev/tty", O_RDONLY | O_CLOEXEC));
    return (number == SIGINT || number == SIGQUIT) && tcgetpgrp(terminal.get()) == getpgrp();
  }

 private:
  void start() {
    std::array<int, 2> ends{-1, -1};
    pid_ = pipe(ends.data()) == 0 ? fork() : -1;
    if (pid_ == 0) {
      keep_only_descriptors({ends[0], ends[0], ends[0], ends[0]});
      forbid_core_file();
      reset_signals();
      execl("/bin/cat", "cat", nullptr);
      _exit(127);
    }
    close(ends[0]);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    lifeline_ = Descriptor(ends[1]);
  }

  pid_t pid_ = 0;
  /// cat ends when this is closed.
  Descriptor lifeline_;
};

extern "C" void take_no_action(int /*number*/) {}

/// Blocks the signals for `sigwait`, and remembers what the program must start with.
class HeldSignals {
 public:
  HeldSignals() {
    sigemptyset(&held_);
    for (const int number : kStopRequests) sigaddset(&held_, number);
    for (const int number : kOtherForwarded) sigaddset(&held_, number);
    sigaddset(&held_, SIGCHLD);
    sigprocmask(SIG_BLOCK, &held_, &before_);
    // With SIGCHLD ignored, the system would discard the program's status.
    on_child_ = std::signal(SIGCHLD, take_no_action);
  }

  void restore_for_program() const {
    static_cast<void>(std::signal(SIGCHLD, on_child_));
    sigprocmask(SIG_SETMASK, &before_, nullptr);
  }

  int next() const {
    int number = 0;
    sigwait(&held_, &number);
    return number;
  }

  /// Drops the signals that were meant for the program, and returns them.
  std::vector<int> release() const {
    std::vector<int> dropped;
    sigset_t pending;
    sigpending(&pending);
    for (int number = 1; number < NSIG; ++number) {
      if (sigismember(&pending, number) == 1 && sigismember(&held_, number) == 1) dropped.push_back(next());
    }
    for (const int number : kOtherForwarded) static_cast<void>(std::signal(number, SIG_IGN));
    static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
    sigprocmask(SIG_SETMASK, &before_, nullptr);
    return dropped;
  }

 private:
  sigset_t held_{};
  sigset_t before_{};
  void (*on_child_)(int) = SIG_DFL;
};

Result<pid_t> start_program(Strings arguments, const Variables& variables, const HeldSignals& signals,
                            const ErrorCopy& errors) {
  Strings entries;
  for (const auto& [name, value] : variables) entries.push_back(fmt::format("{}={}", name, value));
  auto argument_pointers = pointers_to(arguments);
  auto variable_pointers = pointers_to(entries);
  // The child writes errno here if exec fails.
  std::array<int, 2> ends{-1, -1};
  const pid_t program = pipe(ends.data()) == 0 ? fork() : -1;
  const Descriptor failure(ends[0]);
  Descriptor theirs(ends[1]);
  if (program == 0) {
    for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
#ifdef __linux__
    // SIGKILL cannot be forwarded.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    errors.redirect_streams();
    signals.restore_for_program();
    environ = variable_pointers.data();
    execvp(argument_pointers.front(), argument_pointers.data());
    const int code = errno;
    theirs.write({reinterpret_cast<const char*>(&code), sizeof(code)});
    _exit(127);
  }
  int code = errno;
  theirs.close();
  if (program > 0 && failure.read(reinterpret_cast<char*>(&code), sizeof(code)) != sizeof(code))
    return program;
  errno = code;
  return system_error("cannot run " + arguments.front());
}

/// As the first process of a container, ortvet also inherits the program's orphans.
void reap_orphans(pid_t program) {
  siginfo_t ended{};
  while (getpid() == 1 && waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 && ended.si_pid != 0 &&
         ended.si_pid != program)
    waitpid(std::exchange(ended.si_pid, 0), nullptr, 0);
}

bool is_stop_request(int number) { return std::ranges::count(kStopRequests, number) > 0; }

}  // namespace

Result<ProgramEnding> run_in_foreground(const Strings& arguments, const Variables& variables) {
  const HeldSignals signals;
  ErrorCopy errors;
  GroupSignalDetector detector;
  const auto program = start_program(arguments, variables, signals, errors);
  errors.close_input();
  Clock::time_point stopping_until = Clock::time_point::min();
  int status = 0;
  while (program && waitpid(*program, &status, WNOHANG) == 0) {
    const int number = signals.next();
    if (is_stop_request(number)) stopping_until = Clock::now() + kShutdownTime;
    if (number == SIGCHLD) {
      reap_orphans(*program);
    } else if (!detector.was_sent_to_group(number) || getpgid(*program) != getpgrp()) {
      kill(*program, number);
    }
  }
  const bool was_asked_to_stop =
      std::ranges::any_of(signals.release(), is_stop_request) || Clock::now() < stopping_until;
  ORTVET_TRY(program);
  // If the reader of our report has gone, the exit status must still be the program's.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  ProgramEnding ending{with_ending({}, status), errors.finish()};
  // A shell, and many programs, exit with 128 plus the number of the signal.
  const int cause = ending.exit_status() - 128;
  const bool has_crashed = WIFSIGNALED(status) && !is_stop_request(cause) && cause != SIGPIPE;
  ending.was_stopped = !has_crashed && (was_asked_to_stop || is_stop_request(cause) || cause == SIGPIPE);
  return ending;
}

void repeat_signal(const ProgramEnding& ending) {
  if (ending.outcome.end != Outcome::End::signalled) return;
  // The program's core file must not be overwritten, and a crash reporter must not blame ortvet.
  forbid_core_file();
#ifdef __linux__
  prctl(PR_SET_DUMPABLE, 0);
#endif
  reset_signals();
  static_cast<void>(std::raise(ending.outcome.code));
}

}  // namespace ortvet
