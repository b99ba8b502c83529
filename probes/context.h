// The user, working directory and variables that an environment is run with.
#pragma once

#include "knowledge/knowledge.h"
#include "ortvet/environment.h"
#include "probes/host.h"

namespace ortvet {

/// Our service file sets this variable. It means that ortvet has fewer permissions than a normal program.
inline constexpr const char* kSandboxVariable = "ORTVET_SANDBOXED";

/// An environment to probe.
struct Target {
  EnvironmentKind::Known kind = EnvironmentKind::python;
  std::string path;
  /// The user named this environment, or it is the default.
  bool chosen = false;
  std::optional<User> user;
  /// Empty for the default: ortvet's working directory if the target was chosen, otherwise a safe directory.
  std::string cwd;
  Variables env;
  bool preload_dlls = false;
  /// Record the list of kernels. Only judging a model needs the list.
  bool with_kernels = true;
  /// Import the runtime and onnx. Judging a build does not need the imports.
  bool with_runtime = true;
  /// Running a model does not need onnx.
  bool with_onnx = true;
  /// The devices to prove besides each provider's default device. `all_gpus` adds every GPU that CUDA lists.
  std::vector<ProviderDevice> devices;
  bool all_gpus = false;
  /// The only providers to prove besides the CPU's. Empty means all of them.
  Strings only_providers;
  /// Proofs that passed and are still valid, so their devices need not be occupied again.
  std::vector<Proof> reusable_proofs;
  std::optional<ChoiceReason> chosen_because;
  /// The directory of the project that this environment was chosen for. Each scan then finds `path` again,
  /// because a sync may have made the environment or moved it.
  std::string project;
  /// Variables of ortvet's own that the environment does not get.
  Strings unset;

  /// Otherwise the user has consented to running the environment.
  bool was_found_unasked() const { return !chosen || chosen_because == ChoiceReason::surrounding_project; }
};

/// Variables that change what gets imported or loaded, and that hold no secret.
const Strings& recorded_variables();

/// The id depends only on the path, so it is the same on every scan and every machine.
std::string environment_id(const std::string& path);

/// Our own variables, or only the harmless ones when the child belongs to another user.
Variables variables_for(const std::optional<User>& user, const Variables& ours);

/// A command with the target's context, and no arguments yet.
Command command_for(const Host& host, const Target& target);

/// The part of a command's context that a snapshot may hold.
Context recorded_context(const Command& command, const Target& target);

/// Creates an environment with only the target's own fields filled in.
Environment environment_for(const Target& target);

/// Records the target's context, and the devices that its user may not open.
void take_context(const Host& host, const Target& target, const Knowledge& knowledge,
                  Environment& environment);

Environment environment_in_context(const Host& host, const Target& target, const Knowledge& knowledge);

Failure failure_of_files_only();

/// The failure of an environment that is only read: "start" if its file cannot be reached, or else "not-run".
Failure failure_without_running(const FileSystem& files, const Target& target);

}  // namespace ortvet
