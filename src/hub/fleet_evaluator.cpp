#include "hub/fleet_evaluator.h"

#include "app/goal.h"
#include "app/stale_findings.h"
#include "app/upgrade.h"
#include "core/hash.h"
#include "diagnose/diagnose.h"
#include "diagnose/image.h"
#include "diff/diff.h"
#include "fixes/fleet_plan.h"
#include "hub/parallel.h"
#include "platform/clock.h"

namespace ortvet {
namespace {

constexpr std::size_t kMaxQuestions = 5;
constexpr std::size_t kMaxCases = 200'000;

/// Covers the worst effect, the changes that caused it, and the number of effects.
std::string key_of(const Diff& diff) {
  Strings parts{std::to_string(diff.effects.size())};
  const auto add = [&](const Difference& change) {
    parts.insert(parts.end(),
                 {change.kind, change.name, change.from.value_or("\n"), change.to.value_or("\n")});
  };
  if (diff.effects.empty()) {
    std::ranges::for_each(diff.changes, add);
  } else {
    const Effect& worst = diff.effects.front();
    parts.insert(parts.end(), {worst.id, std::string(name_of(worst.kind))});
    for (const int position : worst.causes) add(diff.changes.at(static_cast<std::size_t>(position)));
  }
  return sha256_hex(join(parts, "\t"));
}

/// For facts that cannot be compared, the later verdict's causes stand for the change.
ConfigurationChange change_to(const Verdict& after) {
  std::string key = "to";
  for (const DeviceCause& cause : after.causes) key += " " + cause.id;
  return {key, after.summary};
}

/// One device must not make the whole fleet's answer fail.
template <class Work>
auto guarded(const Work& work) -> Result<decltype(work())> {
  try {
    return work();
  } catch (const std::exception& error) {
    return fail("ortvet failed on its facts ({})", error.what());
  }
}

}  // namespace

std::shared_ptr<FleetEvaluator::Remembered> FleetEvaluator::memory_of(const FleetQuestion& question) {
  auto fresh = std::make_shared<Remembered>();
  if (!question.key) return fresh;
  // What would install depends on the day, as releases may have come since the tables were made.
  fresh->question = *question.key + (question.goal.install ? text_after(timestamp_now(), "", "T") : "");
  const std::scoped_lock lock(mutex_);
  if (question.policy || question.key->empty()) {
    auto& kept = of_policies_[question.policy.value_or("")];
    return kept != nullptr && kept->question == fresh->question ? kept : kept = fresh;
  }
  const auto found = std::ranges::find(remembered_, fresh->question, &Remembered::question);
  if (found != remembered_.end()) {
    remembered_.splice(remembered_.begin(), remembered_, found);
  } else {
    remembered_.push_front(fresh);
  }
  if (remembered_.size() > kMaxQuestions) remembered_.pop_back();
  return remembered_.front();
}

Result<FleetEvaluator::Posed> FleetEvaluator::pose(const FleetQuestion& question, const Cases& cases,
                                                   std::size_t position) {
  if (stopping_) return fail("the hub is stopping").with_status(503);
  const Case& one = cases.all()[position];
  Result<Facts> facts = Error{};
  for (const SharedOutline& outline : one.outlines) {
    facts = configurations_.facts(outline->configuration, !question.goal.models.empty() && !question.image);
    if (facts || facts.error().http_status != 410) break;
  }
  ORTVET_TRY(facts);
  Posed posed{{.probed_at = timestamp_now(),
               .facts = relevant_facts(*std::move(facts), cases.relevance(), knowledge_),
               .readings = {.disks = one.disks}},
              question.goal};
  Facts& relevant = posed.snapshot.facts;
  if (question.image) relevant = image_on_host(*question.image, relevant);
  if (!question.environment) {
    // An image is judged as `ortvet check --image` judges it.
    if (!question.image) ORTVET_TRY(select_chosen_or_any(relevant, posed.goal));
  } else if (!select_environment(*question.environment, relevant, posed.goal)) {
    return fail("it has no environment '{}' that this goal applies to", *question.environment);
  }
  if (question.is_upgrade) keep_own_distribution(relevant, knowledge_, posed.goal);
  return posed;
}

Result<Verdict> FleetEvaluator::verdict_of(const FleetQuestion& question, const Cases& cases,
                                           std::size_t position) {
  auto posed = pose(question, cases, position);
  ORTVET_TRY(posed);
  posed->goal.with_plan = false;
  return guarded(
      [&] { return Verdict::of(diagnose(posed->snapshot, posed->goal, knowledge_), posed->goal); });
}

Result<FleetEvaluator::Verdicts> FleetEvaluator::verdicts(const FleetQuestion& question, const Cases& cases) {
  const auto memory = memory_of(question);
  // A concurrent caller with the same question waits here, and then finds the verdicts in the cache.
  const std::scoped_lock lock(memory->mutex);
  if (memory->by_case.size() > kMaxCases) {
    memory->by_case.clear();
    memory->by_content.clear();
  }
  Verdicts verdicts(cases.all().size());
  std::vector<std::size_t> missing;
  for (std::size_t i = 0; i < verdicts.size(); ++i) {
    const auto found = memory->by_case.find(cases.all()[i].key);
    if (found == memory->by_case.end()) {
      missing.push_back(i);
    } else {
      verdicts[i] = found->second;
    }
  }
  std::mutex gathering;
  ORTVET_TRY(in_parallel(missing.size(), [&](std::size_t number) -> Result<> {
    const std::size_t position = missing[number];
    auto judged = verdict_of(question, cases, position);
    const int status = judged ? 0 : judged.error().http_status;
    if (status == 503) return judged.error();
    Verdict verdict =
        judged ? *std::move(judged) : Verdict::of_stale(device_unreadable(judged.error().message));
    verdict.is_outdated = status != 0;
    std::string content = verdict.content();
    const std::scoped_lock gather(gathering);
    auto& shared = memory->by_content[std::move(content)];
    if (shared == nullptr) shared = std::make_shared<const Verdict>(std::move(verdict));
    verdicts[position] = shared;
    if (status == 0) memory->by_case[cases.all()[position].key] = shared;
    return {};
  }));
  return verdicts;
}

CasePlans FleetEvaluator::plans_of(const Posed& posed, bool is_upgrade) const {
  const auto& [snapshot, goal] = posed;
  const Report report = diagnose(snapshot, goal, knowledge_);
  const auto counted = deciding_environments(report, goal);
  CasePlans made{.upgrade = {.shell = report.shell}};
  for (const Step& step : report.plan) {
    if (step.environment &&
        std::ranges::find(counted, *step.environment, &EnvironmentVerdict::id) == counted.end())
      continue;
    const GroupStep shared = step_for_group(step, snapshot.facts, goal, knowledge_);
    for (const std::string& id : step.resolves) {
      GroupPlan& plan = made.fixes[id];
      plan.shell = report.shell;
      if (std::ranges::find(plan.steps, shared) == plan.steps.end()) plan.steps.push_back(shared);
    }
  }
  if (!is_upgrade || report.status > Status::warning || counted.empty() || counted.front()->install.empty())
    return made;
  const InstallVerdict& runtime = counted.front()->install.front();
  const Environment& environment =
      *find_by(snapshot.facts.environments, &Environment::id, counted.front()->id);
  made.upgrade.steps =
      runtime.state == InstallState::installed
          ? std::vector<GroupStep>{{"Nothing to do, because the release is already installed."}}
          : upgrade_for_group({snapshot.facts, environment, goal, knowledge_, snapshot.readings},
                              runtime.version.value_or(""));
  return made;
}

std::vector<std::shared_ptr<const CasePlans>> FleetEvaluator::plans(
    const FleetQuestion& question, const Cases& cases, const std::vector<std::size_t>& positions) {
  const auto memory = memory_of(question);
  std::vector<std::shared_ptr<const CasePlans>> all(positions.size());
  static_cast<void>(in_parallel(positions.size(), [&](std::size_t number) {
    const std::string& key = cases.all()[positions[number]].key;
    all[number] = memory->plans.find(key);
    const auto posed = all[number] == nullptr ? pose(question, cases, positions[number]) : Error{};
    auto made = posed ? guarded([&] { return plans_of(*posed, question.is_upgrade); }) : Error{};
    if (made) all[number] = memory->plans.keep(key, *std::move(made));
    return Result<>();
  }));
  return all;
}

ConfigurationChange FleetEvaluator::change(const FleetQuestion& question, const Cases& cases,
                                           std::size_t from, std::size_t to, const Verdict& after) {
  const auto memory = memory_of(question);
  const std::string key =
      fmt::format("{} {}{}", cases.all()[from].key.size(), cases.all()[from].key, cases.all()[to].key);
  if (const auto known = memory->changes.find(key)) return *known;
  const auto earlier = pose(question, cases, from);
  if (!earlier && earlier.error().http_status != 0) return {};
  const auto later = earlier ? pose(question, cases, to) : earlier;
  const auto diff = later ? guarded([&] {
    return compare(earlier->snapshot, later->snapshot, with_both_selections(earlier->goal, later->goal),
                   knowledge_);
  })
                          : later.error();
  return diff ? *memory->changes.keep(
                    key, {key_of(*diff), printable(diff->summary), printable(what_changed(*diff))})
              : change_to(after);
}

}  // namespace ortvet
