// Every check. All checks have the same signature, and table.cpp says when each runs.
#pragma once

#include "checks/check_context.h"

namespace ortvet {

using Check = void(const CheckContext& context, Issues& found);

// About the machine.
Check check_machine_probes;
Check check_cpu_features;
Check check_model_file;
Check check_some_runtime;

// About what one environment has.
Check check_unknown_kind;
Check check_environment_ran;
Check check_emulation;
Check check_required_hardware;
Check check_installed;
Check check_import;
Check check_runtime_files;
Check check_conflicts;
Check check_system_copy;
Check check_providers;
Check check_required_devices;
Check check_model;
Check check_session_options;
Check check_thread_limit;
Check check_training;
Check check_dlpack;
Check check_onnx;
Check check_telemetry;

// About an application: a Node.js or Java project, a jar, or a program.
Check check_application_files;
Check check_program_links;
Check check_unpack_directory;
Check check_application_copies;
Check check_launcher;
Check check_application_not_run;
Check check_next_install;

// About a container image.
Check check_image_host;
Check check_image_start;
Check check_image_search_path;
Check check_image_runtime;
Check check_image_providers;

// About the goal's install.
Check check_wheels;
Check check_planned_runtimes;
Check check_uninstalled_runtime;
Check check_path_lengths;
Check check_install_is_known;
Check check_manifests;
Check check_lock_installs;

// About a set of packages that has not been run, by the tables alone.
Check check_bounds;
Check check_cpu_baseline;
Check check_onnx_versions;
Check check_cuda_build;
Check check_runtime_meets_goal;

// About an environment's project.
Check check_project_has_environment;
Check check_lock;

// About the goal's source build.
Check check_build;

// About a watched program. check_fallbacks also drops the earlier issues that did not affect the program.
Check check_fallbacks;
Check check_failed_sessions;
Check check_failed_runs;
Check check_unused_providers;
Check check_recreated_sessions;
Check check_session_threads;
Check check_loaded_runtimes;
Check check_all_was_seen;
Check check_program_ending;

/// Runs the checks that apply. A cause comes before its consequences.
Issues run_checks(const CheckContext& context);

/// The providers that are in the build, or that the goal requires.
Strings providers_in_question(const CheckContext& context);

/// The state of each provider that is in the build, or that the goal requires.
std::vector<ProviderVerdict> provider_verdicts(const CheckContext& context);

/// The goal for one environment, with a provider added for each kind of device that the goal requires.
Goal with_providers_for_devices(const EnvironmentView& view);

/// The same for a watched program. It also adds each provider that the program asked for and did not get.
Goal with_providers_of_program(const EnvironmentView& view);

}  // namespace ortvet
