#include "daemon/monitor.h"

#include <spdlog/spdlog.h>

namespace ortvet {
namespace {

using std::chrono::seconds;

constexpr seconds kChangePoll{5};
constexpr seconds kRateWindow{60};
constexpr seconds kLongestStorePause{300};

}  // namespace

Monitor::Monitor(Probe probe, History& history, Settings settings)
    : probe_(std::move(probe)), history_(history), settings_(std::move(settings)) {
  const std::scoped_lock lock(mutex_);
  thread_ = std::jthread([this](const std::stop_token& stop) {
    while (const auto depth = wait_for_work(stop)) scan(*depth, stop);
  });
  stop_ = thread_.get_stop_token();
}

Monitor::Answer Monitor::await(Lock& lock, const std::function<bool(const Observation&)>& is_new_enough) {
  const bool came = changed_.wait_until(lock, stop_, Clock::now() + seconds(settings_.request_wait), [&] {
    if (latest_ && is_new_enough(*latest_)) return true;
    // The scan in progress may yet do. Only when it has not is another one needed.
    if (!scanning_ && !wanted_) {
      wanted_ = Scanner::Depth::changes;
      changed_.notify_all();
    }
    return false;
  });
  return came ? latest_ : nullptr;
}

Monitor::Answer Monitor::current() {
  const auto arrived = Clock::now();
  const Answer seen = state().latest;
  Answer unchanged = unchanged_.get(seconds(settings_.request_wait), [this] {
    const Answer latest = state().latest;
    return latest && latest->scan.fingerprint.holds() ? latest : nullptr;
  });
  // A check may hang on a dead mount, and so would a scan.
  if (unchanged || Clock::now() >= arrived + seconds(settings_.request_wait)) return unchanged;
  Lock lock(mutex_);
  return await(lock, [&](const Observation& one) {
    return one.began >= arrived || (&one != seen.get() && one.scan.fingerprint.holds());
  });
}

std::variant<Monitor::Answer, seconds> Monitor::rescan() {
  const auto arrived = Clock::now();
  Lock lock(mutex_);
  const auto since = full_scan_began_.value_or(arrived);
  if (!full_scan_began_ && wanted_ != Scanner::Depth::everything) {
    while (!rescans_.empty() && rescans_.front() + kRateWindow <= arrived) rescans_.pop_front();
    if (std::ssize(rescans_) >= settings_.scans_per_minute)
      return std::chrono::ceil<seconds>(rescans_.front() + kRateWindow - arrived);
    rescans_.push_back(arrived);
    wanted_ = Scanner::Depth::everything;
    changed_.notify_all();
  }
  const Answer shared = await(lock, [&](const Observation& one) { return one.began >= since; });
  lock.unlock();
  // A scan that was already running may have missed a change that the caller made.
  return shared && shared->began < arrived && !shared->scan.fingerprint.holds() ? current() : shared;
}

Monitor::State Monitor::state() {
  const std::scoped_lock lock(mutex_);
  return {latest_, scanning_, done_, total_, scans_};
}

std::optional<Scanner::Depth> Monitor::wait_for_work(const std::stop_token& stop) {
  std::vector<FileInfo> files_before;
  Lock lock(mutex_);
  while (!changed_.wait_until(lock, stop, std::min(Clock::now() + kChangePoll, next_scheduled_),
                              [&] { return wanted_.has_value(); })) {
    if (stop.stop_requested()) return std::nullopt;
    if (Clock::now() >= next_scheduled_) return Scanner::Depth::routine;
    const Answer seen = latest_;
    lock.unlock();
    // While an installer is at work the files keep changing. Its half-way states are not worth recording.
    auto files = seen->scan.fingerprint.holds() ? std::vector<FileInfo>() : seen->scan.fingerprint.current();
    if (!files.empty() && files == files_before) return Scanner::Depth::changes;
    files_before = std::move(files);
    std::shared_ptr<Observation> again;
    if (!seen->stored && Clock::now() >= next_store_) store(*(again = std::make_shared<Observation>(*seen)));
    lock.lock();
    if (again) latest_ = again;
  }
  return stop.stop_requested() ? std::nullopt : wanted_;
}

void Monitor::store(Observation& observation) {
  const auto& stored = observation.stored = history_.record(observation.scan.snapshot);
  if (stored) {
    spdlog::log(stored->is_new || store_pause_ > seconds(0) ? spdlog::level::info : spdlog::level::debug,
                "scanned {} in {} ms: snapshot {} {}",
                counted(observation.scan.snapshot.facts.environments.size(), "environment"),
                observation.took_ms, stored->id, stored->is_new ? "is new" : "still holds");
    return;
  }
  if (store_pause_ == seconds(0))
    spdlog::error("cannot store the scan, and will keep trying: {}", printable(stored.error().message));
  store_pause_ = std::min(2 * store_pause_ + seconds(1), kLongestStorePause);
  next_store_ = Clock::now() + store_pause_;
}

void Monitor::scan(Scanner::Depth depth, const std::stop_token& stop) {
  Lock lock(mutex_);
  scanning_ = true;
  Observation observation{.began = Clock::now()};
  depth = std::max(depth, std::exchange(wanted_, std::nullopt).value_or(depth));
  if (depth == Scanner::Depth::everything) full_scan_began_ = observation.began;
  lock.unlock();

  observation.scan = probe_(depth, stop, [this](std::size_t done, std::size_t total) {
    const std::scoped_lock counting(mutex_);
    done_ = std::max(done_, done);
    total_ = total;
  });
  observation.took_ms = milliseconds_since(observation.began);
  observation.ended_at = unix_seconds_now();
  if (stop.stop_requested()) return;
  store_pause_ = {};
  store(observation);

  lock.lock();
  scanning_ = false;
  done_ = total_ = 0;
  observation.number = ++scans_;
  full_scan_began_.reset();
  if (depth != Scanner::Depth::changes) next_scheduled_ = Clock::now() + seconds(settings_.scan_interval);
  latest_ = std::make_shared<const Observation>(std::move(observation));
  changed_.notify_all();
}

}  // namespace ortvet
