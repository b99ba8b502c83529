#include "store/lease.h"

#include "platform/machine.h"

namespace ortvet {
namespace {

constexpr std::chrono::milliseconds kRenewal{500};
constexpr std::chrono::seconds kLeaseTime{3};
constexpr std::size_t kTermBytes = 8;

}  // namespace

Lease::Lease(SharedDatabase database)
    : database_(std::move(database)), held_until_(Clock::time_point::min()) {
  thread_ = std::jthread([this](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      // The database's faults show in every request, and in the metrics.
      static_cast<void>(renew_or_take());
      std::unique_lock lock(mutex_);
      pause_.wait_until(lock, stop, Clock::now() + kRenewal, [] { return false; });
    }
  });
}

std::optional<std::string> Lease::term() {
  const std::scoped_lock lock(mutex_);
  return Clock::now() < held_until_ ? std::optional(term_) : std::nullopt;
}

Result<> Lease::renew_or_take() {
  const auto began = Clock::now();
  const auto rows = database_.query("SELECT holder, renewals FROM event_writer");
  ORTVET_TRY(rows);
  if (rows->empty()) return {};
  if (std::exchange(seen_, rows->front()) != rows->front()) seen_since_ = Clock::now();
  const std::string& holder = seen_.front();
  const bool is_own = !holder.empty() && holder == term_;
  if (!is_own && !holder.empty() && began < seen_since_ + kLeaseTime) return {};
  const auto term = is_own ? holder : random_hex(kTermBytes);
  ORTVET_TRY(term);
  Result<std::int64_t> updated = 0;
  ORTVET_TRY(database_.write([&](Database& database) {
    updated = database.number(
        "UPDATE event_writer SET holder = ?, renewals = renewals + 1 WHERE holder = ? AND renewals = ? "
        "RETURNING 1",
        {*term, holder, seen_.back()});
    return updated ? Result<>() : updated.error();
  }));
  const std::scoped_lock lock(mutex_);
  term_ = *term;
  held_until_ = *updated == 1 ? began + kLeaseTime : Clock::time_point::min();
  return {};
}

}  // namespace ortvet
