#include "hub/device_groups.h"

#include "hub/messages.h"

namespace ortvet {
namespace {

constexpr std::size_t kMaxExamples = 3;

DeviceGroups grouped(Outlines& outlines, const FleetQuestion& question, const LabelFilter& filter,
                     std::span<const FleetDevice> devices, std::int64_t now) {
  DeviceGroups all{Cases(outlines, question)};
  std::vector<const FactsOutline*> seen;
  seen.reserve(devices.size());
  for (const FleetDevice& device : devices) {
    if (!filter.matches(device)) continue;
    DeviceGroup* group = &all.silent;
    if (!device.refusal.empty()) {
      group = &all.refused[device.refusal];
    } else if (!device.is_silent(now)) {
      const std::size_t position = all.cases.add(device.outline, device.readings);
      all.groups.resize(all.cases.all().size());
      group = &all.groups[position];
      seen.push_back(device.outline.get());
      if (!device.readings.empty() && question.goal.needs_trials)
        collect_times(read_readings(device.readings), all.times[position]);
    }
    ++group->devices;
    group->add_example(device.id, device.name);
    ++all.label_sets[device.labels];
  }
  std::ranges::sort(seen);
  all.configurations = std::ranges::unique(seen).begin() - seen.begin();
  return all;
}

}  // namespace

void DeviceGroup::add_example(std::string_view id, std::string_view name) {
  const auto is_later = [&](const DeviceName& one) {
    return std::pair(name, id) < std::pair<std::string_view, std::string_view>(one.name, one.id);
  };
  if (examples.size() == kMaxExamples && !is_later(examples.back())) return;
  examples.insert(std::ranges::find_if(examples, is_later), {std::string(id), std::string(name)});
  examples.resize(std::min(examples.size(), kMaxExamples));
}

void DeviceGroup::add(const DeviceGroup& other) {
  devices += other.devices;
  for (const DeviceName& one : other.examples) add_example(one.id, one.name);
}

std::map<std::string, std::int64_t, std::less<>> DeviceGroups::label_counts() const {
  std::map<std::string, std::int64_t, std::less<>> counts;
  for (const auto& [set, devices] : label_sets) {
    for (const std::string& label : split(set, ",")) counts[label] += devices;
  }
  return counts;
}

Result<DeviceGroups> group_devices(Hub& hub, const FleetQuestion& question, const Labels& labels,
                                   bool with_times) {
  // The roster has no readings, which each heartbeat replaces.
  if (question.goal.build || (question.goal.needs_trials && with_times)) {
    const std::int64_t now = unix_seconds_now();
    const auto devices = read_devices(hub.store, hub.outlines, {.labels = labels, .with_readings = true});
    ORTVET_TRY(devices);
    return grouped(hub.outlines, question, LabelFilter({}), *devices, now);
  }
  Result<DeviceGroups> groups = Error{};
  ORTVET_TRY(hub.roster.use([&](const Roster::View& roster) {
    groups = grouped(hub.outlines, question, LabelFilter(labels), roster.devices, roster.now);
  }));
  return groups;
}

}  // namespace ortvet
