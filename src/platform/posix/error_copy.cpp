#include "platform/posix/error_copy.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "platform/files.h"
#include "platform/posix/exec.h"

namespace ortvet {
namespace {

constexpr std::size_t kKeptErrorOutput = kMiB;

/// Our standard error may have been set not to block.
bool pass_on(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = write(STDOUT_FILENO, bytes.data(), bytes.size());
    pollfd waiting{STDOUT_FILENO, POLLOUT};
    if (sent >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(sent));
    } else if (errno != EINTR && (errno != EAGAIN || poll(&waiting, 1, -1) < 0)) {
      return false;
    }
  }
  return true;
}

}  // namespace

/// A ring buffer that the relay shares with ortvet.
struct ErrorCopy::Kept {
  std::uint64_t total;
  std::array<char, kKeptErrorOutput> bytes;

  /// Moves one block from standard input to standard output. Ends the relay when either has ended, and a
  /// writer then gets SIGPIPE as it would have.
  std::size_t relay_block() {
    const std::size_t at = total % bytes.size();
    const ssize_t got = read(STDIN_FILENO, &bytes.at(at), bytes.size() - at);
    if (got <= 0) _exit(0);
    total += static_cast<std::size_t>(got);
    if (!pass_on({&bytes.at(at), static_cast<std::size_t>(got)})) _exit(0);
    return static_cast<std::size_t>(got);
  }

  [[noreturn]] void relay() {
    std::array<pollfd, 3> waiting{{{STDIN_FILENO, POLLIN}, {STDOUT_FILENO, 0}, {kControlDescriptor, POLLIN}}};
    auto& [input, output, control] = waiting;
    while (true) {
      if (poll(waiting.data(), waiting.size(), -1) < 0) continue;
      if (input.revents != 0) relay_block();
      if (output.revents != 0) _exit(0);
      if (control.revents == 0) continue;
      // A daemon may go on writing, so ortvet waits only for what is in the pipe now.
      int left = 0;
      ioctl(STDIN_FILENO, FIONREAD, &left);
      while (left > 0) left -= static_cast<int>(relay_block());
      close(std::exchange(control.fd, -1));
    }
  }
};

ErrorCopy::ErrorCopy() {
  struct stat errors{};
  struct stat output{};
  if (fstat(STDERR_FILENO, &errors) != 0) return;
  if (S_ISREG(errors.st_mode)) file_start_ = errors.st_size;
  if (!S_ISFIFO(errors.st_mode) && !S_ISSOCK(errors.st_mode)) return;
  includes_output_ =
      fstat(STDOUT_FILENO, &output) == 0 && output.st_dev == errors.st_dev && output.st_ino == errors.st_ino;
  start_relay();
}

void ErrorCopy::start_relay() {
  void* shared = mmap(nullptr, sizeof(Kept), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) return;
  std::shared_ptr<Kept> kept(static_cast<Kept*>(shared), [](Kept* own) { munmap(own, sizeof(Kept)); });
  std::array<int, 2> data{-1, -1};
  std::array<int, 2> control{-1, -1};
  const bool is_open = pipe(data.data()) == 0 && socketpair(AF_UNIX, SOCK_STREAM, 0, control.data()) == 0;
  const Descriptor their_input(data[0]);
  const Descriptor their_control(control[0]);
  Descriptor input(data[1]);
  Descriptor own_control(control[1]);
  const pid_t relay = is_open ? fork() : -1;
  if (relay < 0) return;
  if (relay == 0) {
    // The signals for the program's process group must not end the relay before the program's last words.
    setsid();
    static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
    keep_only_descriptors({data[0], STDERR_FILENO, STDERR_FILENO, control[0]});
    kept->relay();
  }
  for (const int own : {data[1], control[1]}) fcntl(own, F_SETFD, FD_CLOEXEC);
  kept_ = std::move(kept);
  input_ = std::move(input);
  control_ = std::move(own_control);
}

void ErrorCopy::redirect_streams() const {
  if (!input_) return;
  dup2(input_.get(), STDERR_FILENO);
  if (includes_output_) dup2(input_.get(), STDOUT_FILENO);
}

std::optional<std::string> ErrorCopy::finish() {
  if (struct stat file{}; file_start_ && fstat(STDERR_FILENO, &file) == 0) {
    const std::int64_t start =
        std::max<std::int64_t>(*file_start_, file.st_size - std::int64_t{kKeptErrorOutput});
    std::string end = random_access("/dev/stderr")(static_cast<std::uint64_t>(start), kKeptErrorOutput);
    return end.empty() && file.st_size > start ? std::nullopt : std::optional(std::move(end));
  }
  if (!kept_) return std::nullopt;
  shutdown(control_.get(), SHUT_WR);
  char none = 0;
  static_cast<void>(control_.read(&none, 1));
  const std::string_view ring(kept_->bytes.data(), kept_->bytes.size());
  const std::uint64_t total = kept_->total;
  const std::size_t at = total % ring.size();
  return std::string(total < ring.size() ? "" : ring.substr(at)).append(ring.substr(0, at));
}

}  // namespace ortvet
