#include "events/throttle.h"

#include <utility>

namespace ortvet {
namespace {

constexpr std::size_t kDevicesAtOnce = 5;
constexpr std::chrono::minutes kSummaryInterval{1};
constexpr std::size_t kMaxGroups = 50;
constexpr std::size_t kExamplesPerGroup = 3;

}  // namespace

bool Throttle::lets_through(const Event& event, Clock::time_point now) {
  std::erase_if(allowances_, [&](const auto& entry) { return entry.second.ends <= now; });
  const DeviceCause& cause = event.causes.front();
  Allowance& allowance = allowances_
                             .try_emplace(fmt::format("{} {}", name_of(event.kind), cause.id),
                                          Allowance{.ends = now + kSummaryInterval})
                             .first->second;
  const std::string& device = event.device.id;
  if (allowance.devices.size() < kDevicesAtOnce) allowance.devices.insert(device);
  if (!allowance.devices.contains(device)) {
    // No new devices are let through while the flood lasts.
    allowance.ends = now + kSummaryInterval;
  } else if (!held_devices_.contains(device)) {
    return true;
  }
  hold(event, now);
  return false;
}

void Throttle::hold(const Event& event, Clock::time_point now) {
  if (held_.events++ == 0) {
    held_.first = event.id;
    due_ = now + kSummaryInterval;
  }
  held_.last = event.id;
  if (held_devices_.insert(event.device.id).second) ++held_.devices;
  auto group = std::ranges::find_if(held_.groups, [&](const EventGroup& one) {
    return one.kind == event.kind && one.profile == event.profile &&
           std::ranges::equal(one.causes, event.causes, &DeviceCause::is_like);
  });
  if (group == held_.groups.end() && held_.groups.size() == kMaxGroups) return;
  if (group == held_.groups.end())
    group = held_.groups.insert(group, {event.kind, event.profile, event.causes, event.change});
  ++group->events;
  if (group->examples.size() < kExamplesPerGroup &&
      find_by(group->examples, &DeviceName::id, event.device.id) == nullptr)
    group->examples.push_back(event.device);
}

std::optional<EventSummary> Throttle::take_summary(Clock::time_point now) {
  if (held_.events == 0 || now < due_) return std::nullopt;
  held_devices_.clear();
  std::ranges::stable_sort(held_.groups, std::greater(), &EventGroup::events);
  return std::exchange(held_, {});
}

}  // namespace ortvet
