#include "app/scope.h"

#include "probes/ecosystems/ecosystem.h"
#include "probes/ecosystems/python/discovery.h"
#include "probes/ecosystems/python/environment.h"
#include "probes/ecosystems/python/layout.h"
#include "probes/projects/location.h"

namespace ortvet {
namespace {

/// A configured interpreter may be missing for now. That is a fact to report, and no reason not to start.
Result<Target> configured_target(const ConfiguredEnvironment& entry, const Host& host) {
  const auto [kind, given] = entry.library.empty() ? std::pair(EnvironmentKind::python, entry.python)
                                                   : std::pair(EnvironmentKind::library, entry.library);
  Target target{.kind = kind,
                .path = given.empty() ? entry.project : ecosystem_probe_of(kind).locate(host, given),
                .chosen = true,
                .cwd = entry.cwd.empty() ? entry.project : entry.cwd,
                .env = entry.env,
                .preload_dlls = entry.preload_dlls,
                .chosen_because = given.empty() ? ChoiceReason::named_project : ChoiceReason::named,
                .project = entry.project};
  const auto user = entry.user.empty() ? current_user() : find_user(entry.user);
  if (!user)
    return fail("the environment {} is to run as '{}', and there is no such user", target.path, entry.user);
  if (user->uid != current_user().uid) target.user = user;
  if (const auto project = given.empty() ? project_in(host_for(host, target), entry.project) : std::nullopt)
    target.path = project->environment_path();
  return target;
}

Result<std::vector<Target>> configured_targets(const Settings& settings, const Host& host) {
  std::vector<Target> targets;
  for (const ConfiguredEnvironment& entry : settings.environment) {
    auto target = configured_target(entry, host);
    ORTVET_TRY(target);
    targets.push_back(*std::move(target));
  }
  return targets;
}

Result<Target> named_project(const std::string& given, const Host& host) {
  std::string directory = absolute_path(given, host.cwd);
  const auto info = host.files->stat(directory);
  if (!info) return host.files->is_absent(directory) ? fail("{} does not exist", given) : info.error();
  // People also name the manifest or the lock.
  if (!info->folder) directory = parent_of(directory);
  const auto project = project_in(host, directory);
  if (!project) {
    const auto outer = project_around(host, directory);
    return fail("{} has no pyproject.toml, pixi.toml, Pipfile, environment.yml, requirements.txt or .venv{}",
                directory, outer ? "; it is inside the project " + outer->directory : "");
  }
  directory = host.files->real_path(directory);
  return Target{.path = project->environment_path(),
                .chosen = true,
                .cwd = is_within(host.files->real_path(host.cwd), directory) ? host.cwd : directory,
                .chosen_because = ChoiceReason::named_project,
                .project = directory};
}

bool is_activated(const std::string& python, const Host& host) {
  const std::string prefix = activated_prefix(host.variables);
  return !prefix.empty() &&
         (is_within(python, host.files->real_path(prefix)) || is_shim(*host.files, python));
}

/// The environments of a command that names none, the main one first.
std::vector<Target> default_targets(std::optional<ProjectLocation> project, Fallback fallback,
                                    const Host& host) {
  if (project && !project->python && fallback == Fallback::existing_python) project.reset();
  std::optional<Target> shell;
  if (const auto path = default_python(host)) {
    shell = {.path = *path, .chosen = true};
    shell->chosen_because = is_activated(*path, host)                       ? ChoiceReason::activated
                            : project && has_runtime_installed(host, *path) ? ChoiceReason::shell_with_runtime
                                                                            : ChoiceReason::shell;
  }
  if (!project || (shell && project->python == shell->path))
    return shell ? std::vector{*shell} : std::vector<Target>();
  const Target in_project{.path = project->environment_path(),
                          .chosen = true,
                          .chosen_because = ChoiceReason::surrounding_project,
                          .project = project->directory};
  if (shell && fallback == Fallback::shell_and_project) {
    // Without an environment, the project cannot have written the log.
    if (!project->python) return {*shell};
    return shell->chosen_because == ChoiceReason::activated ? std::vector{*shell, in_project}
                                                            : std::vector{in_project, *shell};
  }
  return {shell && shell->chosen_because != ChoiceReason::shell ? *shell : in_project};
}

}  // namespace

Result<Scope> scope_for(const TargetOptions& where, Fallback fallback, const Settings& settings,
                        const Host& host) {
  const auto configured = configured_targets(settings, host);
  ORTVET_TRY(configured);
  const bool everything =
      where.all || (!where.names_any() && fallback == Fallback::configured_and_discovered);
  Scope scope{.discover = where.all || (everything && settings.discover),
              .search = settings.search,
              .all_gpus = where.all_gpus};
  const auto choose = [&](const Target& target) {
    if (find_by(scope.chosen, &Target::path, target.path) != nullptr) return;
    const Target* known = find_by(*configured, &Target::path, target.path);
    Target& added = scope.chosen.emplace_back(known != nullptr ? *known : target);
    added.preload_dlls |= where.preload_dlls;
    if (added.project.empty()) added.project = target.project;
  };
  for (const std::string& given : where.projects) {
    const auto target = named_project(given, host);
    if (!target) return fail("--project: {}", target.error().message);
    choose(*target);
  }
  for (const auto& [kind, flag, values] :
       {std::tuple(EnvironmentKind::python, "--python", &where.pythons),
        std::tuple(EnvironmentKind::library, "--library", &where.libraries)}) {
    for (const std::string& given : *values) {
      const auto path = ecosystem_probe_of(kind).resolve(host, given);
      if (!path) return fail("{}: {}", flag, path.error().message);
      choose({.kind = kind, .path = *path, .chosen = true, .chosen_because = ChoiceReason::named});
    }
  }
  if (everything) std::ranges::for_each(*configured, choose);
  if (fallback == Fallback::configured_and_discovered || (where.names_any() && !where.all)) return scope;

  const auto project = project_around(host, host.cwd);
  if (project && project->python) scope.surrounding_project = project->directory;
  if (where.all) {
    if (project && project->python) choose({.path = *project->python, .project = project->directory});
    return scope;
  }
  std::ranges::for_each(default_targets(project, fallback, host), choose);
  // A machine with no Python may still have a runtime.
  scope.discover = scope.chosen.empty();
  return scope;
}

Result<> add_owner_of(const std::string& path, const Settings& settings, const Host& host, Scope& scope) {
  if (path.empty()) return {};
  const auto configured = configured_targets(settings, host);
  ORTVET_TRY(configured);
  std::vector<Target> known = scope.chosen;
  known.insert(known.end(), configured->begin(), configured->end());
  Discovery discovery{.search = settings.search};
  for (const std::string& python : settings.discover ? discover_pythons(host, discovery) : Strings())
    known.push_back({.path = python});
  // Environments can be nested, as conda's are, so the deepest directory counts.
  const Target* owner = nullptr;
  std::size_t depth = 0;
  for (const Target& target : known) {
    std::string prefix = parent_of(target.path);
    if (is_in(base_name(prefix), {"bin", "Scripts"})) prefix = parent_of(prefix);
    prefix = host.files->real_path(prefix);
    if (prefix.size() <= depth || !is_within(path, prefix)) continue;
    owner = &target;
    depth = prefix.size();
  }
  if (owner != nullptr && find_by(scope.chosen, &Target::path, owner->path) == nullptr)
    scope.chosen.push_back(*owner);
  return {};
}

}  // namespace ortvet
