// The memory of a running child. Linux and macOS each have an implementation.
#pragma once

#include <cstdint>
#include <optional>

namespace ortvet {

/// The most resident memory that the process has had. Empty once it has ended.
std::optional<std::int64_t> peak_memory_of(int pid);

/// If the machine runs out of memory, the kernel then kills this process before any other. Linux only.
void offer_to_oom_killer(int pid);

}  // namespace ortvet
