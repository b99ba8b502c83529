#include "cli/progress.h"

#include <fmt/format.h>

#include <condition_variable>

#include "core/strings.h"
#include "platform/clock.h"
#include "platform/terminal.h"

namespace ortvet {
namespace {

constexpr std::size_t kLongestText = 68;

}  // namespace

ProgressLine::ProgressLine(std::string text) : text_(std::move(text)) {
  if (is_terminal(stderr)) thread_ = std::jthread([this](const std::stop_token& stop) { show(stop); });
}

void ProgressLine::update(std::string text) {
  const std::scoped_lock lock(mutex_);
  text_ = std::move(text);
}

void ProgressLine::show(const std::stop_token& stop) {
  const auto began = Clock::now();

  std::condition_variable_any sleeper;
  std::unique_lock lock(mutex_);
  std::size_t longest = 0;
  for (auto pause = std::chrono::milliseconds(1000);
       !sleeper.wait_for(lock, stop, pause, [&] { return stop.stop_requested(); });
       pause = std::chrono::milliseconds(250)) {
    // A line that wraps could not be wiped.
    std::string line =
        fmt::format("{} ({} s)", printable(text_.substr(0, kLongestText)), milliseconds_since(began) / 1000);
    longest = std::max(longest, line.size());
    line.resize(longest, ' ');
    write_to(stderr, "\r" + line);
  }
  if (longest > 0) write_to(stderr, "\r" + std::string(longest, ' ') + "\r");
}

}  // namespace ortvet
