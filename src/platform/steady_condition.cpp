#include "platform/steady_condition.h"

#ifdef __linux__
#include <pthread.h>
#else
#include <condition_variable>
#endif

#include <algorithm>

namespace ortvet {

#ifdef __linux__
struct SteadyCondition::Native {
  pthread_cond_t condition{};

  Native() {
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&condition, &attributes);
    pthread_condattr_destroy(&attributes);
  }
  Native(const Native&) = delete;
  Native& operator=(const Native&) = delete;
  ~Native() { pthread_cond_destroy(&condition); }

  void notify_all() { pthread_cond_broadcast(&condition); }

  void wait_for(std::unique_lock<std::mutex>& lock, std::chrono::nanoseconds pause) {
    timespec end{};
    clock_gettime(CLOCK_MONOTONIC, &end);
    pause += std::chrono::nanoseconds(end.tv_nsec);
    end.tv_sec += static_cast<time_t>(pause / std::chrono::seconds(1));
    end.tv_nsec = static_cast<long>((pause % std::chrono::seconds(1)).count());
    pthread_cond_timedwait(&condition, lock.mutex()->native_handle(), &end);
  }
};
#else
// The other systems turn a deadline into a length of time.
struct SteadyCondition::Native : std::condition_variable {};
#endif

SteadyCondition::SteadyCondition() : native_(std::make_unique<Native>()) {}

SteadyCondition::~SteadyCondition() = default;

void SteadyCondition::notify_all() {
  const std::scoped_lock lock(mutex_);
  ++notifications_;
  native_->notify_all();
}

std::uint64_t SteadyCondition::notifications() {
  const std::scoped_lock lock(mutex_);
  return notifications_;
}

void SteadyCondition::sleep(std::uint64_t seen, Clock::time_point deadline) {
  std::unique_lock lock(mutex_);
  if (notifications_ == seen)
    native_->wait_for(lock, std::max(deadline - Clock::now(), Clock::duration::zero()));
}

}  // namespace ortvet
