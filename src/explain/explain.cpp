#include "explain/explain.h"

#include "diagnose/diagnose.h"
#include "diagnose/summaries.h"
#include "explain/confirm.h"
#include "explain/origin.h"
#include "explain/ranking.h"
#include "explain/reading.h"
#include "explain/setting.h"
#include "fixes/planner.h"

namespace ortvet {
namespace {

constexpr std::size_t kFirstErrorLines = 2;
constexpr std::size_t kLastErrorLines = 4;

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

  Report explain(LogReading log) {
    setting_ = setting_of(log.setting);
    const bool has_cause = std::ranges::any_of(log.matches, [](const SignatureMatch& one) {
      return !one.signature->if_confirmed && !one.signature->is_harmless() &&
             !one.signature->is_unrecognised();
    });
    std::erase_if(log.matches, [&](const SignatureMatch& one) {
      return one.signature->if_confirmed &&
             (has_cause || machine_ == nullptr || !ask_the_machine({one, knowledge_}).first.finding);
    });
    const Ranked ranked = rank(log.matches);
    const LogOutcome outcome = ranked.causes.empty() ? add_no_cause(ranked, log) : add_causes(ranked);
    report_.log = {outcome, setting_};
    const auto errors = std::ranges::count(report_.findings, Severity::error, &Finding::severity);
    const auto more = static_cast<std::size_t>(std::max<std::ptrdiff_t>(errors - 1, 0));
    report_.summary = (outcome == LogOutcome::harmless ? "The log shows no problem with the environment"
                                                       : report_.findings.front().title) +
                      (more > 0 ? fmt::format("; and {}.", counted(more, "more problem")) : ".");
    return report_;
  }

 private:
  LogOutcome add_causes(const Ranked& ranked) {
    for (const SignatureMatch* match : ranked.causes) add_cause({*match, knowledge_});
    Finding& first = report_.findings.front();
    for (const SignatureMatch* secondary : ranked.secondary_matches)
      first.evidence.push_back(
          fmt::format("line {} follows from it: {}", secondary->line.number, secondary->line.text));
    const Signature& signature = *ranked.causes.front()->signature;
    report_.status = signature.is_unrecognised() ? Status::unknown : Status::error;
    const bool is_family = signature.is_family && first.confirmation != Confirmation::confirmed;
    if (!ranked.harmless.empty() && ranked.harmless.front()->signature->is_mistake)
      add_cause({*ranked.harmless.front(), knowledge_});
    return is_family ? LogOutcome::family : LogOutcome::cause;
  }

  LogOutcome add_no_cause(const Ranked& ranked, const LogReading& log) {
    const bool is_ok = !ranked.harmless.empty() && log.is_accounted_for;
    if (!is_ok) add_unrecognised(log);
    for (const SignatureMatch* match : ranked.harmless) add_cause({*match, knowledge_});
    if (!is_ok) return LogOutcome::unknown;
    return ranked.harmless.front()->signature->is_mistake ? LogOutcome::mistake : LogOutcome::harmless;
  }

  void add_unrecognised(const LogReading& log) {
    report_.status = Status::unknown;
    Finding finding{.id = "log.unrecognised"_id,
                    .severity = Severity::info,
                    .title = log.is_accounted_for ? "ortvet sees no error in this log"
                             : log.other_errors.empty()
                                 ? "The log has more errors than ortvet can account for"
                                 : "ortvet does not recognise the error in this log",
                    .fixes = {{"Run `ortvet check` to check the environment itself."}}};
    const std::vector<LogLine>& lines = log.other_errors;
    for (std::size_t i = 0; i < lines.size(); ++i) {
      if (i < kFirstErrorLines || i + kLastErrorLines >= lines.size())
        finding.evidence.push_back(fmt::format("line {}: {}", lines[i].number, lines[i].text));
    }
    report_.findings.push_back(finding);
  }

  /// Of the environments that fit the log, the first that confirms the cause, or else the first that
  /// contradicts it.
  std::pair<Confirmed, const Environment*> ask_the_machine(const LogCause& cause) const {
    const LogCheck check = cause.signature().check;
    const std::string& os = machine_->facts.system.os;
    if (check != LogCheck::none && !goal_.run && !os.empty() && setting_.os.value_or(os) != os)
      return {{Confirmation::contradicted,
               fmt::format("the log is from {}, and this machine runs {}", setting_.os.value_or(""), os)},
              nullptr};
    // A watched program's environment is known, and a tool belongs to no environment.
    const LogOrigin origin =
        find_origin(goal_.run || check == LogCheck::tool ? LogSetting() : setting_, machine_->facts, goal_);
    std::pair<Confirmed, const Environment*> best{
        {.evidence = check == LogCheck::none ? "" : origin.mismatch}, nullptr};
    std::string unchecked;
    for (const Environment* environment : origin.environments) {
      Confirmed answer = confirm(cause, *machine_, *environment, knowledge_);
      if (environment->chosen_because == ChoiceReason::surrounding_project &&
          answer.confirmation == Confirmation::not_checkable)
        unchecked = "the log may be from " + environment->path + ", where ortvet could not check this";
      if (best.second == nullptr || answer.confirmation < best.first.confirmation)
        best = {std::move(answer), environment};
    }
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
      plan = plan_from_log(cause, is_from_here ? *machine_ : machine_of(cause.values(), report_.probed_at),
                           is_from_here ? environment : nullptr, finding);
      if (!answer.evidence.empty()) finding.evidence.push_back(answer.evidence);
    }
    const Strings notes = cause.notes();
    finding.evidence.insert(finding.evidence.begin(), notes.begin(), notes.end());
    if (machine_ != nullptr && finding.severity != Severity::info) finding.confirmation = answer.confirmation;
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
  LogSetting setting_;
  Report report_;
};

}  // namespace

bool is_checkable(const LogSummary& log, const Knowledge& knowledge) {
  const LogReading reading = read_summary(log, knowledge);
  return std::ranges::any_of(rank(reading.matches).causes, [](const SignatureMatch* one) {
    return one->signature->check != LogCheck::none;
  });
}

Report explain(const LogSummary& log, const Snapshot* machine, const Goal& goal, const Knowledge& knowledge,
               const std::string& now) {
  return Explainer(machine, goal, knowledge, now).explain(read_summary(log, knowledge));
}

}  // namespace ortvet
