#include "platform/clock.h"

#include <fmt/chrono.h>

namespace ortvet {

std::string timestamp_now() { return timestamp_of(unix_seconds_now()); }

std::string timestamp_of(std::int64_t unix_seconds) {
  return fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(static_cast<std::time_t>(unix_seconds)));
}

std::int64_t unix_seconds_now() { return std::time(nullptr); }

std::int64_t wall_clock_ns() {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::nanoseconds>(now).count();
}

std::int64_t milliseconds_since(Clock::time_point start) {
  return std::chrono::duration_cast<std::chrono::milliseconds>(Clock::now() - start).count();
}

}  // namespace ortvet
