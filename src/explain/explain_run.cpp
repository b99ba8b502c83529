#include "explain/explain_run.h"

#include "diagnose/diagnose.h"
#include "diagnose/summaries.h"
#include "explain/explain.h"

namespace ortvet {
namespace {

constexpr std::size_t kMaxExplainedErrors = 8;

class RunExplainer {
 public:
  RunExplainer(const Snapshot& snapshot, const Goal& goal, const Knowledge& knowledge)
      : snapshot_(snapshot),
        goal_(goal),
        knowledge_(knowledge),
        report_(diagnose(snapshot, goal, knowledge)) {}

  Report finish() && {
    for (std::size_t i = 0; i < std::min(report_.findings.size(), kMaxExplainedErrors); ++i)
      explain_session_error(report_.findings[i]);
    if (goal_.run->has_failed()) explain_failure();
    std::ranges::stable_sort(report_.findings, std::greater(), &Finding::severity);
    report_.status = Status::ok;
    for (const Finding& finding : report_.findings) report_.status = std::max(report_.status, finding.status);
    report_.summary = verdict_sentence(report_, goal_, knowledge_);
    return std::move(report_);
  }

 private:
  std::optional<Report> explain_text(const std::string& text,
                                     const std::optional<std::string>& environment) const {
    LogScanner scanner(knowledge_);
    auto log = scanner.add(text) ? scanner.finish() : Error{};
    if (!log) return std::nullopt;
    log->clues["os"] = snapshot_.facts.system.os;
    Goal where{.run = goal_.run};
    if (environment) where.environments = {*environment};
    const bool has_place = !snapshot_.facts.environments.empty();
    return explain(*log, has_place ? &snapshot_ : nullptr, where, knowledge_, snapshot_.probed_at);
  }

  void add_steps(const Report& explained, const std::string& id) {
    for (const Step& step : explained.plan) {
      const auto is_same = [&](const Step& one) {
        return one.operations == step.operations &&
               (!step.operations.empty() || one.resolves == step.resolves);
      };
      if (is_in(id, step.resolves) && std::ranges::none_of(report_.plan, is_same))
        report_.plan.push_back(step);
    }
  }

  /// The error that the runtime gave for the session or the provider of a finding that has no cause yet.
  std::optional<std::string> error_behind(const Finding& finding) const {
    // The finding already says that the provider's name is misspelt.
    const Provider* meant = knowledge_.provider(finding.provider.value_or(""));
    if (meant != nullptr && meant->name != finding.provider) return std::nullopt;
    for (const WatchedSession& session : goal_.run->seen_sessions()) {
      if (session.environment != finding.environment) continue;
      if (finding.id == "run.session-failed"_id && session.error &&
          finding.subjects == Subjects{Subject::file(session.model_name())})
        return session.error;
      if (finding.id == "run.provider-fallback"_id && finding.severity != Severity::info &&
          session.provider_errors.contains(finding.provider.value_or("")))
        return session.provider_errors.at(finding.provider.value_or(""));
    }
    return std::nullopt;
  }

  void explain_session_error(Finding& finding) {
    const auto error = error_behind(finding);
    const auto explained = error ? explain_text(*error, finding.environment) : std::nullopt;
    // The finding already names the provider or the model that fails.
    if (!explained || explained->status == Status::unknown ||
        explained->log.value_or(LogVerdict()).outcome == LogOutcome::family)
      return;
    const Finding& cause = explained->findings.front();
    if (cause.confirmation == Confirmation::contradicted) return;
    std::erase_if(report_.plan, [&](const Step& step) { return step.resolves == Strings{finding.id}; });
    finding.evidence.insert(finding.evidence.end(), cause.evidence.begin(), cause.evidence.end());
    finding.title = cause.title + (finding.id == "run.session-failed"_id ? "" : ", so the program fell back");
    // A mistake in the program has no id of its own.
    if (explained->status == Status::error) finding.id = cause.id;
    finding.fixes = cause.fixes;
    finding.references = cause.references;
    add_steps(*explained, cause.id);
    explained_ids_.push_back(cause.id);
  }

  void explain_failure() {
    const ProgramRun& run = *goal_.run;
    auto explained = explain_text(run.error_output.value_or(""), std::nullopt);
    if ((!explained || explained->status == Status::unknown) && !run.traceback.empty())
      explained = explain_text(run.traceback, std::nullopt);
    Strings error_lines;
    const Report from_output = std::move(explained).value_or(Report());
    for (Finding cause : from_output.findings) {
      const auto is_told = [&](const Finding& one) {
        return one.id == cause.id || (one.provider && one.provider == cause.provider);
      };
      if (cause.id == "log.unrecognised"_id)
        error_lines = cause.log ? Strings{fmt::format("line {}: {}", cause.log->number, cause.log->text)}
                                : cause.evidence;
      if (cause.id == "log.unrecognised"_id || is_in(cause.id, goal_.ignore) ||
          is_in(cause.id, explained_ids_))
        continue;
      if (const auto told = std::ranges::find_if(report_.findings, is_told); told != report_.findings.end()) {
        if (told->provider || cause.severity != Severity::error) continue;
        told->severity = Severity::error;
        told->status = Status::error;
        continue;
      }
      cause.status = cause.severity == Severity::error ? Status::error : Status::ok;
      add_steps(from_output, cause.id);
      report_.findings.push_back(std::move(cause));
    }
    // A fallback is no cause of a failure, because the program went on.
    const bool has_cause = std::ranges::any_of(report_.findings, [](const Finding& one) {
      return one.severity == Severity::error && (!one.provider || one.log);
    });
    const auto ending =
        std::ranges::find(report_.findings, std::string("run.program-failed"_id), &Finding::id);
    if (ending == report_.findings.end()) return;
    ending->evidence = error_lines;
    if (!has_cause) return;
    std::erase_if(report_.plan, [&](const Step& step) { return step.resolves == Strings{ending->id}; });
    report_.findings.erase(ending);
  }

  const Snapshot& snapshot_;
  const Goal& goal_;
  const Knowledge& knowledge_;
  Report report_;
  /// The causes that the errors of sessions have shown.
  Strings explained_ids_;
};

}  // namespace

Report diagnose_run(const Snapshot& snapshot, const Goal& goal, const Knowledge& knowledge) {
  return RunExplainer(snapshot, goal, knowledge).finish();
}

}  // namespace ortvet
