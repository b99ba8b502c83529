#include "hub/fleet_evaluator.h"

#include "app/goal.h"
#include "app/stale_findings.h"
#include "diagnose/diagnose.h"
#include "diagnose/image.h"
#include "fixes/fleet_plan.h"
#include "platform/clock.h"

namespace ortvet {
namespace {

constexpr std::size_t kMaxQuestions = 6;
constexpr std::size_t kMaxCases = 300'000;
constexpr std::size_t kCasesForAThread = 16;
/// One device must not fill an answer.
constexpr std::size_t kMaxTextLength = 300;
constexpr std::size_t kMaxPerList = 16;
constexpr std::size_t kMaxTrialsPerDevice = 400;

std::string clipped(const std::string& text) {
  return printable(text.size() <= kMaxTextLength ? text : text.substr(0, kMaxTextLength) + "...");
}

/// Calls `work` with each number below `count`, and with a goal that its thread has to itself.
void in_parallel(std::size_t count, const Goal& goal, const std::function<void(std::size_t, Goal&)>& work) {
  std::atomic<std::size_t> next = 0;
  const auto take = [&] {
    Goal own = goal;
    for (std::size_t i = next++; i < count; i = next++) work(i, own);
  };
  std::vector<std::jthread> helpers;
  const std::size_t threads =
      std::min<std::size_t>(std::thread::hardware_concurrency(), count / kCasesForAThread);
  helpers.reserve(threads);
  for (std::size_t i = 1; i < threads; ++i) helpers.emplace_back(take);
  take();
}

/// The environments that affect the verdict. If the goal accepts any environment, only the best one counts.
std::vector<const EnvironmentVerdict*> deciding(const Report& report, const Goal& goal) {
  std::vector<const EnvironmentVerdict*> counted;
  for (const EnvironmentVerdict& one : report.environments) {
    if (affects_status(one.role)) counted.push_back(&one);
  }
  if (goal.any_environment && !counted.empty())
    counted = {*std::ranges::min_element(counted, {}, &EnvironmentVerdict::status)};
  return counted;
}

Verdict verdict_of(const Report& report, const Goal& goal) {
  const auto counted = deciding(report, goal);
  const System& system = report.host.system;
  Verdict verdict{.status = report.status,
                  .summary = clipped(report.summary),
                  .architecture = clipped(report.host.cpu.architecture),
                  .system = clipped(system.distribution.empty() ? system.os : system.distribution)};
  const auto add = [](Strings& list, const std::string& text) {
    if (list.size() < kMaxPerList) add_once(list, clipped(text));
  };
  for (const EnvironmentVerdict* one : counted) {
    if (one->runtime) add(verdict.runtimes, one->runtime->title());
    if (one->python) add(verdict.pythons, version_or_zero(one->python->version).series());
    for (const ProviderVerdict& provider : one->providers) {
      if (provider.state == ProviderState::verified)
        add(verdict.providers, short_provider_name(provider.name));
    }
  }
  for (const Finding& finding : report.findings) {
    const bool counts = !finding.environment || std::ranges::find(counted, *finding.environment,
                                                                  &EnvironmentVerdict::id) != counted.end();
    const DeviceCause cause{finding.id,
                            finding.provider ? std::optional(clipped(*finding.provider)) : std::nullopt,
                            finding.status, clipped(finding.title)};
    const auto is_same = [&](const DeviceCause& other) {
      return other.id == cause.id && other.provider == cause.provider;
    };
    if (counts && finding.severity != Severity::info && verdict.causes.size() < kMaxPerList &&
        std::ranges::none_of(verdict.causes, is_same))
      verdict.causes.push_back(cause);
  }
  for (const Trial& trial : report.trials) {
    const bool counts =
        std::ranges::find(counted, trial.environment, &EnvironmentVerdict::id) != counted.end();
    if (!goal.needs_trials || !counts || trial.threads || trial.state == TrialState::skipped) continue;
    const bool names_device = trial.device && trial.provider != kCpuProvider;
    const std::string provider =
        short_provider_name(trial.provider) + (names_device ? " (" + *trial.device + ")" : "");
    if (verdict.trials.size() < kMaxTrialsPerDevice)
      verdict.trials.push_back(
          {trial.model, clipped(provider), trial.state == TrialState::ran, trial.trial_id, trial.position});
  }
  return verdict;
}

std::string content_of(const Verdict& verdict) {
  Strings parts{std::string(name_of(verdict.status)),
                verdict.summary,
                verdict.architecture,
                verdict.system,
                join(verdict.runtimes, "\t"),
                join(verdict.providers, "\t"),
                join(verdict.pythons, "\t")};
  for (const DeviceCause& cause : verdict.causes)
    parts.insert(parts.end(),
                 {cause.id, cause.provider.value_or(""), std::string(name_of(cause.status)), cause.title});
  for (const DeviceTrial& trial : verdict.trials)
    parts.push_back(fmt::format("{} {} {} {} {}", trial.model, trial.provider, trial.has_run, trial.trial_id,
                                trial.position));
  return join(parts, "\n");
}

}  // namespace

Verdict Verdict::of_stale(const Finding& stale_reason, const Verdict* known) {
  Verdict verdict = known != nullptr ? *known : Verdict{};
  verdict.status = Status::unknown;
  verdict.summary = clipped(stale_reason.title) + ".";
  verdict.causes = {{stale_reason.id, std::nullopt, Status::unknown, clipped(stale_reason.title)}};
  return verdict;
}

std::shared_ptr<FleetEvaluator::Remembered> FleetEvaluator::memory_of(const FleetQuestion& question) {
  auto fresh = std::make_shared<Remembered>();
  if (!question.key) return fresh;
  // What would install depends on the day, as releases may have come since the tables were made.
  fresh->question = *question.key + (question.goal.install ? text_after(timestamp_now(), "", "T") : "");
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(remembered_, fresh->question, &Remembered::question);
  if (found != remembered_.end()) {
    remembered_.splice(remembered_.begin(), remembered_, found);
  } else {
    remembered_.push_front(fresh);
  }
  // The dashboard asks the question with no goal, so that question is never evicted.
  if (remembered_.size() > kMaxQuestions)
    remembered_.erase(std::prev(remembered_.end(), remembered_.back()->question.empty() ? 2 : 1));
  return remembered_.front();
}

Result<FleetEvaluator::Diagnosed> FleetEvaluator::diagnose_case(const ConfigurationKey& one,
                                                                const FleetQuestion& question, Goal& goal) {
  if (stopping_) return fail("the hub is stopping").with_status(503);
  try {
    auto facts = configurations_.facts(one.configuration, !goal.models.empty() && !question.image);
    ORTVET_TRY(facts);
    if (question.image) *facts = std::make_shared<const Facts>(image_on_host(*question.image, **facts));
    goal.environments.clear();
    goal.any_environment = false;
    if (!question.environment) {
      // An image is judged as `ortvet check --image` judges it.
      if (!question.image) ORTVET_TRY(select_chosen_or_any(**facts, goal));
    } else if (!select_environment(*question.environment, **facts, goal)) {
      return fail("it has no environment '{}' that this goal applies to", *question.environment);
    }
    return Diagnosed{*facts, diagnose(**facts, {.disks = one.disks}, timestamp_now(), goal, knowledge_)};
  } catch (const std::exception& error) {
    // One device must not make the whole fleet's answer fail.
    return fail("ortvet failed on its facts ({})", error.what());
  }
}

Result<FleetEvaluator::Verdicts> FleetEvaluator::verdicts(const FleetQuestion& question,
                                                          const std::vector<ConfigurationKey>& cases) {
  const auto memory = memory_of(question);
  // A concurrent caller with the same question waits here, and then finds the verdicts in the cache.
  const std::scoped_lock lock(memory->mutex);
  if (memory->by_case.size() > kMaxCases) {
    memory->by_case.clear();
    memory->by_content.clear();
  }
  Verdicts verdicts(cases.size());
  std::vector<std::size_t> missing;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const auto found = memory->by_case.find(cases[i].key());
    if (found == memory->by_case.end()) {
      missing.push_back(i);
    } else {
      verdicts[i] = found->second;
    }
  }
  std::mutex gathering;
  Result<> outcome;
  std::atomic<bool> has_failed = false;
  in_parallel(missing.size(), question.goal, [&](std::size_t number, Goal& goal) {
    if (has_failed) return;
    const ConfigurationKey& one = cases[missing[number]];
    goal.with_plan = false;
    const auto diagnosed = diagnose_case(one, question, goal);
    const int status = diagnosed ? 0 : diagnosed.error().http_status;
    Verdict verdict = diagnosed ? verdict_of(diagnosed->report, goal)
                                : Verdict::of_stale(device_unreadable(diagnosed.error().message));
    std::string content = content_of(verdict);
    const std::scoped_lock gather(gathering);
    if (status == 503) {
      outcome = diagnosed.error();
      has_failed = true;
    }
    auto& shared = memory->by_content[std::move(content)];
    if (shared == nullptr) shared = std::make_shared<const Verdict>(std::move(verdict));
    verdicts[missing[number]] = shared;
    if (status == 0) memory->by_case[one.key()] = shared;
  });
  ORTVET_TRY(outcome);
  return verdicts;
}

