#include "hub/fleet.h"

#include "app/stale_findings.h"
#include "formats/python/requirement.h"
#include "hub/device_groups.h"
#include "knowledge/finding_id.h"
#include "platform/clock.h"

namespace ortvet {
namespace {

constexpr std::size_t kMaxTitles = 5;
constexpr std::size_t kMaxPlans = 5;
constexpr std::size_t kMaxShares = 30;
constexpr std::size_t kMaxCauses = 100;
/// A plan costs many times more than a verdict, so only this many cases get a plan.
constexpr std::size_t kPlanBudget = 100;
constexpr std::size_t kUpgradeBudget = 400;
constexpr std::size_t kMaxUpgrades = 20;

using Counts = std::map<std::string, std::int64_t, std::less<>>;

using PlansByCase = std::map<std::size_t, std::shared_ptr<const CasePlans>>;

std::vector<ValueCount> most_common(const Counts& counts, std::size_t most) {
  std::vector<ValueCount> shares;
  for (const auto& [value, devices] : counts) {
    if (!value.empty()) shares.push_back({value, devices});
  }
  std::ranges::stable_sort(shares, std::greater(), &ValueCount::devices);
  shares.resize(std::min(shares.size(), most));
  return shares;
}

std::string summary_of_cause(const std::string& id, const Knowledge& knowledge) {
  const CatalogueEntry* entry = knowledge.finding(id);
  return entry != nullptr ? entry->summary : id;
}

FleetReport empty_report(const Knowledge& knowledge) {
  return {.answered_at = timestamp_now(),
          .ortvet = std::string(product_version()),
          .knowledge_date = knowledge.releases.date};
}

FleetReport report_of_fault(const DeviceCause& fault, const Knowledge& knowledge) {
  FleetReport report = empty_report(knowledge);
  report.status = fault.status;
  report.summary = fmt::format("No device was judged, because {}.", fault.title);
  report.causes = {
      {fault.id, std::nullopt, fault.status, summary_of_cause(fault.id, knowledge), 0, {{fault.title, 0}}}};
  return report;
}

class FleetWriter {
 public:
  FleetWriter(Hub& hub, const DeviceGroups& device_groups) : hub_(hub), device_groups_(device_groups) {}

