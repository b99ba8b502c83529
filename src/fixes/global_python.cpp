#include "fixes/global_python.h"

namespace ortvet {

void withhold_global_installs(const EnvironmentView& view, Issues& issues, std::vector<Step>& steps) {
  const auto& project = view.environment.surrounding_project;
  if (!project || view.goal.build) return;
  const auto installs = [](const auto& fix_or_step) {
    return std::ranges::any_of(fix_or_step.operations, [](const Operation& operation) {
      return std::holds_alternative<InstallPackages>(operation) ||
             std::holds_alternative<RemovePackages>(operation);
    });
  };
  const std::string advice = fmt::format(
      "The project in {0} has its own environment, so run your program there, and check it with `ortvet "
      "--project {1}`. "
      "To fix this global Python instead, add `--python {2}`.",
      *project, shell_word(view.shell(), *project), shell_word(view.shell(), view.environment.path));
  Step step{.summary = advice, .environment = view.environment.id, .operations = {ManualStep{advice}}};
  for (Issue& issue : issues) {
    std::vector<Fix>& fixes = issue.finding.fixes;
    if (std::erase_if(fixes, installs) == 0) continue;
    fixes.insert(fixes.begin(), {.summary = advice});
    if (issue.finding.severity != Severity::info) add_once(step.resolves, issue.finding.id);
  }
  if (std::erase_if(steps, installs) > 0 && !step.resolves.empty()) steps.insert(steps.begin(), step);
}

}  // namespace ortvet
