#include <array>

#include "checks/checks.h"
#include "checks/packages/package_set.h"
#include "checks/packages/pinned_set.h"

namespace ortvet {
namespace {

bool on_machine(const CheckContext& context) { return context.is_machine(); }
bool on_environment(const CheckContext& context) { return !context.is_machine() && context.is_known_kind(); }
bool on_unknown_kind(const CheckContext& context) { return !context.is_known_kind(); }
bool on_install(const CheckContext& context) { return on_environment(context) && context.goal.install; }
bool on_predicted_install(const CheckContext& context) { return on_install(context) && context.wheel_tag(); }
bool on_lock(const CheckContext& context) { return on_install(context) && lock_of(context.goal) != nullptr; }
bool on_requirements(const CheckContext& context) { return on_install(context) && !on_lock(context); }
bool on_predicted_requirements(const CheckContext& context) {
  return on_requirements(context) && context.wheel_tag();
}
bool on_build(const CheckContext& context) { return on_environment(context) && context.goal.build; }

/// The checks on packages that the goal would replace are skipped.
bool on_kept_runtime(const CheckContext& context) {
  return on_environment(context) && !context.goal.build &&
         (!context.goal.install || (context.wheel_tag() && !PackageSet(context).replaces_runtime()));
}

bool on_kept_onnx(const CheckContext& context) {
  return on_kept_runtime(context) && context.prediction().planned("onnx") == nullptr;
}

bool on_read_runtime(const CheckContext& context) {
  return on_kept_runtime(context) && context.is_files_only() && context.environment.holds_runtime();
}
bool on_files_only(const CheckContext& context) { return on_read_runtime(context) && !context.facts.image; }
bool on_image(const CheckContext& context) {
  return context.facts.image && (context.is_machine() || context.is_known_kind());
}
bool on_whole_image(const CheckContext& context) { return context.facts.image && context.is_machine(); }
bool on_runtime_in_image(const CheckContext& context) {
  return on_read_runtime(context) && context.facts.image;
}

bool on_packages_not_run(const CheckContext& context) {
  return on_predicted_install(context) ||
         (on_kept_runtime(context) && context.environment.failure && context.runtime_package() != nullptr);
}

bool on_runtime_not_run(const CheckContext& context) {
  const auto& runtime = context.environment.runtime;
  return on_packages_not_run(context) || (on_kept_runtime(context) && runtime && runtime->import.failure &&
                                          context.runtime_package() != nullptr);
}

/// A source build may be for another machine.
bool on_required_provider(const CheckContext& context) {
  return on_environment(context) && !context.goal.build && affects_status(context.role());
}

bool on_required_device(const CheckContext& context) {
  return on_environment(context) && !context.goal.devices.empty() && affects_status(context.role());
}

bool on_project(const CheckContext& context) {
  return on_environment(context) && context.environment.project && context.ecosystem().has_packages();
}

/// One that could not even be read has only that finding.
bool on_application(const CheckContext& context) {
  const auto& failure = context.environment.failure;
  return on_environment(context) && context.environment.application &&
         (!failure || context.is_files_only() || failure->kind == "untrusted");
}

/// An install or a build is the user's next change, and not a sync.
bool on_next_sync(const CheckContext& context) {
  return on_project(context) && !context.goal.is_install_or_build() && !context.goal.run &&
         affects_status(context.role());
}

bool on_machine_alone(const CheckContext& context) { return context.is_machine() && !context.goal.run; }
bool on_program(const CheckContext& context) { return context.is_machine() && context.goal.run; }
/// Each session is judged with its environment, or with the machine if its environment was not checked.
bool on_sessions(const CheckContext& context) {
  return context.goal.run && (context.is_machine() || context.is_known_kind());
}

struct CheckRow {
  bool (*applies)(const CheckContext& context);
  Check* run;
};

constexpr auto kChecks = std::to_array<CheckRow>({
    {on_machine, check_machine_probes},
    {on_whole_image, check_image_host},
    {on_image, check_image_start},
    {on_machine, check_cpu_features},
    {on_machine, check_model_file},
    {on_machine_alone, check_some_runtime},
    {on_unknown_kind, check_unknown_kind},
    {on_environment, check_environment_ran},
    {on_project, check_project_has_environment},
    {on_required_provider, check_required_hardware},
    {on_environment, check_emulation},
    {on_application, check_application_files},
    {on_application, check_program_links},
    {on_application, check_unpack_directory},
    {on_application, check_application_copies},
    {on_application, check_launcher},
    {on_kept_runtime, check_installed},
    {on_kept_runtime, check_import},
    {on_image, check_image_search_path},
    {on_files_only, check_runtime_files},
    {on_runtime_in_image, check_image_runtime},
    {on_kept_runtime, check_conflicts},
    {on_kept_runtime, check_system_copy},
    {on_kept_runtime, check_providers},
    {on_kept_runtime, check_model},
    {on_kept_runtime, check_session_options},
    {on_kept_runtime, check_thread_limit},
    {on_kept_runtime, check_training},
    {on_kept_runtime, check_dlpack},
    {on_kept_onnx, check_onnx},
    {on_kept_runtime, check_telemetry},
    {on_application, check_application_not_run},
    {on_application, check_next_install},
    {on_predicted_install, check_manifests},
    {on_lock, check_lock_installs},
    {on_predicted_requirements, check_wheels},
    {on_predicted_requirements, check_planned_runtimes},
    {on_predicted_install, check_uninstalled_runtime},
    {on_packages_not_run, check_bounds},
    {on_packages_not_run, check_cpu_baseline},
    {on_packages_not_run, check_onnx_versions},
    {on_packages_not_run, check_cuda_build},
    {on_runtime_not_run, check_runtime_meets_goal},
    {on_runtime_in_image, check_image_providers},
    {on_predicted_install, check_path_lengths},
    {on_required_device, check_required_devices},
    {on_requirements, check_install_is_known},
    {on_build, check_build},
    {on_next_sync, check_lock},
    {on_program, check_program_ending},
    {on_sessions, check_fallbacks},
    {on_sessions, check_failed_sessions},
    {on_sessions, check_failed_runs},
    {on_sessions, check_unused_providers},
    {on_sessions, check_recreated_sessions},
    {on_sessions, check_session_threads},
    {on_program, check_loaded_runtimes},
    {on_program, check_all_was_seen},
});

}  // namespace

Issues run_checks(const CheckContext& context) {
  Issues found;
  for (const CheckRow& check : kChecks) {
    if (check.applies(context)) check.run(context, found);
    if (!found.empty() && found.back().ends_checks) break;
  }
  return found;
}

}  // namespace ortvet