  /// `cases` are positions in DeviceGroups::cases.
  void add(const Verdict& verdict, const DeviceGroup& group, const std::vector<std::size_t>& cases) {
    if (group.devices == 0) return;
    tally_.of(verdict.status) += group.devices;
    if (verdict.status <= Status::warning) passing_.insert(passing_.end(), cases.begin(), cases.end());
    for (const DeviceCause& cause : verdict.causes) {
      // The counts and the causes must agree on which devices are unknown.
      if (cause.status == Status::unknown && verdict.status != Status::unknown) continue;
      Gathered& gathered = causes_[{cause.id, cause.provider, cause.status == Status::unknown}];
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
    FleetReport report = empty_report(hub_.knowledge);
    report.status = scope.quorum.status_of(tally_);
    report.summary = summary(scope, question.key == "" && question.policy.value_or("").empty()) +
                     offer_of_upgrade(question);
    report.devices = tally_.total();
    report.configurations = device_groups_.configurations;
    report.counts = tally_;
    report.distribution = distribution();
    const auto plans = scope.with_plans ? plan(question) : PlansByCase();
    for (const auto& [key, gathered] : causes_) {
      const std::string& id = std::get<0>(key);
      const auto fix = [&](const CasePlans& made) {
        return made.fixes.contains(id) ? &made.fixes.at(id) : nullptr;
      };
      report.causes.push_back({id, std::get<1>(key), gathered.status, summary_of_cause(id, hub_.knowledge),
                               gathered.group.devices, most_common(gathered.titles, kMaxTitles),
                               gathered.group.examples, merged_plans(gathered.cases, plans, fix, kMaxPlans)});
    }
    const auto upgrade = [](const CasePlans& made) {
      return made.upgrade.steps.empty() ? nullptr : &made.upgrade;
    };
    if (question.is_upgrade) report.upgrades = merged_plans(passing_, plans, upgrade, kMaxUpgrades);
    std::ranges::stable_sort(report.causes, std::greater(),
                             [](const FleetCause& cause) { return std::pair(cause.status, cause.devices); });
    report.causes.resize(std::min(report.causes.size(), kMaxCauses));
    return report;
  }

 private:
  struct Gathered {
    Status status = Status::ok;
    DeviceGroup group;
    Counts titles;
    std::vector<std::size_t> cases;
  };

  std::string summary(const FleetScope& scope, bool has_no_goal) const {
    if (tally_.total() == 0)
      return scope.labels.empty() ? "No device has joined yet." : "No device has those labels.";
    const std::int64_t meet = tally_.ok + tally_.warning;
    Strings rest;
    if (tally_.error > 0)
      rest.push_back(has_no_goal ? fmt::format("{} {} broken", tally_.error, tally_.error == 1 ? "is" : "are")
                                 : fmt::format("{} {} not", tally_.error, tally_.error == 1 ? "does" : "do"));
    if (tally_.unknown > 0)
      rest.push_back(fmt::format("{} {} unknown", tally_.unknown, tally_.unknown == 1 ? "is" : "are"));
    const char* ending = meet == 1 || tally_.total() == 1 ? "s" : "";
    return fmt::format("{} of {} {}{}{}.", meet, counted(static_cast<std::size_t>(tally_.total()), "device"),
                       has_no_goal ? fmt::format("work{}", ending) : fmt::format("meet{} the goal", ending),
                       tally_.warning > 0 ? fmt::format(" ({} with warnings)", tally_.warning) : "",
                       rest.empty() ? "" : "; " + prose_list(rest));
  }

  /// A sentence with a space before it, or nothing.
  std::string offer_of_upgrade(const FleetQuestion& question) const {
    std::optional<Version> release;
    const auto pins_runtime = [&](const RequirementLine& line) {
      const auto requirement = Requirement::parse(line.text);
      if (requirement && requirement->name.starts_with("onnxruntime")) release = requirement->specifier.pin();
      return requirement && requirement->name.starts_with("onnxruntime");
    };
    const bool has_conflict = causes_.contains({"ort.conflicting-packages"_id, std::nullopt, false});
    if (!has_conflict || question.is_upgrade || !question.goal.install ||
        !question.goal.install->any_line(pins_runtime))
      return {};
    return fmt::format(" To keep each device's own distribution, ask with upgrade={} instead.",
                       release ? release->str() : "latest");
  }

  FleetDistribution distribution() const {
    const Counts labels = device_groups_.label_counts();
    return {most_common(runtimes_, kMaxShares), most_common(providers_, kMaxShares),
            most_common(pythons_, kMaxShares),  most_common(architectures_, kMaxShares),
            most_common(systems_, kMaxShares),  most_common(labels, kMaxShares)};
  }

  /// Each cause gets its part of the budget, for the cases that the most devices have.
  PlansByCase plan(const FleetQuestion& question) {
    PlansByCase plans;
    const auto choose = [&](std::vector<std::size_t>& cases, std::size_t budget) {
      const auto most = std::min(cases.size(), std::max<std::size_t>(budget, 1));
      std::ranges::partial_sort(
          cases, cases.begin() + static_cast<std::ptrdiff_t>(most), std::greater(), [&](std::size_t one) {
            return std::tie(device_groups_.groups[one].devices, device_groups_.cases.all()[one].key);
          });
      for (std::size_t i = 0; i < most; ++i) plans[cases[i]];
    };
    for (auto& [key, gathered] : causes_) choose(gathered.cases, kPlanBudget / causes_.size());
    if (question.is_upgrade) choose(passing_, kUpgradeBudget);
    std::vector<std::size_t> chosen;
    chosen.reserve(plans.size());
    for (const auto& [position, none] : plans) chosen.push_back(position);
    auto made = hub_.evaluator.plans(question, device_groups_.cases, chosen);
    auto next = made.begin();
    for (auto& [position, slot] : plans) slot = std::move(*next++);
    return plans;
  }

  /// `pick` returns null for a case that has no such plan.
  std::vector<GroupPlan> merged_plans(const std::vector<std::size_t>& cases, const PlansByCase& plans,
                                      const std::function<const GroupPlan*(const CasePlans&)>& pick,
                                      std::size_t most) const {
    std::vector<GroupPlan> merged;
    for (const std::size_t position : cases) {
      const auto planned = plans.find(position);
      const GroupPlan* plan =
          planned != plans.end() && planned->second != nullptr ? pick(*planned->second) : nullptr;
      if (plan == nullptr) continue;
      auto same = std::ranges::find_if(
          merged, [&](const GroupPlan& one) { return one.shell == plan->shell && one.steps == plan->steps; });
      if (same == merged.end()) same = merged.insert(same, *plan);
      same->devices += device_groups_.groups[position].devices;
    }
    // The order of the cases is arbitrary, so it must not decide between plans for equally many devices.
    std::ranges::sort(merged, [](const GroupPlan& a, const GroupPlan& b) {
      return std::tie(b.devices, a.shell, a.steps) < std::tie(a.devices, b.shell, b.steps);
    });
    merged.resize(std::min(merged.size(), most));
    return merged;
  }

  Hub& hub_;
  const DeviceGroups& device_groups_;
  Tally tally_;
  /// By the id, the provider, and whether the finding makes a device unknown.
  std::map<std::tuple<std::string, std::optional<std::string>, bool>, Gathered> causes_;
  /// The cases that meet the goal.
  std::vector<std::size_t> passing_;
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
  if (question.fault) return report_of_fault(*question.fault, hub.knowledge);
  const auto device_groups = group_devices(hub, question, scope.labels, scope.with_times);
  ORTVET_TRY(device_groups);
  const auto verdicts = hub.evaluator.verdicts(question, device_groups->cases);
  ORTVET_TRY(verdicts);
  struct Alike {
    const Verdict* verdict = nullptr;
    DeviceGroup group;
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
