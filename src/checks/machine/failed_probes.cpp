// probe.failed: what ortvet could not look at.
#include "checks/checks.h"
#include "checks/runtime/failure_text.h"

namespace ortvet {

void check_machine_probes(const CheckContext& context, Issues& found) {
  for (const ProbeFailure& failure : context.facts.failures) {
    const bool needed = failure.hides_environments() && context.goal.environments.empty();
    found.push_back(
        {.finding = {.id = "probe.failed"_id,
                     .severity = needed ? Severity::warning : Severity::info,
                     .title = fmt::format("The {} probe gave no answer: {}", failure.probe, failure.message)},
         .remedies = {{.text = "Run the check again. If the probe still fails, look for a network mount that "
                               "does not respond."}},
         .unknown = needed});
  }
}

void check_unknown_kind(const CheckContext& context, Issues& found) {
  found.push_back(
      {.finding = {.id = "probe.failed"_id,
                   .severity = Severity::warning,
                   .title = fmt::format("This version of ortvet cannot judge an environment of the kind '{}'",
                                        context.environment.kind.text),
                   .evidence = {"a newer ortvet recorded " + context.environment.path}},
       .remedies = {{.text = "Upgrade the ortvet that reads this snapshot."}},
       .unknown = true,
       .required = true});
}

void check_environment_ran(const CheckContext& context, Issues& found) {
  const auto& failure = context.environment.failure;
  // The files of a Python that ortvet does not recognise show nothing.
  const bool is_readable =
      context.environment.holds_runtime() || context.environment.python || context.environment.application;
  if (!failure || (context.is_files_only() && is_readable && !context.goal.build)) return;
  if (context.ecosystem().has_packages() && context.environment.project &&
      !context.environment.project->has_environment)
    return;
  const bool untrusted = failure->kind == "untrusted";
  Issue issue = inconclusive(fmt::format("This {} {}", context.ecosystem().noun(),
                                         untrusted || context.is_files_only() ? "was read but not run"
                                         : failure->kind == "unsupported"     ? "was not judged"
                                                                              : "could not be probed"),
                             *failure);
  if (untrusted) {
    issue.remedies.push_back({.text = "If you trust this environment, name it on the command line or in the "
                                      "configuration. Or remove other users' write access."});
  } else if (context.is_files_only()) {
    issue.remedies.push_back({.text = context.how_to_prove()});
  } else {
    issue.remedies.push_back(context.ecosystem().debug_start(context, *failure));
  }
  if (!affects_status(context.role())) {
    issue.finding.severity = Severity::info;
    issue.unknown = false;
  }
  issue.required = issue.unknown && context.goal.requires_runtime();
  found.push_back(issue);
}

}  // namespace ortvet
