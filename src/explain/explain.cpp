#include "explain/explain.h"

#include "diagnose/diagnose.h"
#include "diagnose/summaries.h"
#include "diagnose/target_platform.h"
#include "explain/confirm.h"
#include "fixes/planner.h"

namespace ortvet {
namespace {

constexpr std::size_t kMaxCauses = 4;
constexpr std::size_t kMaxSecondaryMatches = 2;

/// The best-ranked matches are the causes, one for each id. The other matches follow from them.
struct Ranked {
  std::vector<const SignatureMatch*> causes;
  std::vector<const SignatureMatch*> secondary_matches;
  std::vector<const SignatureMatch*> harmless;
};

Ranked rank(const LogSummary& log) {
  std::vector<const SignatureMatch*> all;
  all.reserve(log.matches.size());
  for (const SignatureMatch& match : log.matches) all.push_back(&match);
  std::ranges::stable_sort(
      all, {}, [](const SignatureMatch* one) { return std::pair(one->signature->rank, one->line.number); });
  // A known mistake explains the vague errors that follow it.
  const bool has_mistake =
      std::ranges::any_of(all, [](const SignatureMatch* one) { return one->signature->is_mistake; });
  Ranked ranked;
  for (const SignatureMatch* match : all) {
    const Signature& signature = *match->signature;
    const auto is_told = [&](const SignatureMatch* other) {
      return other->line.text == match->line.text ||
             (other->signature->id == signature.id && !signature.is_harmless());
    };
    auto& list = signature.is_harmless() ? ranked.harmless
                 : ranked.causes.empty() || ranked.causes.front()->signature->rank == signature.rank
                     ? ranked.causes
                     : ranked.secondary_matches;
    if (has_mistake && signature.rank > 1) continue;
    if (list.size() < (&list == &ranked.secondary_matches ? kMaxSecondaryMatches : kMaxCauses) &&
        std::ranges::none_of(list, is_told) && std::ranges::none_of(ranked.causes, is_told))
      list.push_back(match);
  }
  return ranked;
}

/// The machine that the log came from, as far as the log shows.
Snapshot machine_of(const LogCause& cause, const std::string& now) {
  const std::string processor = lower(cause.value("processor"));
  const bool arm = processor == "aarch64" || processor == "arm64";
  const bool windows = !cause.value("windows").empty();
  const std::string python = cause.value("minor").empty() ? "" : "3." + cause.value("minor");
  std::string platform = cause.value("platform");
  if (platform.empty() && !processor.empty())
    platform = windows ? (arm ? "win_arm64" : "win_amd64")
               : !cause.value("darwin").empty()
                   ? ""
                   : "manylinux_2_28_" + std::string(arm                    ? "aarch64"
                                                     : processor == "amd64" ? "x86_64"
                                                                            : processor);
  Snapshot snapshot = target_platform_snapshot(platform, python, now)
                          .value_or({.probed_at = now,
                                     .facts = {.system = {.os = windows ? "windows" : "linux"},
                                               .environments = {{.chosen = true, .packages = {{"pip"}}}},
                                               .is_target_platform = true}});
  snapshot.facts.environments.front().path = "python";
  return snapshot;
}

bool has_site_packages(const Environment& environment, const std::string& directory) {
  if (directory.empty() || !environment.python) return false;
  return (environment.python->virtual_environment && is_within(directory, environment.python->prefix)) ||
         std::ranges::any_of(environment.python->search_path,
                             [&](const std::string& folder) { return same_path(folder, directory); });
}

class Explainer {
 public:
  Explainer(const Snapshot* machine, const Goal& goal, const Knowledge& knowledge, const std::string& now)
      : machine_(machine),
        goal_(goal),
        knowledge_(knowledge),
        report_{.probed_at = machine != nullptr ? machine->probed_at : now,
                .confirmed_at = machine != nullptr ? machine->probed_at : now,
                .ortvet = std::string(product_version()),
                .knowledge_date = knowledge.signatures().date,
                .host = machine != nullptr
                            ? summarize_host(machine->facts, machine->readings, goal, knowledge)
                            : HostSummary{.is_target_platform = true}} {}

