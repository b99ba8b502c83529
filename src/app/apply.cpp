#include "app/apply.h"

#include <span>

#include "app/project_files.h"
#include "fixes/commands.h"
#include "fixes/undo.h"
#include "platform/files.h"
#include "platform/scratch.h"
#include "probes/context.h"
#include "probes/ecosystems/python/packages.h"

namespace ortvet {
namespace {

Result<> run_installer(Command command, Strings arguments) {
  if (arguments.empty()) return fail("this step must be done by hand");
  if (command.stop.stop_requested()) return fail("ortvet was told to stop");
  command.arguments = std::move(arguments);
  const auto outcome = run_attached(command);
  ORTVET_TRY(outcome);
  if (!outcome->succeeded()) return fail("the installer {}", outcome->describe());
  return {};
}

Result<> run_in_project(Command command, const RunInProject& run) {
  const auto program = is_absolute(run.program)
                           ? run.program
                           : real_file_system()->find_on_path(run.program, command.variables);
  if (!program) return fail("{} was not found; add its directory to PATH", run.program);
  command.cwd = run.directory;
  for (const auto& [name, value] : run.variables) command.variables[name] = value;
  Strings arguments{*program};
  std::ranges::copy(run.arguments, std::back_inserter(arguments));
  return run_installer(std::move(command), std::move(arguments));
}

Result<> run_operation(const Command& command, const Operation& operation) {
  if (const auto* run = std::get_if<RunInProject>(&operation)) return run_in_project(command, *run);
  const auto* removal = std::get_if<RemoveDirectory>(&operation);
  if (removal == nullptr) return run_installer(command, arguments_of(installer_command(operation)));
  if (command.user) return fail("the project belongs to '{}'; run the fix as that user", command.user->name);
  return remove_tree(removal->path);
}

/// Each command has its own directory, and the edits of files are made before the commands.
Operations commands_among(Operations operations) {
  std::erase_if(operations, [](const Operation& operation) {
    return std::holds_alternative<ChangeDirectory>(operation) ||
           std::holds_alternative<EditToml>(operation) ||
           std::holds_alternative<EditRequirement>(operation) ||
           std::holds_alternative<EditJavaDependency>(operation);
  });
  return operations;
}

/// The dry runs come first, because an installer cannot undo an uninstall that came before it.
Result<> run_installers(const Command& command, std::span<const Operation> operations,
                        const Announce& announce) {
  for (const Operation& operation : operations) {
    const CommandLine call = dry_run_command(operation);
    if (call.empty()) continue;
    announce(operation, true);
    if (const auto ran = run_installer(command, arguments_of(call)); !ran)
      return fail("nothing was removed, because the dry run of the replacement failed: {}",
                  ran.error().message);
  }
  for (const Operation& operation : operations) {
    announce(operation, false);
    ORTVET_TRY(run_operation(command, operation));
  }
  return {};
}

bool changes_only_project(const Operation& operation) {
  const auto* run = std::get_if<RunManager>(&operation);
  return std::holds_alternative<MakeStubWheel>(operation) ||
         (run != nullptr &&
          (run->action == RunManager::Action::add || run->action == RunManager::Action::lock));
}

/// The manager locks the edited files before anything is installed. So requirements that have no solution
/// leave the environment as it is.
Result<> change_project(const Command& command, const ProjectFiles& files, const Operations& all,
                        const Announce& announce) {
  ORTVET_TRY(files.edit(all));
  const Operations operations = commands_among(all);
  const auto installs = std::ranges::find_if_not(operations, changes_only_project);
  ORTVET_TRY(run_installers(command, {operations.begin(), installs}, announce));
  return run_installers(command, {installs, operations.end()}, announce);
}

Result<> apply_to_project(Command command, const Step& step, const Environment& environment,
                          const Project& project, const Announce& announce) {
  if (command.user)
    return fail("the project belongs to '{}'; run --edit-project as that user", command.user->name);
  const auto is_for_manager = [](const Operation& operation) {
    return std::holds_alternative<RunManager>(operation);
  };
  if (!project.program && std::ranges::any_of(step.operations, is_for_manager))
    return fail("{} was not found; add its directory to PATH", project.manager.text);
  command.cwd = project.directory;
  // A manager prefers the shell's activated environment, which may be another one.
  for (const char* name : {"VIRTUAL_ENV", "CONDA_PREFIX"}) command.variables.erase(name);
  if (environment.python && project.has_environment && project.manager != ProjectManager::pixi) {
    for (const char* name : {"VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT"})
      command.variables[name] = environment.python->prefix;
  }
  const auto files = ProjectFiles::read(project, step.operations);
  ORTVET_TRY(files);
  const auto changed = change_project(command, *files, step.operations, announce);
  if (changed) return {};
  const auto restored = files->restore();
  return fail("{}. {}", changed.error().message,
              restored ? "The project's files are as they were"
                       : "A file could not be restored: " + restored.error().message);
}

}  // namespace

Result<> apply_step(const Step& step, const Environment& environment, const Host& host,
                    const Announce& announce) {
  // Changing an environment runs its code. So ortvet changes a discovered environment as that environment's
  // owner.
  std::optional<User> user;
  if (environment.was_found_unasked() && environment.context.user != current_user().name) {
    user = find_user(environment.context.user);
    if (!user) return fail("the environment belongs to '{}', who has no account", environment.context.user);
  }
  // The working directory may hold a file that shadows part of the installer.
  const auto folder = ScratchFolder::make(host.variables, user);
  ORTVET_TRY(folder);
  const Command command{.cwd = folder->path(),
                        .variables = variables_for(user, host.variables),
                        .user = user,
                        .stop = host.stop};
  if (step.edits_project && environment.project)
    return apply_to_project(command, step, environment, *environment.project, announce);
  return run_installers(command, commands_among(step.operations), announce);
}

Strings undo_commands(const Snapshot& before, const Knowledge& knowledge) {
  Snapshot now = before;
  for (Environment& environment : now.facts.environments) {
    if (!environment.python) continue;
    Strings folders = environment.python->search_path;
    // `pip install --user` may have made it. It comes before site-packages.
    if (const auto& user_site = environment.python->user_site; user_site && !is_in(*user_site, folders))
      folders.insert(folders.begin(), *user_site);
    environment.packages = read_packages(*real_file_system(), folders, knowledge);
  }
  Strings commands;
  for (const Environment& environment : before.facts.environments)
    std::ranges::copy(undo_commands_for(now, environment, knowledge), std::back_inserter(commands));
  return commands;
}

}  // namespace ortvet
