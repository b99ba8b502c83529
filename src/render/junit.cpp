// A report as tests: the verdict, and a suite for each environment. A test fails only if the verdict does.
#include "render/junit_page.h"
#include "render/render.h"
#include "render/run_rows.h"
#include "render/trial_rows.h"
#include "render/wording.h"

namespace ortvet {
namespace {

/// `status` is that of the finding's environment, or of the whole report.
JunitCase finding_case(const Finding& finding, Status status, const Report& report) {
  const bool has_error = std::ranges::any_of(report.findings, [&](const Finding& other) {
    return other.environment == finding.environment && other.severity == Severity::error;
  });
  // A warning is what fails a strict goal, or leaves a goal unknown.
  const bool decides =
      finding.severity == Severity::error || (finding.severity == Severity::warning && !has_error);
  JunitCase one{listed({finding.id, finding.provider.value_or("")}, " "),
                junit_result(decides ? std::min(status, report.status) : Status::ok), finding.title,
                finding.evidence};
  // Another environment met the goal instead.
  if (decides && status > Status::warning && one.result == JunitCase::Result::passed)
    one.result = JunitCase::Result::skipped;
  for (const Fix& fix : finding.fixes) {
    one.details.push_back((&fix == &finding.fixes.front() ? "Fix: " : "Or: ") + fix.summary);
    std::ranges::copy(lines_of_step(fix), std::back_inserter(one.details));
  }
  return one;
}

void add_finding_cases(const Report& report, const std::optional<std::string>& environment, Status status,
                       JunitSuite& suite) {
  std::map<std::string, int> seen;
  for (const Finding& finding : report.findings) {
    if (finding.environment != environment) continue;
    JunitCase& one = suite.cases.emplace_back(finding_case(finding, status, report));
    // JUnit readers drop a case with a repeated name.
    if (const int number = ++seen[one.name]; number > 1) one.name += fmt::format(" ({})", number);
  }
}

/// As with a trial, a finding decides whether a test fails.
JunitSuite session_suite(const ProgramRun& run) {
  JunitSuite suite{run.program};
  for (const WatchedSession& session : run.seen_sessions()) {
    const RunSection section = session_section(session, true);
    JunitCase& one = suite.cases.emplace_back(
        JunitCase{fmt::format("session {}", suite.cases.size() + 1),
                  session.error ? JunitCase::Result::skipped : JunitCase::Result::passed, section.heading});
    for (const auto& [label, text] : section.details) one.details.push_back(listed({label, text}, ": "));
  }
  return suite;
}

}  // namespace

std::string render_junit(const Report& report, const Style& /*style*/) {
  std::vector<JunitSuite> suites{{"ortvet", {{"verdict", junit_result(report.status), report.summary}}}};
  add_finding_cases(report, std::nullopt, report.status, suites.front());
  for (const EnvironmentVerdict& environment : report.environments) {
    if (is_irrelevant(&environment)) continue;
    JunitSuite& suite = suites.emplace_back(JunitSuite{environment.path});
    add_finding_cases(report, environment.id, environment.status, suite);
    for (const ProviderVerdict& provider : environment.providers) {
      const bool works = provider.state == ProviderState::verified;
      suite.cases.push_back(
          {provider.name, works ? JunitCase::Result::passed : JunitCase::Result::skipped,
           listed({std::string(name_of(provider.state)), provider.reason.value_or("")}, ": ")});
    }
    // A failed trial has a finding, which decides whether a test fails.
    for (const Trial& trial : report.trials) {
      if (trial.environment != environment.id) continue;
      const std::string time =
          trial.latency_ms ? fmt::format("p50 {} ms", milliseconds_text(trial.latency_ms->p50)) : "";
      suite.cases.push_back(
          {fmt::format("{} on {}", trial.model, trial_name(trial)),
           trial.state == TrialState::ran ? JunitCase::Result::passed : JunitCase::Result::skipped,
           listed({trial_outcome(trial), trial.reason.value_or(time)}, ": ")});
    }
  }
  if (report.run && report.run->sessions) suites.push_back(session_suite(*report.run));
  return junit_document(suites);
}

}  // namespace ortvet
