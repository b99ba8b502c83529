#include "probes/context.h"

#include "core/hash.h"
#include "probes/machine/devices.h"

namespace ortvet {

const Strings& recorded_variables() {
  static const Strings kAllowed{"ALLOW_RELEASED_ONNX_OPSET_ONLY",
                                "ASCEND_RT_VISIBLE_DEVICES",
                                "CUDA_HOME",
                                "CUDA_VISIBLE_DEVICES",
                                "DYLD_LIBRARY_PATH",
                                "HIP_VISIBLE_DEVICES",
                                "LD_LIBRARY_PATH",
                                "LD_PRELOAD",
                                "NVIDIA_VISIBLE_DEVICES",
                                "OMP_NUM_THREADS",
                                "OPENBLAS_CORETYPE",
                                "ORT_DISABLE_TELEMETRY",
                                "ORT_DYLIB_PATH",
                                "ORT_INTRA_OP_NUM_THREADS",
                                "PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION",
                                "PYTHONHOME",
                                "PYTHONNOUSERSITE",
                                "PYTHONPATH",
                                "PYTHONSAFEPATH",
                                "PYTHONUSERBASE",
                                "ROCR_VISIBLE_DEVICES"};
  return kAllowed;
}

std::string environment_id(const std::string& path) { return sha256_hex(path).substr(0, 8); }

Variables variables_for(const std::optional<User>& user, const Variables& ours) {
  if (!user) return ours;
  Variables theirs{{"HOME", user->home}, {"USER", user->name}, {"LOGNAME", user->name}};
  for (const auto& [name, value] : ours) {
    if (is_in(name, recorded_variables()) || is_in(name, {"PATH", "LANG", "LC_ALL", kSandboxVariable}))
      theirs.emplace(name, value);
  }
  return theirs;
}

Command command_for(const Host& host, const Target& target) {
  Command command = host.command({});
  command.user = target.user;
  command.cwd = !target.cwd.empty()                           ? target.cwd
                : !target.was_found_unasked() && !target.user ? host.cwd
                                                              : safe_cwd();
  command.variables = variables_for(target.user, host.variables);
  for (const std::string& name : target.unset) command.variables.erase(name);
  for (const auto& [name, value] : target.env) command.variables[kWindows ? upper(name) : name] = value;
  return command;
}

Context recorded_context(const Command& command, const Target& target) {
  Context context{.user = command.user.value_or(current_user()).name,
                  .cwd = command.cwd,
                  .preload_dlls = target.preload_dlls,
                  .groups_dropped = command.user && target.was_found_unasked()};
  for (const auto& [name, value] : command.variables) {
    if (is_in(name, recorded_variables())) context.env.emplace(name, without_credentials(value));
  }
  return context;
}

Environment environment_for(const Target& target) {
  return {.id = environment_id(target.path),
          .kind = target.kind,
          .path = target.path,
          .chosen = target.chosen,
          .chosen_because = target.chosen_because};
}

void take_context(const Host& host, const Target& target, const Knowledge& knowledge,
                  Environment& environment) {
  environment.context = recorded_context(command_for(host, target), target);
  environment.denied_devices = denied_devices(host, knowledge.accelerators, target.user);
}

Environment environment_in_context(const Host& host, const Target& target, const Knowledge& knowledge) {
  Environment environment = environment_for(target);
  take_context(host, target, knowledge, environment);
  return environment;
}

Failure failure_of_files_only() {
  return {.kind = "not-run", .message = "ortvet was asked to read files only"};
}

Failure failure_without_running(const FileSystem& files, const Target& target) {
  if (const auto info = files.stat(target.path); !info)
    return {.kind = "start", .message = info.error().message};
  return failure_of_files_only();
}

}  // namespace ortvet
