// A project that was never synced.
#include "checks/checks.h"
#include "checks/project/synced_environment.h"

namespace ortvet {
namespace {

/// Unlike a later sync, this may have to make the lock too.
std::string first_sync_command(const Project& project) {
  const std::string manifest = project.manifest_file.value_or("");
  if (project.manager == ProjectManager::uv) return "uv sync";
  if (project.manager == ProjectManager::conda) return "conda env create -f " + manifest;
  if (project.manager != ProjectManager::pip) return project.manager.text + " install";
  return manifest == "pyproject.toml" && !project.lock_file
             ? "pip install -e ."
             : "pip install -r " + project.lock_file.value_or(manifest);
}

/// Empty if the manifest has a requirement whose release the tables cannot predict.
std::optional<InstallRequest> install_of_manifest(const Project& project) {
  InstallCommand command{.other_sources = project.manifest.other_sources,
                         .excluded = project.manifest.excluded};
  const auto add = [](const std::vector<DeclaredRequirement>& declared, RequirementLine::Kind kind,
                      std::vector<RequirementLine>& lines) {
    for (const DeclaredRequirement& one : declared) {
      if (one.is_default) lines.push_back({kind, one.text, one.marker});
    }
  };
  if (std::ranges::any_of(project.manifest.requirements,
                          [](const DeclaredRequirement& one) { return one.direct || one.conda; }))
    return std::nullopt;
  add(project.manifest.requirements, RequirementLine::Kind::requirement, command.lines);
  add(project.manifest.constraints, RequirementLine::Kind::constraint, command.lines);
  add(project.manifest.overrides, RequirementLine::Kind::requirement, command.overrides);
  return command.lines.empty() ? std::nullopt : std::optional(InstallRequest{{command}});
}

/// Adds the faults that an install of the manifest would have.
void check_manifest(const CheckContext& context, Issues& found) {
  const Project& project = context.environment.project.value();
  const auto empty = empty_environment(context.environment);
  Goal goal = context.goal;
  goal.install = install_of_manifest(project);
  if (!empty || !goal.install) return;
  for (Issue& issue :
       run_checks(CheckContext({context.facts, *empty, goal, context.knowledge, context.readings}))) {
    if (issue.unknown || issue.finding.severity != Severity::error ||
        issue.finding.id == "ort.not-installed"_id)
      continue;
    issue.finding.evidence.insert(
        issue.finding.evidence.begin(),
        fmt::format("{} was judged for Python {}", project.manifest_file.value_or(""),
                    version_or_zero(empty->python.value().version).series()));
    found.push_back(
        {.finding = std::move(issue.finding),
         .last_resort = fmt::format("Run `ortvet -r {}` to see which requirements work together.",
                                    path_in(project.directory, project.manifest_file.value_or("")))});
  }
}

}  // namespace

void check_project_has_environment(const CheckContext& context, Issues& found) {
  const Project& project = context.environment.project.value();
  if (project.has_environment) return;
  const bool is_plain = project.manager == ProjectManager::pip;
  Issue issue{
      .finding = {.id = "ort.not-installed"_id,
                  .subjects = {Subject::package("onnxruntime")},
                  .title = fmt::format("The {}project in {} has no environment yet",
                                       is_plain ? "" : project.manager.text + " ", project.directory)},
      .required = context.goal.requires_runtime()};
  if (context.environment.path != project.directory)
    issue.finding.evidence.push_back(context.environment.path + " does not exist");
  for (const PinnedPackage& pinned : project.locked) {
    if (context.knowledge.distribution(pinned.name, pinned.version) != nullptr)
      issue.finding.evidence.push_back(
          fmt::format("{} has {} {}", project.lock_file.value_or(""), pinned.name, pinned.version));
  }
  issue.remedies.push_back(
      {.text = fmt::format(
           "In {}, {}run `{}`. Then check again. If the environment is elsewhere, name it with --python.",
           project.directory, is_plain ? "run `python -m venv .venv`, activate that environment, and " : "",
           first_sync_command(project))});
  found.push_back(issue);
  if (!project.lock_file && !project.unreadable) check_manifest(context, found);
}

}  // namespace ortvet
