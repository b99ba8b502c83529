#include "events/question_fault.h"

#include "checks/checks.h"
#include "checks/packages/unjudged.h"

namespace ortvet {
namespace {

std::optional<DeviceCause> fault_in_models(const Goal& goal, const Knowledge& knowledge) {
  const Facts facts;
  const Readings readings;
  Issues found;
  check_model_file(CheckContext({facts, CheckContext::no_environment(), goal, knowledge, readings}), found);
  for (const Issue& issue : found) {
    if (const Status status = issue.status(false); status > Status::warning)
      return DeviceCause{issue.finding.id, std::nullopt, status, printable(issue.finding.title)};
  }
  return std::nullopt;
}

std::optional<DeviceCause> fault_in_install(const InstallRequest& request, const Knowledge& knowledge) {
  std::optional<DeviceCause> fault;
  const auto is_judged = [&](const RequirementLine& line) {
    const auto requirement =
        line.kind == RequirementLine::Kind::requirement ? Requirement::parse(line.text) : std::nullopt;
    if (!requirement || knowledge.has_wheels_of(requirement->name) ||
        knowledge.app_package(requirement->name) != nullptr)
      return true;
    if (!fault) {
      const InstallVerdict verdict =
          verdict_on_unknown_package(line.text, requirement->name, knowledge.wheels());
      fault = {
          "install.not-judged"_id, std::nullopt, Status::unknown,
          fmt::format("ortvet does not know the package {}{}", requirement->name,
                      verdict.suggestion.empty() ? "" : ", which may be a typo for " + verdict.suggestion)};
    }
    return false;
  };
  const auto has_lock = [](const InstallCommand& command) { return command.lock != nullptr; };
  return std::ranges::any_of(request.commands, has_lock) || request.any_line(is_judged) ? std::nullopt
                                                                                        : fault;
}

}  // namespace

std::optional<DeviceCause> fault_in_question(const Goal& goal, const Knowledge& knowledge) {
  if (auto fault = fault_in_models(goal, knowledge)) return fault;
  return goal.install ? fault_in_install(*goal.install, knowledge) : std::nullopt;
}

}  // namespace ortvet
