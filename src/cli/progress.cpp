#include "cli/progress.h"

#include <fmt/format.h>

#include <condition_variable>

#include "platform/clock.h"
#include "platform/terminal.h"

namespace ortvet {

ProgressLine::ProgressLine() {
  if (is_terminal(stderr)) thread_ = std::jthread([this](const std::stop_token& stop) { show(stop); });
}

void ProgressLine::show(const std::stop_token& stop) {
  const auto began = Clock::now();

  std::mutex mutex;
  std::condition_variable_any sleeper;
  std::unique_lock lock(mutex);
  std::size_t longest = 0;
  for (auto pause = std::chrono::milliseconds(1000);
       !sleeper.wait_for(lock, stop, pause, [&] { return stop.stop_requested(); });
       pause = std::chrono::milliseconds(250)) {
    const std::string count =
        total_ > 1 ? fmt::format(": {} of {} environments done", done_.load(), total_.load()) : "";
    const std::string line = fmt::format("Probing{} ({} s)", count, milliseconds_since(began) / 1000);
    longest = std::max(longest, line.size());
    write_to(stderr, "\r" + line);
  }
  if (longest > 0) write_to(stderr, "\r" + std::string(longest, ' ') + "\r");
}

}  // namespace ortvet