  Report explain(LogSummary log) {
    const bool has_cause = std::ranges::any_of(log.matches, [](const SignatureMatch& one) {
      return !one.signature->if_confirmed && !one.signature->is_harmless();
    });
    std::erase_if(log.matches, [&](const SignatureMatch& one) {
      return one.signature->if_confirmed &&
             (has_cause || machine_ == nullptr ||
              !ask_the_machine({one, log.context_values, knowledge_}).first.finding);
    });
    const Ranked ranked = rank(log);
    for (const SignatureMatch* match : ranked.causes) add_cause({*match, log.context_values, knowledge_});
    for (const SignatureMatch* secondary : ranked.secondary_matches)
      report_.findings.front().evidence.push_back(
          fmt::format("line {} follows from it: {}", secondary->line.number, secondary->line.text));
    const bool mistaken = std::ranges::any_of(
        ranked.harmless, [](const SignatureMatch* one) { return one->signature->is_mistake; });
    if (!ranked.causes.empty()) {
      report_.status = Status::error;
    } else if (ranked.harmless.empty() || (!mistaken && !log.error_lines.empty())) {
      add_unrecognised(log);
    }
    for (const SignatureMatch* match :
         ranked.causes.empty() ? ranked.harmless : std::vector<const SignatureMatch*>())
      add_cause({*match, log.context_values, knowledge_});
    const std::size_t more = ranked.causes.empty() ? 0 : report_.findings.size() - 1;
    report_.summary = (report_.status == Status::ok ? "The log shows no problem with the environment"
                                                    : report_.findings.front().title) +
                      (more > 0 ? fmt::format("; and {}.", counted(more, "more problem")) : ".");
    return report_;
  }

 private:
  void add_unrecognised(const LogSummary& log) {
    report_.status = Status::unknown;
    Finding finding{.id = "log.unrecognised"_id,
                    .severity = Severity::info,
                    .title = log.error_lines.empty() ? "ortvet sees no error in this log"
                                                     : "ortvet does not recognise the error in this log",
                    .fixes = {{"Run `ortvet check` to check the environment itself."}}};
    for (const LogLine& line : log.error_lines)
      finding.evidence.push_back(fmt::format("line {}: {}", line.number, line.text));
    report_.findings.push_back(finding);
  }

  /// The environments that the log may come from. The paths in the log can narrow them down.
  std::vector<const Environment*> possible_sources(const LogCause& cause) const {
    std::vector<const Environment*> all;
    std::vector<const Environment*> named_by_log;
    for (const Environment& environment : machine_->facts.environments) {
      if (!affects_status(role_of(environment, goal_))) continue;
      all.push_back(&environment);
      if (has_site_packages(environment, cause.value("site"))) named_by_log.push_back(&environment);
    }
    return named_by_log.empty() ? all : named_by_log;
  }

  /// The first environment that confirms the cause, or else the first that contradicts it. Another Python
  /// cannot contradict the cause in place of the one that wrote the log.
  std::pair<Confirmed, const Environment*> ask_the_machine(const LogCause& cause) const {
    std::pair<Confirmed, const Environment*> best{{}, nullptr};
    std::string unchecked;
    for (const Environment* environment : possible_sources(cause)) {
      Confirmed answer = confirm(cause, *machine_, *environment, knowledge_);
      if (environment->chosen_because == ChoiceReason::surrounding_project &&
          answer.confirmation == Confirmation::not_checkable)
        unchecked = "the log may be from " + environment->path + ", where ortvet could not check this";
      if (best.second == nullptr || answer.confirmation < best.first.confirmation)
        best = {std::move(answer), environment};
    }
    if (const std::string site = cause.value("site_on_this_machine");
        !site.empty() && best.second != nullptr && !has_site_packages(*best.second, site))
      return {{Confirmation::not_checkable,
               fmt::format("the log is from the Python that has {}; name that Python with --python", site)},
              best.second};
    if (best.first.confirmation == Confirmation::contradicted && !unchecked.empty())
      best.first = {Confirmation::not_checkable, unchecked};
    return best;
  }