std::vector<std::shared_ptr<const FleetEvaluator::Plans>> FleetEvaluator::plans(
    const FleetQuestion& question, const std::vector<const ConfigurationKey*>& cases) {
  const auto memory = memory_of(question);
  std::vector<std::shared_ptr<const Plans>> all(cases.size());
  in_parallel(cases.size(), question.goal, [&](std::size_t number, Goal& goal) {
    all[number] = memory->plans.find(cases[number]->key());
    if (all[number] != nullptr) return;
    const auto diagnosed = diagnose_case(*cases[number], question, goal);
    if (!diagnosed) return;
    Plans made;
    const auto counted = deciding(diagnosed->report, goal);
    for (const Step& step : diagnosed->report.plan) {
      if (step.environment &&
          std::ranges::find(counted, *step.environment, &EnvironmentVerdict::id) == counted.end())
        continue;
      const GroupStep shared = step_for_group(step, *diagnosed->facts, goal, knowledge_);
      for (const std::string& id : step.resolves) {
        GroupPlan& plan = made[id];
        plan.shell = diagnosed->report.shell;
        if (std::ranges::find(plan.steps, shared) == plan.steps.end()) plan.steps.push_back(shared);
      }
    }
    all[number] = memory->plans.keep(cases[number]->key(), std::move(made));
  });
  return all;
}

}  // namespace ortvet
