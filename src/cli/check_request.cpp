#include "cli/check_request.h"

#include "app/anonymous.h"
#include "app/build.h"
#include "app/goal_devices.h"
#include "app/inputs.h"
#include "cli/progress.h"
#include "diagnose/diagnose.h"
#include "diagnose/target_platform.h"
#include "platform/files.h"

namespace ortvet {

Result<CheckRequest> CheckRequest::read(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  auto words = arguments.profile.empty()
                   ? arguments.goal
                   : with_profile(arguments.goal, arguments.profile, invocation.settings.profile);
  ORTVET_TRY(words);
  if (arguments.no_run && !words->build.empty())
    return fail("--build needs the versions that the compilers print, so it does not go with --no-run");
  Strings inputs = arguments.compared;
  inputs.insert(inputs.end(), words->requirements.begin(), words->requirements.end());
  inputs.insert(inputs.end(), {words->model, arguments.where.snapshot});
  if (std::ranges::count(inputs, "-") > 1)
    return fail("only one of the model, the snapshots and the requirements can be standard input");
  auto parts = read_goal_parts(*words, *invocation.knowledge, &invocation.host, TypedFiles::read);
  ORTVET_TRY(parts);
  CheckRequest request(invocation);
  request.goal_ = *std::move(parts);
  request.words_ = *std::move(words);
  // As in the daemon, a profile's environment is selected from all environments. Flags that name an
  // environment override the profile.
  if (arguments.where.names_any() || arguments.where.names_target_platform())
    request.words_.environment.reset();
  if (request.goal_.is_install_or_build() && !arguments.where.libraries.empty())
    return fail("--install, -r and --build need a Python, so they cannot be used with --library");
  return request;
}

Result<Snapshot> CheckRequest::scan(bool with_kernels) const {
  ProgressLine progress;
  Host host = goal_.build ? host_of_build(*goal_.build, invocation_->host) : invocation_->host;
  TargetOptions where = invocation_->arguments.where;
  where.all = where.all || words_.environment;
  const bool needs_python = goal_.is_install_or_build() || where.names_target_platform();
  const Fallback fallback = is_for_log_    ? Fallback::shell_and_project
                            : needs_python ? Fallback::existing_python
                                           : Fallback::shell_or_project;
  auto scope = scope_for(where, fallback, invocation_->settings, host);
  ORTVET_TRY(scope);
  scope->with_kernels = with_kernels;
  scope->devices = devices_to_try(words_, *invocation_->knowledge);
  scope->with_runtime = !goal_.build && !where.names_target_platform();
  if (goal_.build) {
    add_to_scope(*goal_.build, *invocation_->knowledge, *scope);
    // The build's relative paths start in that directory.
    if (const std::string folder = absolute_path(goal_.build->command.folder, host.cwd); is_folder(folder))
      host.cwd = folder;
  }
  Scanner scanner(host, *scope, invocation_->knowledge);
  return scanner
      .scan(Scanner::Depth::everything, {},
            [&](std::size_t done, std::size_t total) { progress.update(done, total); })
      .snapshot;
}

Result<Snapshot> CheckRequest::take_snapshot(bool with_kernels) const {
  const TargetOptions& where = invocation_->arguments.where;
  if (!where.snapshot.empty()) return load_snapshot(where.snapshot);
  if (!where.names_target_platform()) return scan(with_kernels);
  if (!where.platform.empty() && !where.python_version.empty())
    return target_platform_snapshot(where.platform, where.python_version, timestamp_now());
  // As in pip, a missing value is taken from this Python.
  const auto own = scan(false);
  ORTVET_TRY(own);
  const Environment* chosen = find_by(own->facts.environments, &Environment::chosen, true);
  if (chosen == nullptr || !chosen->python)
    return fail(
        "give both --platform and --python-version, as there is no Python here to take the other from");
  return target_platform_snapshot(
      where.platform.empty() ? WheelTag::parse(chosen->python->wheel_tag).value_or(WheelTag{}).platform
                             : where.platform,
      where.python_version.empty() ? chosen->python->version : where.python_version, timestamp_now());
}

Result<CheckResult> CheckRequest::answer() const {
  const Arguments& arguments = invocation_->arguments;
  const Knowledge& knowledge = *invocation_->knowledge;
  auto snapshot = take_snapshot(goal_.model.has_value());
  ORTVET_TRY(snapshot);
  auto goal = goal_for(words_, goal_, knowledge, snapshot->facts);
  ORTVET_TRY(goal);
  goal->expects_runtime |=
      !arguments.where.all && find_by(snapshot->facts.environments, &Environment::chosen, true) == nullptr;
  Report report = arguments.anonymous ? diagnose_anonymously(*snapshot, *goal, knowledge)
                                      : diagnose(*snapshot, *goal, knowledge);
  return CheckResult{*std::move(snapshot), std::move(report)};
}

int exit_status(Status status) {
  return status == Status::error ? kExitNotMet : status == Status::unknown ? kExitUnknown : 0;
}

}  // namespace ortvet