  void add_cause(const LogCause& cause) {
    Finding finding = cause.finding();
    const auto [answer, environment] =
        machine_ != nullptr ? ask_the_machine(cause) : std::pair<Confirmed, const Environment*>();
    const bool confirmed = answer.confirmation == Confirmation::confirmed;
    std::vector<Step> plan = answer.plan;
    if (answer.finding) {
      const Finding from_log = std::exchange(finding, *answer.finding);
      if (std::ranges::any_of(report_.findings,
                              [&](const Finding& one) { return one.has_same_cause(finding); }))
        return;
      finding.severity = Severity::error;
      finding.log = from_log.log;
      if (from_log.id != finding.id)
        finding.evidence.insert(finding.evidence.begin(), "the log says: " + from_log.title);
    } else {
      // The output of a watched program is known to come from this machine.
      const bool is_from_here = confirmed || (goal_.run && environment != nullptr);
      plan = plan_from_log(cause, is_from_here ? *machine_ : machine_of(cause, report_.probed_at),
                           is_from_here ? environment : nullptr, finding);
      if (!answer.evidence.empty()) finding.evidence.push_back(answer.evidence);
    }
    if (machine_ != nullptr && !cause.signature().is_harmless()) finding.confirmation = answer.confirmation;
    if (confirmed) add_environment(*environment);
    if (confirmed) report_.shell = shell_of(machine_->facts);
    report_.findings.push_back(finding);
    for (const Step& step : plan) {
      const auto is_same = [&](const Step& one) {
        return one.operations == step.operations &&
               (!step.operations.empty() || one.resolves == step.resolves);
      };
      if (std::ranges::none_of(report_.plan, is_same)) report_.plan.push_back(step);
    }
  }

  /// Plans for an environment of this machine. If `environment` is null, plans for the environment that the
  /// log describes.
  std::vector<Step> plan_from_log(const LogCause& cause, const Snapshot& snapshot,
                                  const Environment* environment, Finding& finding) {
    const Goal goal = cause.goal();
    const Environment& place = environment != nullptr ? *environment : snapshot.facts.environments.front();
    report_.shell = shell_of(snapshot.facts);
    if (environment == nullptr && goal.install && place.python) {
      const Report predicted = diagnose(snapshot, goal, knowledge_);
      if (!predicted.findings.empty() && predicted.findings.front().id.starts_with("install.")) {
        finding.fixes = predicted.findings.front().fixes;
        finding.evidence = predicted.findings.front().evidence;
      }
    }
    const std::vector<Fix> predicted = std::exchange(finding.fixes, {});
    Issues issues{{finding, cause.remedies(!cause.is_native() && takes_packages(place))}};
    const CheckContext context({snapshot.facts, place, goal_, knowledge_, snapshot.readings});
    std::vector<Step> plan = plan_fixes(context, issues);
    finding = issues.front().finding;

    finding.fixes.insert(finding.fixes.begin(), predicted.begin(), predicted.end());
    if (!predicted.empty())
      plan = {{.summary = predicted.front().summary,
               .commands = predicted.front().commands,
               .resolves = {finding.id},
               .operations = predicted.front().operations,
               .diff = predicted.front().diff}};
    if (environment != nullptr) finding.environment = environment->id;
    for (Step& step : plan) step.environment = finding.environment;
    return plan;
  }

  void add_environment(const Environment& environment) {
    if (find_by(report_.environments, &EnvironmentVerdict::id, environment.id) != nullptr) return;
    report_.environments.push_back(summarize_environment(
        CheckContext({machine_->facts, environment, goal_, knowledge_, machine_->readings}), Status::error));
  }

  const Snapshot* machine_;
  const Goal& goal_;
  const Knowledge& knowledge_;
  Report report_;
};

}  // namespace

bool is_checkable(const LogSummary& log) {
  return std::ranges::any_of(
      rank(log).causes, [](const SignatureMatch* one) { return one->signature->check != LogCheck::none; });
}

Report explain(const LogSummary& log, const Snapshot* machine, const Goal& goal, const Knowledge& knowledge,
               const std::string& now) {
  return Explainer(machine, goal, knowledge, now).explain(log);
}

}  // namespace ortvet
