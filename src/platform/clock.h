#pragma once

#include <chrono>
#include <cstdint>
#include <string>

namespace ortvet {

/// For deadlines and intervals, which must survive a change of the wall clock.
using Clock = std::chrono::steady_clock;

/// RFC 3339, in UTC.
std::string timestamp_now();
std::string timestamp_of(std::int64_t unix_seconds);
std::int64_t unix_seconds_now();

/// The wall clock, on the scale of file times.
std::int64_t wall_clock_ns();

std::int64_t milliseconds_since(Clock::time_point start);

}  // namespace ortvet
