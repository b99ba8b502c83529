#include <fcntl.h>
#include <grp.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>

#include "platform/child.h"
#include "platform/files.h"
#include "platform/posix/child_memory.h"
#include "platform/posix/exec.h"
#include "platform/posix/supervisor.h"

namespace ortvet {
namespace {

constexpr int kStopCheckMs = 50;
/// The time between SIGTERM and SIGKILL.
constexpr std::chrono::seconds kInstallerGrace{3};

struct Channel {
  Descriptor ours;
  Descriptor theirs;

  bool open_pipe() {
    std::array<int, 2> ends{};
    return pipe(ends.data()) == 0 && adopt(ends);
  }
  /// Unlike a pipe, a socket can be written without raising SIGPIPE when its reader has died.
  bool open_socket() {
    std::array<int, 2> ends{};
    return socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0 && adopt(ends);
  }
  /// macOS cannot create the descriptors with close-on-exec set. That is harmless: a supervisor closes all
  /// descriptors except its own.
  bool adopt(std::array<int, 2> ends) {
    ours = Descriptor(ends[0]);
    theirs = Descriptor(ends[1]);
    for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
    return fcntl(ends[0], F_SETFL, O_NONBLOCK) == 0;
  }
};

/// Reads once, keeping the end of the stream. Returns the number of bytes read.
std::size_t drain(Descriptor& stream, std::string& kept) {
  if (!stream) return 0;
  std::array<char, 32768> block{};
  const ssize_t got = read(stream.get(), block.data(), block.size());
  if (got <= 0) {
    if (got == 0 || (errno != EAGAIN && errno != EINTR)) stream.close();
    return 0;
  }
  keep_output(kept, {block.data(), static_cast<std::size_t>(got)});
  return static_cast<std::size_t>(got);
}

void feed(Descriptor& stream, std::string_view& input) {
  if (!stream) return;
  const ssize_t sent = send(stream.get(), input.data(), input.size(), MSG_NOSIGNAL);
  if (sent > 0) input.remove_prefix(static_cast<std::size_t>(sent));
  if (input.empty() || (sent < 0 && errno != EAGAIN && errno != EINTR)) stream.close();
}

/// Takes the child's id from the start of the supervisor's messages, once it has arrived.
std::optional<int> take_child_id(std::string& told) {
  Ending first{Ending::Kind::ended, 0};
  if (told.size() >= sizeof(first)) std::memcpy(&first, told.data(), sizeof(first));
  if (first.kind != Ending::Kind::started) return std::nullopt;
  told.erase(0, sizeof(first));
  return first.value;
}

/// Returns whether the child is over its limit.
bool measure_memory(int child, const Command& command, Outcome& outcome) {
  if (!command.memory_limit || child == 0) return false;
  if (const auto peak = peak_memory_of(child)) outcome.peak_memory = peak;
  return outcome.peak_memory > command.memory_limit;
}

Result<Outcome> conclude(Outcome outcome, const std::string& told, const Command& command) {
  // If the supervisor sent no message, the supervisor itself was killed.
  Ending ending{Ending::Kind::ended, SIGKILL};
  if (told.size() >= sizeof(ending)) std::memcpy(&ending, told.data(), sizeof(ending));
  if (ending.kind == Ending::Kind::ended) return with_ending(std::move(outcome), ending.value);
  const std::string doing = ending.kind == Ending::Kind::exec_failed
                                ? "cannot run " + command.arguments.front()
                            : ending.kind == Ending::Kind::cwd_failed
                                ? "cannot enter " + command.cwd
                                : "cannot become the user " + command.user.value_or(User{}).name;
  errno = ending.value;
  return system_error(doing);
}

}  // namespace

std::string Outcome::signal_name() const {
  static const std::map<int, std::string> kNames = {
      {SIGILL, "SIGILL"}, {SIGSEGV, "SIGSEGV"}, {SIGBUS, "SIGBUS"},   {SIGABRT, "SIGABRT"},
      {SIGFPE, "SIGFPE"}, {SIGKILL, "SIGKILL"}, {SIGTERM, "SIGTERM"}, {SIGSYS, "SIGSYS"},
      {SIGINT, "SIGINT"}, {SIGHUP, "SIGHUP"},   {SIGQUIT, "SIGQUIT"}, {SIGPIPE, "SIGPIPE"}};
  const auto found = kNames.find(code);
  return found == kNames.end() ? fmt::format("signal {}", code) : found->second;
}

std::string Outcome::signal_meaning() const { return strsignal(code); }

Result<Outcome> run_child(const Command& command) {
  Channel in;
  Channel out;
  Channel err;
  Channel control;
  if (!in.open_socket() || !out.open_pipe() || !err.open_pipe() || !control.open_socket()) {
    return system_error("cannot run " + command.arguments.front());
  }
  Strings arguments = command.arguments;
  Strings variables = child_variables(command.variables);
  const auto argument_pointers = pointers_to(arguments);
  const auto variable_pointers = pointers_to(variables);

  const pid_t supervisor = fork();
  if (supervisor < 0) return system_error("cannot run " + command.arguments.front());
  if (supervisor == 0) {
    supervise({argument_pointers.data(),
               variable_pointers.data(),
               command.cwd.c_str(),
               command.user ? &*command.user : nullptr,
               {in.theirs.get(), out.theirs.get(), err.theirs.get(), control.theirs.get()},
               command.image});
  }
  for (Channel* channel : {&in, &out, &err, &control}) channel->theirs.close();

  Outcome outcome;
  std::string told;
  std::string_view input = command.input;
  std::size_t total = 0;
  int child = 0;
  bool is_over_limit = false;
  bool cut_short = false;
  while (!cut_short) {
    feed(in.ours, input);
    const std::size_t got = drain(out.ours, outcome.out) + drain(err.ours, outcome.err);
    total += got;
    if (got == 0 && !control.ours) break;
    drain(control.ours, told);
    if (const auto id = take_child_id(told)) {
      child = *id;
      if (command.memory_limit) offer_to_oom_killer(child);
    }
    is_over_limit = measure_memory(child, command, outcome);
    cut_short = is_over_limit || total > kOutputCap || Clock::now() >= command.deadline ||
                command.stop.stop_requested();
    std::array<pollfd, 4> waiting{{{in.ours.get(), POLLOUT},
                                   {out.ours.get(), POLLIN},
                                   {err.ours.get(), POLLIN},
                                   {control.ours.get(), POLLIN}}};
    if (!cut_short && control.ours) poll(waiting.data(), waiting.size(), kStopCheckMs);
  }
  // Unlike close, shutdown also works while another thread's new fork still holds a copy.
  shutdown(control.ours.get(), SHUT_RDWR);
  while (waitpid(supervisor, nullptr, 0) < 0 && errno == EINTR) {
  }
  if (!cut_short) return conclude(std::move(outcome), told, command);
  outcome.end = end_of_killed_child(is_over_limit, total);
  return outcome;
}

Result<Outcome> run_attached(const Command& command) {
  const std::string& program = command.arguments.front();
  if (!is_executable(program)) return fail("cannot run {}", program);
  Strings arguments = command.arguments;
  Strings variables = child_variables(command.variables);
  const auto argument_pointers = pointers_to(arguments);
  const auto variable_pointers = pointers_to(variables);
  const auto on_interrupt = std::signal(SIGINT, SIG_IGN);
  const pid_t child = fork();
  if (child == 0) {
    static_cast<void>(std::signal(SIGINT, SIG_DFL));
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    // Another user's program gets no access to our terminal.
    const auto& user = command.user;
    const bool ready = !user || (setsid() >= 0 && setgroups(0, nullptr) == 0 && setgid(user->gid) == 0 &&
                                 setuid(user->uid) == 0);
    if (ready && chdir(command.cwd.c_str()) == 0)
      execve(argument_pointers.front(), argument_pointers.data(), variable_pointers.data());
    _exit(127);
  }
  int status = 0;
  std::optional<Clock::time_point> kill_at;
  while (child > 0 && waitpid(child, &status, WNOHANG) == 0) {
    if (kill_at && Clock::now() >= *kill_at) kill(child, SIGKILL);
    if (!kill_at && command.stop.stop_requested()) {
      kill(child, SIGTERM);
      kill_at = Clock::now() + kInstallerGrace;
    }
    poll(nullptr, 0, kStopCheckMs);
  }
  static_cast<void>(std::signal(SIGINT, on_interrupt));
  if (child < 0) return system_error("cannot run " + program);
  return with_ending({}, status);
}

}  // namespace ortvet
