#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <thread>

#include "core/result.h"

namespace ortvet {

/// Calls `work` with each number below `count`, on all cores, until one call fails.
inline Result<> in_parallel(std::size_t count, const std::function<Result<>(std::size_t)>& work) {
  constexpr std::size_t kCallsForAThread = 16;
  std::atomic<std::size_t> next = 0;
  std::mutex mutex;
  Result<> outcome;
  const auto take = [&] {
    for (std::size_t i = next++; i < count; i = next++) {
      Result<> done = work(i);
      if (done) continue;
      next = count;
      const std::scoped_lock lock(mutex);
      outcome = std::move(done);
    }
  };
  std::vector<std::jthread> helpers;
  const std::size_t wanted = count / kCallsForAThread;
  const std::size_t threads =
      wanted > 1 ? std::min<std::size_t>(std::thread::hardware_concurrency(), wanted) : 1;
  helpers.reserve(threads);
  for (std::size_t i = 1; i < threads; ++i) helpers.emplace_back(take);
  take();
  helpers.clear();
  return outcome;
}

}  // namespace ortvet
