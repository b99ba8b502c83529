#include "daemon/monitor.h"

#include <spdlog/spdlog.h>

#include "platform/allocator.h"

namespace ortvet {
namespace {

using std::chrono::seconds;

constexpr seconds kChangePoll{5};
constexpr seconds kRateWindow{60};
constexpr seconds kMaxStorePause{300};
/// Files that never stop changing are scanned anyway after this many polls.
constexpr int kMaxPollsWhileChanging = 12;

bool is_being_installed(const Scan& scan, const Monitor::Selection& selection) {
  if (scan.installs.empty()) return false;
  const Strings ids = selection ? selection(scan.snapshot.facts) : Strings();
  return ids.empty() || std::ranges::any_of(scan.installs, [&](const PendingInstall& install) {
           return is_in(install.environment_id, ids);
         });
}

}  // namespace

Monitor::Monitor(Probe probe, History& history, Settings settings)
    : probe_(std::move(probe)), history_(history), settings_(std::move(settings)) {
  const std::scoped_lock lock(mutex_);
  thread_ = std::jthread([this](const std::stop_token& stop) {
    while (const auto depth = wait_for_work(stop)) scan(*depth, stop);
  });
  stop_ = thread_.get_stop_token();
}

Monitor::Answer Monitor::await(Lock& lock, const Selection& selection,
                               const std::function<bool(const FinishedScan&)>& is_new_enough) {
  const bool came = changed_.wait_until(lock, stop_, Clock::now() + seconds(settings_.request_wait), [&] {
    // The scanning thread repeats these scans by itself.
    if (!latest_ || is_being_installed(latest_->scan, selection)) return false;
    if (is_new_enough(*latest_)) return true;
    // The scan in progress may be new enough. Start another scan only if it was not.
    if (!scanning_ && !wanted_) {
      wanted_ = Scanner::Depth::changes;
      changed_.notify_all();
    }
    return false;
  });
  return came ? latest_ : nullptr;
}

Monitor::Answer Monitor::latest() {
  const std::scoped_lock lock(mutex_);
  return latest_;
}

Monitor::Answer Monitor::current(const Selection& selection) {
  const auto arrived = Clock::now();
  const Answer seen = latest();
  Answer unchanged = unchanged_.get(seconds(settings_.request_wait), [this] {
    Lock lock(mutex_);
    const Answer newest = latest_ && latest_->began >= refreshed_at_ ? latest_ : nullptr;
    lock.unlock();
    return newest && newest->scan.fingerprint.holds() ? newest : nullptr;
  });
  if (unchanged && !is_being_installed(unchanged->scan, selection)) return unchanged;
  // A check may hang on a dead mount, and so would a scan.
  if (Clock::now() >= arrived + seconds(settings_.request_wait)) return nullptr;
  Lock lock(mutex_);
  return await(lock, selection, [&](const FinishedScan& one) {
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
  const Answer shared = await(lock, {}, [&](const FinishedScan& one) { return one.began >= since; });
  lock.unlock();
  // A scan that was already running may have missed a change that the caller made.
  return shared && shared->began < arrived && !shared->scan.fingerprint.holds() ? current() : shared;
}

void Monitor::refresh() {
  const std::scoped_lock lock(mutex_);
  refreshed_at_ = Clock::now();
  if (!wanted_) wanted_ = Scanner::Depth::changes;
  changed_.notify_all();
}

Monitor::State Monitor::state() {
  const std::scoped_lock lock(mutex_);
  return {latest_, scanning_, done_, total_, scans_, installs_};
}

std::optional<Scanner::Depth> Monitor::wait_for_work(const std::stop_token& stop) {
  std::vector<FileInfo> files_before;
  int polls_while_changing = 0;
  auto next_poll = Clock::now() + kChangePoll;
  const auto next_wake = [&] {
    return std::min(may_have_settled_ ? Clock::now() + kInstallPoll : next_poll, next_scheduled_);
  };
  Lock lock(mutex_);
  while (!changed_.wait_until(lock, stop, next_wake(), [&] { return wanted_.has_value(); })) {
    if (stop.stop_requested()) return std::nullopt;
    if (Clock::now() >= next_scheduled_) return Scanner::Depth::routine;
    const Answer seen = latest_;
    lock.unlock();
    if (may_have_settled_ && may_have_settled_()) return Scanner::Depth::changes;
    if (!seen || Clock::now() < next_poll) {
      lock.lock();
      continue;
    }
    next_poll = Clock::now() + kChangePoll;
    release_unused_memory();
    // Nobody is asking, so the scan can wait until the files have stopped changing.
    auto files = seen->scan.fingerprint.holds() ? std::vector<FileInfo>() : seen->scan.fingerprint.current();
    if (!files.empty() && (files == files_before || ++polls_while_changing >= kMaxPollsWhileChanging))
      return Scanner::Depth::changes;
    files_before = std::move(files);
    std::shared_ptr<FinishedScan> again;
    if (!seen->stored && Clock::now() >= next_store_) store(*(again = std::make_shared<FinishedScan>(*seen)));
    lock.lock();
    if (again) latest_ = again;
  }
  return stop.stop_requested() ? std::nullopt : wanted_;
}

void Monitor::store(FinishedScan& observation) {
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
  store_pause_ = std::min(2 * store_pause_ + seconds(1), kMaxStorePause);
  next_store_ = Clock::now() + store_pause_;
}

void Monitor::log_installs(const std::vector<PendingInstall>& installs) const {
  for (const PendingInstall& install : installs) {
    if (find_by(installs_, &PendingInstall::path, install.path) == nullptr)
      spdlog::info("{}", printable(install.message()));
  }
  for (const PendingInstall& install : installs_) {
    if (Clock::now() >= install.deadline && find_by(installs, &PendingInstall::path, install.path) == nullptr)
      spdlog::warn("stopped waiting for the install in {} after install_wait ({} s)", printable(install.path),
                   settings_.install_wait);
  }
}

void Monitor::scan(Scanner::Depth depth, const std::stop_token& stop) {
  Lock lock(mutex_);
  scanning_ = true;
  FinishedScan observation{.began = Clock::now()};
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
  log_installs(observation.scan.installs);
  if (observation.scan.is_complete) {
    store_pause_ = {};
    store(observation);
  }

  lock.lock();
  scanning_ = false;
  done_ = total_ = 0;
  observation.number = ++scans_;
  full_scan_began_.reset();
  if (depth != Scanner::Depth::changes) next_scheduled_ = Clock::now() + seconds(settings_.scan_interval);
  installs_ = observation.scan.installs;
  may_have_settled_ = observation.scan.may_have_settled;
  if (observation.scan.is_complete) latest_ = std::make_shared<const FinishedScan>(std::move(observation));
  changed_.notify_all();
}

}  // namespace ortvet
