#include "probes/runtime/proofs.h"

#include <fmt/ranges.h>

#include "formats/binary/cuda_code.h"
#include "probes/runtime/attempts.h"
#include "probes/runtime/cuda.h"

namespace ortvet {
namespace {

void judge(const ChildResults& results, const Strings& steps, const ProofSetup& setup, Proof& proof) {
  static const std::map<std::string, std::string> kStages{{"import", "session"},
                                                          {"limits", "session"},
                                                          {"preload", "libraries"},
                                                          {"plugin", "libraries"},
                                                          {"register", "libraries"}};
  const auto fail_at = [&](const std::string& stage, const std::optional<Failure>& failure) {
    proof.failed_stage = stage;
    proof.failure = failure;
  };
  if (results.passed("session")) proof.output = results.steps.at("session").output;
  const auto failed =
      std::ranges::find_if(steps, [&](const std::string& step) { return !results.passed(step); });
  Strings other_providers = results.proof.ran_on;
  std::erase(other_providers, proof.provider);
  const bool placed = other_providers.size() < results.proof.ran_on.size() &&
                      (setup.provider.partial || other_providers.empty());
  if (failed != steps.end()) {
    fail_at(kStages.contains(*failed) ? kStages.at(*failed) : *failed, results.failure(*failed));
  } else if (proof.provider != kCpuProvider && !placed) {
    fail_at("placement",
            Failure{.kind = "wrong",
                    .message = "nodes ran on " +
                               (other_providers.empty() ? "no provider" : other_providers.front())});
  } else if (const ProofModel model = proof_model(setup.model); !model.matches(results.proof.output)) {
    fail_at("output", Failure{.kind = "wrong",
                              .message = fmt::format("it computed {} where {} is right",
                                                     fmt::join(results.proof.output, " "),
                                                     fmt::join(model.expected, " "))});
  }
}

Strings missing_names(const Linkage& linkage) {
  Strings names;
  for (const MissingLibrary& missing : linkage.missing) names.push_back(missing.name);
  return names;
}

/// Importing a plugin can write links into its directory. Skip the import if the plugin cannot load at all.
std::optional<Proof> lacks_driver(const LinkageScope& scope, const Attempt& attempt) {
  if (attempt.plugin.empty() || attempt.library.empty()) return std::nullopt;
  Linkage linkage = probe_linkage(scope, attempt.library);
  std::erase_if(linkage.missing, [&](const MissingLibrary& missing) {
    return missing.on_demand || !scope.knowledge.accelerators.is_driver(missing.name);
  });
  if (linkage.missing.empty()) return std::nullopt;
  return Proof{.provider = attempt.provider.name,
               .failed_stage = "device",
               .failure = Failure{.kind = "error",
                                  .message = "the plugin cannot be loaded without " +
                                             prose_list(missing_names(linkage))},
               .plugin = attempt.plugin,
               .linkage = linkage,
               .requested_device = attempt.requested_device};
}

/// The package for Node.js lists providers whose library only its install script downloads. Starting Node.js
/// would say no more than that the file is missing.
std::optional<Proof> lacks_download(const RuntimeChild& child, const LinkageScope& scope,
                                    const Attempt& attempt) {
  if (!child.is_node() || attempt.provider.vendor != "nvidia" ||
      !scope.host.files->is_absent(attempt.library))
    return std::nullopt;
  return Proof{.provider = attempt.provider.name,
               .failed_stage = "libraries",
               .failure = Failure{.kind = "error", .message = attempt.library + " does not exist"},
               .linkage = Linkage{.path = attempt.library, .problem = "it does not exist"},
               .requested_device = attempt.requested_device};
}

Proof run_attempt(const RuntimeChild& child, LinkageScope scope, const Attempt& attempt, bool preloads) {
  Strings steps = preparing_steps(child, attempt, preloads);
  steps.insert(steps.end(), {"session", "placement", "output"});
  const ChildResults results = child.run(steps, attempt);

  Proof proof{.provider = results.proof.provider.empty() ? attempt.provider.name : results.proof.provider,
              .device = results.proof.device ? results.proof.device : attempt.chosen_device,
              .requested_device = attempt.requested_device,
              .after_import = child.first_import()};
  if (!attempt.plugin.empty()) proof.plugin = attempt.plugin;
  judge(results, steps, attempt, proof);
  std::string library = results.proof.library.empty() ? attempt.library : results.proof.library;
  // Debian keeps the providers among the system's libraries, and not beside the Python module.
  if (!library.empty() && !scope.host.files->is_file(library))
    library = Loader::of_this_system(scope.host, scope.process)->find(base_name(library)).value_or(library);
  // Some builds link a provider in. A provider that should have its own file says so when it fails, though
  // the error may name the library that all providers share.
  const bool named =
      proof.failure && contains(proof.failure->message + proof.failure->output, "onnxruntime_providers_");
  if (library.empty() || (!scope.host.files->is_file(library) && !named)) return proof;

  if (!results.proof.loaded.empty()) scope.process.loaded = results.proof.loaded;
  proof.linkage = probe_linkage(scope, library);
  if (attempt.provider.vendor == "nvidia") {
    const CudaCode code = read_cuda_code(scope.host.files->read_at(library));
    proof.cuda_architectures = code.architectures;
    if (!code.ptx.empty()) proof.ptx = code.ptx;
  }
  return proof;
}

/// The attempt after `import torch`, if that import brings every library that the `plain` attempt lacked.
std::optional<Proof> with_torch(const RuntimeChild& child, const LinkageScope& scope, const Attempt& attempt,
                                bool preloads, const Proof& plain) {
  if (child.first_import() || !plain.linkage || !torch_may_supply(scope, *plain.linkage)) return std::nullopt;
  Proof proof = run_attempt(child.importing_first("torch"), scope, attempt, preloads);
  const auto is_driver = [&](const MissingLibrary& missing) {
    return scope.knowledge.accelerators.is_driver(missing.name);
  };
  if (!proof.failure) {
    proof.linkage = plain.linkage;
  } else if (proof.failure->inconclusive() || !proof.linkage ||
             !std::ranges::all_of(proof.linkage->missing, is_driver)) {
    return std::nullopt;
  }
  return proof;
}

/// What onnxruntime.preload_dlls() leaves missing. It looks in NVIDIA's wheels, and on Windows in torch.
std::optional<Strings> missing_after_preload(const RuntimeChild& child, LinkageScope scope,
                                             const Linkage& linkage) {
  const bool may_find = std::ranges::any_of(linkage.nearby, [](const FoundLibrary& found) {
    return !found.on_path && (passes_through(found.path, "nvidia") || passes_through(found.path, "torch"));
  });
  if (!may_find) return std::nullopt;
  const ChildResults preloaded = child.run({"import", "preload"});
  scope.process.loaded = preloaded.proof.loaded;
  if (!preloaded.passed("preload")) return std::nullopt;
  return missing_names(probe_linkage(scope, linkage.path));
}

/// The provider loaded, and then failed in cuDNN or for lack of it.
bool failed_in_cudnn(const Attempt& attempt, const Proof& proof) {
  return !attempt.provider.cudnn_operators.empty() && proof.failure && proof.linkage &&
         contains(lower(proof.failure->message), "cudnn") &&
         std::ranges::all_of(proof.linkage->missing, &MissingLibrary::on_demand);
}

Proof prove(const RuntimeChild& child, const LinkageScope& scope, Attempt attempt, const Target& target) {
  const auto standing = std::ranges::find_if(target.reusable_proofs, [&](const Proof& proof) {
    return proof.provider == attempt.provider.name && proof.requested_device == attempt.requested_device;
  });
  if (standing != target.reusable_proofs.end()) return *standing;
  if (auto proof = lacks_driver(scope, attempt)) return *std::move(proof);
  if (auto proof = lacks_download(child, scope, attempt)) return *std::move(proof);
  const bool preloads = target.preload_dlls;
  Proof proof = run_attempt(child, scope, attempt, preloads);
  if (proof.failure && proof.linkage && child.is_python() && attempt.plugin.empty()) {
    const auto left = preloads ? std::nullopt : missing_after_preload(child, scope, *proof.linkage);
    proof = with_torch(child, scope, attempt, preloads, proof).value_or(proof);
    proof.missing_after_preload = left;
  }
  if (failed_in_cudnn(attempt, proof)) {
    attempt.model = ProofKind::without_conv;
    const RuntimeChild same = proof.after_import ? child.importing_first(*proof.after_import) : child;
    proof.runs_without_cudnn = !run_attempt(same, scope, attempt, preloads).failed_stage;
  }
  return proof;
}

}  // namespace

Proof cpu_proof(const RuntimeChild& child, const ChildResults& results) {
  Proof proof{.provider = kCpuProvider, .after_import = child.first_import()};
  judge(results, {"limits", "session", "output"}, {}, proof);
  return proof;
}

Proof built_in_proof(const Provider& provider, const ChildResults& results) {
  Proof proof{.provider = provider.name};
  judge(results, {"import", "session", "placement", "output"}, {provider}, proof);
  return proof;
}

std::optional<bool> has_telemetry(const FileSystem& files, const std::string& binary) {
  // A build with telemetry contains the name of the variable that turns telemetry off.
  const auto found = files.file_contains(binary, "ORT_DISABLE_TELEMETRY");
  return found ? std::optional(*found) : std::nullopt;
}

void prove_providers(const RuntimeChild& child, const LinkageScope& scope, const Target& target,
                     Runtime& runtime) {
  std::vector<Attempt> attempts = default_attempts(scope, runtime, child.is_python());
  std::erase_if(attempts, [&](const Attempt& one) {
    return !target.only_providers.empty() && !is_in(one.provider.name, target.only_providers);
  });
  if (std::ranges::any_of(attempts, [](const Attempt& one) { return one.provider.vendor == "nvidia"; }))
    runtime.cuda_devices = list_cuda_devices(scope, child.context());
  // One at a time, because providers may share a device and its memory.
  for (const Attempt& attempt : attempts) {
    const Proof& proof = runtime.proofs.emplace_back(prove(child, scope, attempt, target));
    for (const Attempt& other : device_attempts(scope, runtime, target, attempt, proof))
      runtime.device_proofs.push_back(prove(child, scope, other, target));
  }
}

}  // namespace ortvet
