#include "hub/fleet.h"

#include "app/stale_findings.h"
#include "hub/fleet_trials.h"
#include "hub/messages.h"
#include "platform/clock.h"

namespace ortvet {
namespace {

constexpr std::size_t kMaxExamples = 3;
constexpr std::size_t kMaxTitles = 5;
constexpr std::size_t kMaxPlans = 5;
constexpr std::size_t kMaxShares = 30;
constexpr std::size_t kMaxCauses = 100;
/// A plan costs many times more than a verdict, so only this many configurations get a plan.
constexpr std::size_t kPlanBudget = 100;

using Counts = std::map<std::string, std::int64_t, std::less<>>;

using PlansByCase = std::map<std::size_t, std::shared_ptr<const FleetEvaluator::Plans>>;

std::vector<ValueCount> most_common(const Counts& counts, std::size_t most) {
  std::vector<ValueCount> shares;
  for (const auto& [value, devices] : counts) {
    if (!value.empty()) shares.push_back({value, devices});
  }
  std::ranges::stable_sort(shares, std::greater(), &ValueCount::devices);
  shares.resize(std::min(shares.size(), most));
  return shares;
}

struct Group {
  std::int64_t devices = 0;
  /// The first devices by name, so that every hub gives the same examples.
  std::vector<DeviceName> examples;

  void add_example(std::string_view id, std::string_view name) {
    const auto later = std::ranges::find_if(examples, [&](const DeviceName& one) {
      return std::pair(name, id) < std::pair<std::string_view, std::string_view>(one.name, one.id);
    });
    if (later == examples.end() && examples.size() == kMaxExamples) return;
    examples.insert(later, {std::string(id), std::string(name)});
    examples.resize(std::min(examples.size(), kMaxExamples));
  }
  void add(const Group& other) {
    devices += other.devices;
    for (const DeviceName& one : other.examples) add_example(one.id, one.name);
  }
};

/// The devices, grouped by what their verdicts depend on.
struct DeviceGroups {
  ConfigurationKeys cases;
  /// In the order of the cases.
  std::vector<Group> groups;
  /// By the position of the case. Only for a goal that needs trials.
  std::map<std::size_t, TrialTimes> times;
  Group silent;
  /// By the reason why the hub refused their newest snapshot.
  std::map<std::string, Group> refused;
  Counts label_sets;
};

Result<DeviceGroups> group_devices(Hub& hub, const FleetQuestion& question, const Labels& labels) {
  DeviceGroups device_groups;

  const std::int64_t now = unix_seconds_now();
  const auto count = [&](const DeviceRow& row) {
    Group* group = &device_groups.silent;
    if (!row.refusal.empty()) {
      group = &device_groups.refused[std::string(row.refusal)];
    } else if (!is_silent(row, now)) {
      const std::size_t position = device_groups.cases.add(row, question);
      device_groups.groups.resize(device_groups.cases.all().size());
      group = &device_groups.groups[position];
      if (question.goal.needs_trials)
        collect_times(read_readings(row.readings), device_groups.times[position]);
    }
    ++group->devices;
    group->add_example(row.id, row.name);
    const auto set = device_groups.label_sets.find(row.labels);
    ++(set != device_groups.label_sets.end() ? set->second
                                             : device_groups.label_sets[std::string(row.labels)]);
  };
  ORTVET_TRY(hub.store.each_device(
      {.labels = labels, .with_readings = question.goal.build || question.goal.needs_trials}, count));
  return device_groups;
}

class FleetWriter {
 public:
  FleetWriter(Hub& hub, const DeviceGroups& device_groups) : hub_(hub), device_groups_(device_groups) {}

  /// `cases` are positions in DeviceGroups::cases.
  void add(const Verdict& verdict, const Group& group, const std::vector<std::size_t>& cases) {
    if (group.devices == 0) return;
    tally_.of(verdict.status) += group.devices;
    for (const DeviceCause& cause : verdict.causes) {
      Gathered& gathered = causes_[{cause.id, cause.provider}];
      gathered.status = std::max(gathered.status, cause.status);
      gathered.group.add(group);
      gathered.titles[cause.title] += group.devices;
      gathered.cases.insert(gathered.cases.end(), cases.begin(), cases.end());
    }
    for (const std::string& one : verdict.runtimes) runtimes_[one] += group.devices;
    for (const std::string& one : verdict.providers) providers_[one] += group.devices;
    for (const std::string& one : verdict.pythons) pythons_[one] += group.devices;
    architectures_[verdict.architecture] += group.devices;
    systems_[verdict.system] += group.devices;
  }

