#include "app/scope.h"

#include "probes/ecosystems/named.h"
#include "probes/ecosystems/python/discovery.h"
#include "probes/ecosystems/python/environment.h"
#include "probes/ecosystems/python/layout.h"
#include "probes/projects/location.h"

namespace ortvet {
namespace {

/// Whether a Python project's own files, or its environment, have anything to do with ONNX Runtime.
bool mentions_runtime(const Host& host, const ProjectLocation& project) {
  const auto names_it = [&](const std::string& name) {
    return !name.empty() &&
           host.files->file_contains(path_in(project.directory, name), "onnx").value_or(false);
  };
  Host files_only = host;
  files_only.files_only = true;
  return names_it(project.manifest_file) || names_it(project.lock_file) ||
         (project.python && has_runtime_installed(files_only, *project.python));
}

/// The environments of a directory that may have projects of several languages. Those without the runtime are
/// left out, unless none has it. `file` is the manifest or the lock that the user named, if any.
std::vector<Target> project_targets(const Host& host, const std::string& directory, const std::string& file) {
  const OtherProjects others = other_projects_in(host, directory, file);
  const auto python = others.own && !file.empty() ? std::nullopt : project_in(host, directory);
  std::vector<Target> targets = others.with_runtime;
  if (python && (targets.empty() || mentions_runtime(host, *python)))
    targets.insert(targets.begin(), {.path = python->environment_path(), .project = directory});
  if (targets.empty() && others.own) targets.push_back(*others.own);
  for (Target& target : targets) {
    target.chosen = true;
    target.chosen_because = ChoiceReason::named_project;
  }
  return targets;
}

/// A configured environment may be missing for now. That is a fact to report, and no reason not to start.
Result<std::vector<Target>> targets_of(const ConfiguredEnvironment& entry, const Host& host) {
  const auto [kind, given] = !entry.library.empty()   ? std::pair(EnvironmentKind::library, entry.library)
                             : !entry.program.empty() ? std::pair(EnvironmentKind::program, entry.program)
                                                      : std::pair(EnvironmentKind::python, entry.python);
  Target target = given.empty() ? Target{.path = entry.project, .project = entry.project}
                                : locate_named(kind, host, given);
  target.chosen = true;
  target.cwd = entry.cwd.empty() ? entry.project : entry.cwd;
  target.env = entry.env;
  target.preload_dlls = entry.preload_dlls;
  target.chosen_because = given.empty() ? ChoiceReason::named_project : ChoiceReason::named;
  const auto user = entry.user.empty() ? current_user() : find_user(entry.user);
  if (!user)
    return fail("the environment {} is to run as '{}', and there is no such user", target.path, entry.user);
  if (user->uid != current_user().uid) target.user = user;
  std::vector<Target> targets;
  for (const Target& found :
       given.empty() ? project_targets(host_for(host, target), entry.project, "") : std::vector<Target>()) {
    Target& added = targets.emplace_back(target);
    added.kind = found.kind;
    added.path = found.path;
    added.project = found.project;
  }
  return targets.empty() ? std::vector{target} : targets;
}

Result<std::vector<Target>> configured_targets(const Settings& settings, const Host& host) {
  std::vector<Target> targets;
  for (const ConfiguredEnvironment& entry : settings.environment) {
    const auto own = targets_of(entry, host);
    ORTVET_TRY(own);
    targets.insert(targets.end(), own->begin(), own->end());
  }
  return targets;
}

Result<std::vector<Target>> named_project(const std::string& given, const Host& host) {
  const std::string path = absolute_path(given, host.cwd);
  const auto info = host.files->stat(path);
  if (!info) return host.files->is_absent(path) ? fail("{} does not exist", given) : info.error();
  // People also name the manifest or the lock.
  const std::string directory = host.files->real_path(info->folder ? path : parent_of(path));
  std::vector<Target> targets = project_targets(host, directory, info->folder ? "" : base_name(path));
  if (targets.empty()) {
    const auto outer = project_around(host, directory);
    return fail(
        "{} has no pyproject.toml, pixi.toml, Pipfile, environment.yml, requirements.txt or .venv, and no "
        "package.json, pom.xml or build.gradle{}",
        directory, outer ? "; it is inside the project " + outer->directory : "");
  }
  for (Target& target : targets)
    target.cwd = is_within(host.files->real_path(host.cwd), directory) ? host.cwd : directory;
  return targets;
}

bool is_activated(const std::string& python, const Host& host) {
  const std::string prefix = activated_prefix(host.variables);
  return !prefix.empty() &&
         (is_within(python, host.files->real_path(prefix)) || is_shim(*host.files, python));
}

/// The environments of a command that names none, the main one first.
std::vector<Target> default_targets(std::optional<ProjectLocation> project, std::vector<Target> others,
                                    Fallback fallback, const Host& host) {
  if (project && !project->python && fallback == Fallback::existing_python) project.reset();
  std::optional<Target> shell;
  if (const auto path = default_python(host)) {
    shell = {.path = *path, .chosen = true};
    shell->chosen_because = is_activated(*path, host) ? ChoiceReason::activated
                            : (project || !others.empty()) && has_runtime_installed(host, *path)
                                ? ChoiceReason::shell_with_runtime
                                : ChoiceReason::shell;
  }
  const bool prefers_python = (shell && shell->chosen_because != ChoiceReason::shell) ||
                              (project && !others.empty() && mentions_runtime(host, *project));
  if (!others.empty() && !prefers_python) {
    for (Target& target : others) {
      target.chosen = true;
      target.chosen_because = ChoiceReason::surrounding_project;
    }
    return others;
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
    const auto targets = named_project(given, host);
    if (!targets) return fail("--project: {}", targets.error().message);
    std::ranges::for_each(*targets, choose);
  }
  for (const auto& [kind, flag, values] :
       {std::tuple(EnvironmentKind::python, "--python", &where.pythons),
        std::tuple(EnvironmentKind::library, "--library", &where.libraries),
        std::tuple(EnvironmentKind::program, "--program", &where.programs)}) {
    for (const std::string& given : *values) {
      auto target = resolve_named(kind, host, given);
      if (!target) return fail("{}: {}", flag, target.error().message);
      target->chosen = true;
      target->chosen_because = ChoiceReason::named;
      choose(*target);
    }
  }
  if (everything) std::ranges::for_each(*configured, choose);
  if (fallback == Fallback::configured_and_discovered || (where.names_any() && !where.all)) return scope;

  const auto project = project_around(host, host.cwd);
  if (project && project->python) scope.surrounding_project = project->directory;
  const std::vector<Target> others =
      fallback == Fallback::shell_or_project ? other_projects_around(host, host.cwd) : std::vector<Target>();
  if (where.all) {
    std::ranges::for_each(others, choose);
    if (project && project->python) choose({.path = *project->python, .project = project->directory});
    return scope;
  }
  std::ranges::for_each(default_targets(project, others, fallback, host), choose);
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
