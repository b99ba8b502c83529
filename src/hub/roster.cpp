#include "hub/roster.h"

namespace ortvet {
namespace {

/// Beyond this share of the fleet, one scan is faster than looking devices up.
constexpr std::size_t kScanFromOneIn = 4;
constexpr std::size_t kAlwaysLookedUp = 1000;

}  // namespace

Result<> Roster::use(const std::function<void(const View&)>& visit) {
  const std::scoped_lock lock(mutex_);
  const std::int64_t now = unix_seconds_now();
  ORTVET_TRY(update(now));
  visit({devices_, now, revision_, last_removal_});
  return {};
}

void Roster::distrust() {
  const std::scoped_lock lock(mutex_);
  last_change_.reset();
}

Result<> Roster::update(std::int64_t now) {
  // After the clock was set back, a copy that is not overdue may still be silent.
  auto changes = store_.changes(now < checked_at_ ? std::nullopt : last_change_);
  ORTVET_TRY(changes);
  std::optional<Strings>& ids = changes->devices;
  if (ids && now != checked_at_) {
    for (const FleetDevice& device : devices_) {
      if (now > device.due_at && device.read_at <= device.due_at) ids->push_back(device.id);
    }
  }
  const bool are_few = ids && ids->size() <= kAlwaysLookedUp + (devices_.size() / kScanFromOneIn);
  ORTVET_TRY(are_few ? read_again(*std::move(ids)) : read_all());
  last_change_ = changes->last;
  checked_at_ = now;
  return {};
}

Result<> Roster::read_all() {
  auto read = read_devices(store_, outlines_, {});
  ORTVET_TRY(read);
  devices_ = *std::move(read);
  last_removal_ = ++revision_;
  positions_.clear();
  for (std::size_t i = 0; i < devices_.size(); ++i) {
    devices_[i].revision = revision_;
    positions_[devices_[i].id] = i;
  }
  return {};
}

Result<> Roster::read_again(Strings ids) {
  if (ids.empty()) return {};
  std::ranges::sort(ids);
  ids.erase(std::ranges::unique(ids).begin(), ids.end());
  auto read = read_devices(store_, outlines_, {.ids = ids});
  ORTVET_TRY(read);
  ++revision_;
  std::set<std::string> gone(ids.begin(), ids.end());
  for (FleetDevice& device : *read) {
    if (device.revoked_at != 0) continue;
    gone.erase(device.id);
    device.revision = revision_;
    const auto [entry, is_new] = positions_.try_emplace(device.id, devices_.size());
    (is_new ? devices_.emplace_back() : devices_[entry->second]) = std::move(device);
  }
  for (const std::string& id : gone) remove(id);
  return {};
}

void Roster::remove(const std::string& id) {
  const auto entry = positions_.extract(id);
  if (!entry) return;
  last_removal_ = revision_;
  if (entry.mapped() + 1 < devices_.size()) {
    positions_[devices_.back().id] = entry.mapped();
    devices_[entry.mapped()] = std::move(devices_.back());
  }
  devices_.pop_back();
}

}  // namespace ortvet