  FleetReport write(const FleetQuestion& question, const FleetScope& scope) {
    FleetReport report{.status = scope.quorum.status_of(tally_),
                       .summary = summary(scope),
                       .answered_at = timestamp_now(),
                       .ortvet = std::string(product_version()),
                       .knowledge_date = hub_.knowledge.releases.date,
                       .devices = tally_.total(),
                       .configurations = std::ssize(device_groups_.groups),
                       .counts = tally_,
                       .distribution = distribution()};
    const auto plans = scope.with_plans ? plan(question) : PlansByCase();
    for (const auto& [key, gathered] : causes_) {
      const CatalogueEntry* entry = hub_.knowledge.finding(key.first);
      report.causes.push_back({key.first, key.second, gathered.status,
                               entry != nullptr ? entry->summary : key.first, gathered.group.devices,
                               most_common(gathered.titles, kMaxTitles), gathered.group.examples,
                               plans_for(key.first, gathered, plans)});
    }
    std::ranges::stable_sort(report.causes, std::greater(),
                             [](const FleetCause& cause) { return std::pair(cause.status, cause.devices); });
    report.causes.resize(std::min(report.causes.size(), kMaxCauses));
    return report;
  }

 private:
  struct Gathered {
    Status status = Status::ok;
    Group group;
    Counts titles;
    std::vector<std::size_t> cases;
  };

  std::string summary(const FleetScope& scope) const {
    if (tally_.total() == 0)
      return scope.labels.empty() ? "No device has joined yet." : "No device has those labels.";
    const std::int64_t meet = tally_.ok + tally_.warning;
    Strings rest;
    if (tally_.error > 0)
      rest.push_back(fmt::format("{} {} not", tally_.error, tally_.error == 1 ? "does" : "do"));
    if (tally_.unknown > 0)
      rest.push_back(fmt::format("{} {} unknown", tally_.unknown, tally_.unknown == 1 ? "is" : "are"));
    return fmt::format("{} of {} {} the goal{}{}.", meet,
                       counted(static_cast<std::size_t>(tally_.total()), "device"),
                       meet == 1 || tally_.total() == 1 ? "meets" : "meet",
                       tally_.warning > 0 ? fmt::format(" ({} with warnings)", tally_.warning) : "",
                       rest.empty() ? "" : "; " + prose_list(rest));
  }

  FleetDistribution distribution() const {
    Counts labels;
    for (const auto& [set, devices] : device_groups_.label_sets) {
      for (const std::string& label : split(set, ",")) labels[label] += devices;
    }
    return {most_common(runtimes_, kMaxShares), most_common(providers_, kMaxShares),
            most_common(pythons_, kMaxShares),  most_common(architectures_, kMaxShares),
            most_common(systems_, kMaxShares),  most_common(labels, kMaxShares)};
  }

  /// Each cause gets its part of the budget, for the configurations that the most devices have.
  PlansByCase plan(const FleetQuestion& question) {
    PlansByCase plans;
    for (auto& [key, gathered] : causes_) {
      auto& cases = gathered.cases;
      const auto most = std::min(cases.size(), std::max<std::size_t>(kPlanBudget / causes_.size(), 1));
      std::ranges::partial_sort(cases, cases.begin() + static_cast<std::ptrdiff_t>(most), std::greater(),
                                [&](std::size_t one) {
                                  return std::tie(device_groups_.groups[one].devices,
                                                  device_groups_.cases.all()[one].configuration);
                                });
      for (std::size_t i = 0; i < most; ++i) plans[cases[i]];
    }
    std::vector<const ConfigurationKey*> chosen;
    chosen.reserve(plans.size());
    for (const auto& [position, none] : plans) chosen.push_back(&device_groups_.cases.all()[position]);
    auto made = hub_.evaluator.plans(question, chosen);
    auto next = made.begin();
    for (auto& [position, slot] : plans) slot = std::move(*next++);
    return plans;
  }

