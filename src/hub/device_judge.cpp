#include "hub/device_judge.h"

#include "app/stale_findings.h"

namespace ortvet {
namespace {

/// The interval of a device that is catching up is not stored, so it gets three of the longest default.
constexpr std::int64_t kSilentWhileCatchingUp = std::int64_t{3} * 3600;
/// Finding a change takes milliseconds, and the first events of a rollout must not wait for the rest.
constexpr std::chrono::milliseconds kCommitInterval{200};

std::uint64_t combined(std::uint64_t hash, std::uint64_t more) {
  constexpr std::uint64_t kFnvPrime = 0x100000001b3;
  return (hash * kFnvPrime) ^ more;
}

}  // namespace

bool DeviceJudge::has_gone_silent(const FleetDevice& device, std::int64_t running_since, std::int64_t now) {
  if (device.outline == nullptr) return false;
  const std::int64_t allowed = device.due_at != 0 ? device.due_at - device.seen_at : kSilentWhileCatchingUp;
  return now > std::max(device.seen_at, running_since) + allowed;
}

Result<> DeviceJudge::find_verdicts(const std::vector<Pending>& pending) {
  verdicts_.clear();
  for (const PolicyQuestion& policy : policies_) {
    auto& slot = verdicts_.emplace_back();
    if (!policy.question) continue;
    const FleetQuestion& question = *policy.question;
    Cases cases(hub_.outlines, question);
    for (const Pending& one : pending) {
      if (!policy.devices.matches(*one.device)) continue;
      for (const Reported& report : one.reports) cases.add(report.outline);
    }
    auto verdicts = hub_.evaluator.verdicts(question, cases);
    ORTVET_TRY(verdicts);
    slot.emplace(PolicyVerdicts{std::move(cases), *std::move(verdicts)});
  }
  return {};
}

Result<std::vector<DeviceJudge::Pending>> DeviceJudge::changed(std::span<const FleetDevice> devices) {
  std::vector<Pending> pending;
  for (const FleetDevice& device : devices) {
    if (device.outline != nullptr)
      pending.push_back({.device = &device, .reports = {{device.snapshot, device.outline}}});
  }
  ORTVET_TRY(find_verdicts(pending));
  for (Pending& one : pending) {
    const FleetDevice& device = *one.device;
    std::uint64_t signature = device.refusal.empty() ? 1 : 2;
    for (std::size_t i = 0; i < policies_.size(); ++i) {
      if (!policies_[i].devices.matches(device)) continue;
      signature = combined(signature, policies_[i].name_hash);
      if (auto& found = verdicts_[i])
        signature = combined(signature, found->verdicts[found->cases.add(device.outline)]->signature);
    }
    const auto mark = marks_.find(device.id);
    // The hub's own restart does not end a silence either.
    const bool was_silent = mark != marks_.end() && (mark->second.is_silent || mark->second.signature == 0);
    one.mark = {device.snapshot, static_cast<std::int64_t>(signature | 1U),
                has_gone_silent(device, was_silent ? 0 : running_since_, now_)};
  }
  std::erase_if(pending, [&](const Pending& one) {
    const auto mark = marks_.find(one.device->id);
    return mark != marks_.end() && mark->second == one.mark;
  });
  return pending;
}

Result<> DeviceJudge::read_reports(std::vector<Pending>& pending) {
  Strings ids;
  for (const Pending& one : pending) {
    if (marks_.contains(one.device->id)) ids.push_back(one.device->id);
  }
  auto standings = hub_.events.store.standings(ids);
  ORTVET_TRY(standings);
  Strings configurations;
  for (Pending& one : pending) {
    const Standing& standing = one.standing = std::move((*standings)[one.device->id]);
    if (standing.mark.snapshot == one.device->snapshot) continue;
    auto entries = hub_.store.between(one.device->id, standing.mark.snapshot, one.device->snapshot - 1);
    ORTVET_TRY(entries);
    for (const HistoryEntry& entry : *entries) {
      one.reports.insert(one.reports.end() - 1, {entry.id});
      configurations.push_back(entry.facts_hash);
    }
  }
  const auto outlines = hub_.outlines.of(configurations);
  ORTVET_TRY(outlines);
  auto next = outlines->begin();
  for (Pending& one : pending) {
    for (Reported& report : std::span(one.reports).first(one.reports.size() - 1)) report.outline = *next++;
  }
  return {};
}

void DeviceJudge::judge_report(const FleetDevice& device, const Moment& moment, const Reported& earlier,
                               const Reported& report, Standing& standing) {
  for (std::size_t i = 0; i < policies_.size(); ++i) {
    const auto& question = policies_[i].question;
    auto& found = verdicts_[i];
    if (!question || !found || !policies_[i].devices.matches(device)) continue;
    const std::size_t position = found->cases.add(report.outline);
    const Verdict& verdict = *found->verdicts[position];
    const auto change = [&] {
      return &earlier == &report
                 ? ""
                 : hub_.evaluator
                       .change(*question, found->cases, found->cases.add(earlier.outline), position, verdict)
                       .change;
    };
    // A refusal concerns every policy, so it is one event, with no profile.
    if (i != 0 || device.refusal.empty() || moment.from != moment.to)
      writer_.judge(moment, *policies_[i].policy, verdict, change, standing);
  }
}

void DeviceJudge::replay(Pending& pending) {
  const FleetDevice& device = *pending.device;
  Standing& standing = pending.standing;
  Strings names;
  for (const PolicyQuestion& policy : policies_) {
    if (policy.devices.matches(device)) names.push_back(policy.policy->name);
  }
  writer_.keep_only(names, standing);
  Moment moment{{device.id, device.name}, device.parsed_labels(), device.snapshot, device.snapshot};
  // What was already so when the hub began to raise events is no event.
  const bool is_inherited = marks_.contains(device.id) && standing.mark.signature == 0;
  if (is_inherited) standing.mark.is_silent = pending.mark.is_silent;
  if (!pending.mark.is_silent) writer_.judge_silence(moment, std::nullopt, standing);
  const Reported* earlier = &pending.reports.front();
  for (const Reported& report : pending.reports) {
    moment.from = std::exchange(standing.mark.snapshot, report.snapshot);
    moment.to = report.snapshot;
    // An accepted snapshot ends a refusal, and the older facts must not seem to do that.
    const bool is_superseded =
        moment.from == moment.to && &report != &pending.reports.back() && !standing.policies.empty();
    if (!is_superseded) judge_report(device, moment, *earlier, report, standing);
    earlier = &report;
  }
  moment.from = moment.to;
  if (!device.refusal.empty())
    writer_.judge(moment, *policies_.front().policy,
                  Verdict::of_stale(device_snapshot_refused(device.refusal)), {}, standing);
  if (pending.mark.is_silent) {
    const Finding silence = device_silent(timestamp_of(device.seen_at), false);
    writer_.judge_silence(moment, DeviceCause{silence.id, std::nullopt, Status::unknown, silence.title},
                          standing);
  }
  standing.mark = marks_[device.id] = pending.mark;
  writer_.keep(device.id, std::move(standing));
}

Result<> DeviceJudge::judge(std::span<const FleetDevice> devices) {
  auto pending = changed(devices);
  ORTVET_TRY(pending);
  if (pending->empty()) return {};
  ORTVET_TRY(read_reports(*pending));
  ORTVET_TRY(find_verdicts(*pending));
  auto next_commit = Clock::now() + kCommitInterval;
  for (Pending& one : *pending) {
    replay(one);
    if (Clock::now() < next_commit) continue;
    ORTVET_TRY(writer_.commit());
    next_commit = Clock::now() + kCommitInterval;
  }
  return writer_.commit();
}

}  // namespace ortvet
