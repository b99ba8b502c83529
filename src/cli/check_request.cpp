#include "cli/check_request.h"

#include <future>

#include "app/anonymous.h"
#include "app/build.h"
#include "app/goal_devices.h"
#include "app/inputs.h"
#include "app/project_python.h"
#include "app/resolve.h"
#include "cli/progress.h"
#include "diagnose/diagnose.h"
#include "diagnose/image.h"
#include "diagnose/several_platforms.h"
#include "diagnose/target_platform.h"
#include "formats/project/project_file.h"
#include "platform/files.h"

namespace ortvet {
namespace {

constexpr std::size_t kMaxPlatforms = 32;

/// With a target platform, `--resolve`, an extra or a group, `--project` stands for the project's own file.
Result<> add_project_file(const Invocation& invocation, GoalOptions& words) {
  const Arguments& arguments = invocation.arguments;
  const Strings& projects = arguments.where.projects;
  const bool asks_about_files = arguments.where.names_target_platform() || arguments.resolve ||
                                !words.extras.empty() || !words.groups.empty();
  if (projects.empty() || !asks_about_files || !words.requirements.empty()) return {};
  if (!words.install.empty() && !arguments.where.names_target_platform()) return {};
  if (projects.size() > 1) return fail("the files of one project can be judged at a time");
  const auto path = dependency_file_in(invocation.host, projects.front());
  ORTVET_TRY(path);
  words.requirements = {*path};
  return {};
}

}  // namespace

Result<CheckRequest> CheckRequest::read(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  auto words = arguments.profile.empty()
                   ? arguments.goal
                   : with_profile(arguments.goal, arguments.profile, invocation.settings.profile);
  ORTVET_TRY(words);
  if (arguments.no_run && !words->build.empty())
    return fail("--build needs the versions that the compilers print, so it does not go with --no-run");
  if (arguments.no_run && arguments.resolve)
    return fail("--resolve runs an installer, so it does not go with --no-run");
  ORTVET_TRY(add_project_file(invocation, *words));
  // Only a stored snapshot can have trials, because a check runs no model.
  words->try_ = words->try_ && (!arguments.where.snapshot.empty() || arguments.compared.size() == 2);
  Strings inputs = arguments.compared;
  inputs.insert(inputs.end(), words->requirements.begin(), words->requirements.end());
  std::ranges::copy(words->model_paths(), std::back_inserter(inputs));
  inputs.insert(inputs.end(), {arguments.where.snapshot, arguments.where.image});
  if (std::ranges::count(inputs, "-") > 1)
    return fail("only one of the model, the image, the snapshots and the requirements can be standard input");
  if (!arguments.where.image.empty() &&
      (!words->install.empty() || !words->requirements.empty() || !words->build.empty() ||
       arguments.resolve || !arguments.where.python_version.empty()))
    return fail(
        "an image is judged as it is, so --image does not go with --install, -r, --resolve, --build or "
        "--python-version");
  const auto is_in_image = [](const std::string& path) { return path.starts_with(kInImage); };
  Strings image_models;
  words->models = words->model_paths();
  words->model.clear();
  std::ranges::copy_if(words->models, std::back_inserter(image_models), is_in_image);
  std::erase_if(words->models, is_in_image);
  // A large lock takes as long to parse as the tables that it is judged with, so both are parsed at once.
  std::future<void> tables;
  if (std::ranges::any_of(words->requirements, is_lock_name)) {
    tables = std::async([&knowledge = *invocation.knowledge] {
      static_cast<void>(knowledge.wheels());
      static_cast<void>(knowledge.apps());
    });
  }
  auto parts = read_goal_parts(*words, *invocation.knowledge, &invocation.host, TypedFiles::read);
  ORTVET_TRY(parts);
  CheckRequest request(invocation);
  request.goal_ = *std::move(parts);
  request.words_ = *std::move(words);
  ORTVET_TRY(request.read_image(image_models));
  // As in the daemon, a profile's environment is selected from all environments. Flags that name an
  // environment override the profile.
  if (arguments.where.names_any() || arguments.where.names_target_platform())
    request.words_.environment.reset();
  if (request.goal_.is_install_or_build() &&
      (!arguments.where.libraries.empty() || !arguments.where.programs.empty()))
    return fail(
        "--install, -r and --build need a Python, so they cannot be used with --library or --program");
  return request;
}

Result<> CheckRequest::read_image(const Strings& models) {
  const TargetOptions& where = invocation_->arguments.where;
  if (where.image.empty())
    return models.empty() ? Result<>() : fail("the model {} needs --image", models.front());
  const ProgressLine progress("Reading the image");
  auto image = NamedImage::open(where.image, where.platform, !models.empty(), invocation_->host.variables);
  ORTVET_TRY(image);
  auto inside = image->models(models, *invocation_->knowledge);
  ORTVET_TRY(inside);
  std::ranges::move(*inside, std::back_inserter(goal_.models));
  image_ = *std::move(image);
  return {};
}

Result<Snapshot> CheckRequest::take_image_snapshot() const {
  TargetOptions where = invocation_->arguments.where;
  where.all = where.all || words_.environment;
  auto snapshot = image_.value().snapshot(where, *invocation_->knowledge);
  if (!snapshot || where.snapshot.empty()) return snapshot;
  const auto host = load_snapshot(where.snapshot);
  ORTVET_TRY(host);
  if (host->facts.image)
    return fail("with --image, --snapshot must be that of a host, and {} is that of an image",
                where.snapshot);
  snapshot->facts = image_on_host(std::move(snapshot->facts), host->facts);
  return snapshot;
}

Result<CheckRequest> CheckRequest::read_for_trials(const Invocation& invocation) {
  for (const std::string& path : invocation.arguments.goal.models) {
    if (path == "-" || (file_info(path) && !is_file(path) && !is_folder(path)))
      return fail("the runtime must open the model itself, so '{}' cannot be a pipe", path);
  }
  auto request = read(invocation);
  ORTVET_TRY(request);
  Goal& goal = request->goal_;
  if (goal.models.empty()) return fail("name a model, or a directory of models; see 'ortvet try --help'");
  // A profile may also ask about an install or a build, which has nothing to do with what runs now.
  goal = {.models = std::move(goal.models), .needs_trials = true};
  for (std::size_t i = 0; i < goal.models.size(); ++i) goal.models[i].id = std::to_string(i);
  return request;
}

Result<Scan> CheckRequest::scan(bool with_kernels) const {
  ProgressLine progress("Probing");
  Host host = goal_.build ? host_of_build(*goal_.build, invocation_->host) : invocation_->host;
  TargetOptions where = invocation_->arguments.where;
  where.all = where.all || words_.environment;
  if (where.names_target_platform()) where.projects.clear();
  const bool needs_python = goal_.is_install_or_build() || where.names_target_platform();
  const Fallback fallback = log_path_      ? Fallback::shell_and_project
                            : needs_python ? Fallback::existing_python
                                           : Fallback::shell_or_project;
  auto scope = scope_for(where, fallback, invocation_->settings, host);
  ORTVET_TRY(scope);
  if (log_path_ && !where.names_any())
    ORTVET_TRY(add_owner_of(*log_path_, invocation_->settings, host, *scope));
  scope->with_kernels = with_kernels;
  if (goal_.needs_trials) {
    // `try` skips the probes that cannot change its answer.
    scope->with_onnx = false;
    scope->only_providers = only_required_providers(words_, *invocation_->knowledge);
  }
  scope->devices = devices_to_try(words_, *invocation_->knowledge);
  scope->with_runtime = !goal_.build && !where.names_target_platform();
  if (goal_.build) {
    add_to_scope(*goal_.build, *invocation_->knowledge, *scope);
    // The build's relative paths start in that directory.
    if (const std::string folder = absolute_path(goal_.build->command.folder, host.cwd); is_folder(folder))
      host.cwd = folder;
  }
  Scanner scanner(host, *scope, invocation_->knowledge);
  return scanner.scan(Scanner::Depth::everything, {}, [&](std::size_t done, std::size_t total) {
    if (total > 1) progress.update(fmt::format("Probing: {} of {} environments done", done, total));
  });
}

Result<std::vector<Snapshot>> CheckRequest::take_snapshots(bool with_kernels) const {
  const TargetOptions& where = invocation_->arguments.where;
  std::vector<Snapshot> snapshots;
  if (image_ || !where.snapshot.empty()) {
    auto snapshot = image_ ? take_image_snapshot() : load_snapshot(where.snapshot);
    ORTVET_TRY(snapshot);
    snapshots.push_back(*std::move(snapshot));
    return snapshots;
  }
  if (!where.names_target_platform()) {
    auto machine = scan(with_kernels);
    ORTVET_TRY(machine);
    snapshots.push_back(std::move(machine->snapshot));
    return snapshots;
  }
  Strings platforms = split(where.platform, ",");
  std::ranges::transform(platforms, platforms.begin(), platform_tag_of);
  remove_repeats(platforms);
  if (platforms.size() > kMaxPlatforms) return fail("there are more than {} platforms", kMaxPlatforms);
  // As in pip, a missing value is taken from this Python.
  Interpreter own;
  if (platforms.empty() || where.python_version.empty()) {
    const auto machine = scan(false);
    ORTVET_TRY(machine);
    if (const Environment* chosen = find_by(machine->snapshot.facts.environments, &Environment::chosen, true))
      own = chosen->python.value_or(Interpreter{});
  }
  if (platforms.empty()) platforms.push_back(WheelTag::parse(own.wheel_tag).value_or(WheelTag{}).platform);
  for (const std::string& platform : platforms) {
    std::string python = where.python_version;
    if (python.empty() && goal_.install && !words_.requirements.empty())
      python =
          python_for_project(*goal_.install, words_.requirements.back(), platform, own.version).value_or("");
    if (python.empty()) python = own.version;
    if (python.empty() || platform.empty())
      return fail(
          "give both --platform and --python-version, as there is no Python here to take the other from");
    auto snapshot = target_platform_snapshot(platform, python, timestamp_now());
    ORTVET_TRY(snapshot);
    snapshots.push_back(*std::move(snapshot));
  }
  return snapshots;
}

Result<Snapshot> CheckRequest::take_snapshot(bool with_kernels) const {
  auto snapshots = take_snapshots(with_kernels);
  ORTVET_TRY(snapshots);
  return std::move(snapshots->front());
}

Result<Report> CheckRequest::report_on(const Snapshot& snapshot) const {
  const Arguments& arguments = invocation_->arguments;
  const Knowledge& knowledge = *invocation_->knowledge;
  auto goal = goal_for(words_, goal_, knowledge, snapshot.facts);
  ORTVET_TRY(goal);
  goal->expects_runtime |= (!arguments.where.all || snapshot.facts.image) &&
                           find_by(snapshot.facts.environments, &Environment::chosen, true) == nullptr;
  if (arguments.resolve) {
    const bool is_this_machine = arguments.where.snapshot.empty() && !arguments.where.names_target_platform();
    ORTVET_TRY(resolve_install(*goal, snapshot.facts, invocation_->host, is_this_machine));
  }
  return arguments.anonymous ? diagnose_anonymously(snapshot, *goal, knowledge)
                             : diagnose(snapshot, *goal, knowledge);
}

Result<CheckResult> CheckRequest::answer() const {
  auto snapshots = take_snapshots(!goal_.models.empty());
  ORTVET_TRY(snapshots);
  std::vector<Report> reports;
  for (const Snapshot& snapshot : *snapshots) {
    auto report = report_on(snapshot);
    ORTVET_TRY(report);
    reports.push_back(*std::move(report));
  }
  return CheckResult{std::move(snapshots->front()), reports.size() == 1
                                                        ? std::move(reports.front())
                                                        : merge_platform_reports(std::move(reports))};
}

int exit_status(Status status) {
  return status == Status::error ? kExitNotMet : status == Status::unknown ? kExitUnknown : 0;
}

}  // namespace ortvet