  std::vector<GroupPlan> plans_for(const std::string& id, const Gathered& gathered,
                                   const PlansByCase& plans) const {
    std::vector<GroupPlan> merged;
    for (const std::size_t position : gathered.cases) {
      const auto planned = plans.find(position);
      if (planned == plans.end() || planned->second == nullptr || !planned->second->contains(id)) continue;
      const GroupPlan& plan = planned->second->at(id);
      auto same = std::ranges::find_if(
          merged, [&](const GroupPlan& one) { return one.shell == plan.shell && one.steps == plan.steps; });
      if (same == merged.end()) same = merged.insert(same, plan);
      same->devices += device_groups_.groups[position].devices;
    }
    std::ranges::stable_sort(merged, std::greater(), &GroupPlan::devices);
    merged.resize(std::min(merged.size(), kMaxPlans));
    return merged;
  }

  Hub& hub_;
  const DeviceGroups& device_groups_;
  Tally tally_;
  std::map<std::pair<std::string, std::optional<std::string>>, Gathered> causes_;
  Counts runtimes_;
  Counts providers_;
  Counts pythons_;
  Counts architectures_;
  Counts systems_;
};

}  // namespace

Result<Quorum> Quorum::parse(std::string_view text) {
  constexpr std::int64_t kWhole = Quorum{}.share;
  if (const auto count = parse_int(text); count && *count >= 1) return Quorum{0, *count};
  const std::string fraction = text_after(text, ".", "%");
  const auto share = parse_int(text_after(text, "", ".%") + (fraction + "00").substr(0, 2));
  const bool is_plain =
      text.ends_with('%') && text.find_first_not_of("0123456789.") == text.size() - 1 && fraction.size() <= 2;
  if (!is_plain || !share || *share < 1 || *share > kWhole)
    return fail("'at-least' must be a number of devices, or a share such as 95% (95%25 in a URL)");
  return Quorum{*share};
}

Status Quorum::status_of(const Tally& tally) const {
  const auto suffices = [&](std::int64_t devices) {
    return devices >= count && devices * Quorum{}.share >= share * tally.total();
  };
  if (suffices(tally.ok + tally.warning)) return tally.ok == tally.total() ? Status::ok : Status::warning;
  return tally.total() == 0 || suffices(tally.total() - tally.error) ? Status::unknown : Status::error;
}

Result<FleetReport> answer_fleet(Hub& hub, const FleetQuestion& question, const FleetScope& scope) {
  const auto device_groups = group_devices(hub, question, scope.labels);
  ORTVET_TRY(device_groups);
  const auto verdicts = hub.evaluator.verdicts(question, device_groups->cases.all());
  ORTVET_TRY(verdicts);
  struct Alike {
    const Verdict* verdict = nullptr;
    Group group;
    std::vector<std::size_t> cases;
  };
  std::vector<Alike> all;
  std::unordered_map<const Verdict*, std::size_t> positions;
  for (std::size_t i = 0; i < verdicts->size(); ++i) {
    const auto [entry, is_new] = positions.try_emplace((*verdicts)[i].get(), all.size());
    Alike& alike = is_new ? all.emplace_back(Alike{entry->first}) : all[entry->second];
    alike.group.add(device_groups->groups[i]);
    alike.cases.push_back(i);
  }
  FleetWriter writer(hub, *device_groups);
  for (const Alike& alike : all) writer.add(*alike.verdict, alike.group, alike.cases);
  writer.add(Verdict::of_stale(devices_silent()), device_groups->silent, {});
  for (const auto& [reason, group] : device_groups->refused)
    writer.add(Verdict::of_stale(device_snapshot_refused(reason)), group, {});
  FleetReport report = writer.write(question, scope);
  FleetTrials trials;
  for (const auto& [position, times] : device_groups->times)
    trials.add(*(*verdicts)[position], device_groups->groups[position].devices, times);
  report.trials = trials.summary();
  return report;
}

}  // namespace ortvet
