#include "probes/ecosystems/python/runtime.h"

#include "formats/python/metadata.h"
#include "probes/loader/pe_loader.h"

namespace ortvet {
namespace {

std::optional<Import> import_facts(const ChildResults& located, const std::string& module,
                                   const ChildResults& results, const std::string& step) {
  const auto found = located.located.find(module);
  if (found == located.located.end() || !found->second.origin) return std::nullopt;
  Import import = found->second;
  import.failure = results.failure(step);
  if (results.passed(step)) import.output = results.steps.at(step).output;
  return import;
}

}  // namespace

Strings bindings_in(const FileSystem& files, const std::string& package) {
  return files.matching_paths(
      package, kWindows ? "capi/onnxruntime_pybind11_state*.pyd" : "capi/onnxruntime_pybind11_state*.so");
}

ChildResults run_main_steps(const RuntimeChild& child, const Target& target) {
  // The "limits" step comes before the model runs, because an incompatible NumPy crashes during the run.
  Strings steps{"interpreter", "locate", "import", "limits", "session", "output"};
  if (target.with_kernels) steps.emplace_back("kernels");
  if (target.with_onnx) steps.emplace_back("onnx");
  return child.run(steps);
}

std::optional<Runtime> runtime_facts(const RuntimeChild& child, const ChildResults& results,
                                     const LinkageScope& scope, const Target& target) {
  const auto import = import_facts(results, "onnxruntime", results, "import");
  if (!import) return std::nullopt;
  Runtime runtime = results.runtime;
  runtime.import = *import;
  if (import->failure) {
    const Strings bindings = bindings_in(*scope.host.files, parent_of(import->origin.value_or("/")));
    if (!bindings.empty())
      runtime.vc_runtime =
          vc_runtime_of(*scope.host.files, runtime.linkage.emplace(probe_linkage(scope, bindings.front())));
    return runtime;
  }
  if (kWindows) runtime.vc_runtime = vc_runtime_of(*scope.host.files, probe_linkage(scope, runtime.binary));
  runtime.proofs.push_back(cpu_proof(child, results));
  if (runtime.proofs.front().failed_stage) return runtime;

  prove_providers(child, scope, target, runtime);
  if (runtime.training) {
    const ChildResults training = child.run({"training"});
    runtime.training = training.training;
    runtime.training->failure = training.failure("training");
  }
  return runtime;
}

std::optional<Runtime> runtime_after_torch(const RuntimeChild& child, const Runtime& plain,
                                           LinkageScope scope, const Target& target) {
  if (!plain.import.failure || !plain.linkage || !torch_may_supply(scope, *plain.linkage))
    return std::nullopt;
  const RuntimeChild after_torch = child.importing_first("torch");
  const ChildResults results = run_main_steps(after_torch, target);
  if (!results.passed("import")) return std::nullopt;
  scope.process.loaded = results.proof.loaded;
  scope.runtime_version = results.runtime.version;
  return runtime_facts(after_torch, results, scope, target);
}

std::optional<Onnx> onnx_facts(const FileSystem& files, const RuntimeChild& child,
                               const ChildResults& results) {
  const auto located = import_facts(results, "onnx", results, "onnx");
  if (!located || !located->origin) return std::nullopt;
  // A directory of models is often named onnx.
  if (located->is_namespace) return Onnx{.import = {.origin = located->origin, .is_namespace = true}};

  // A step that hung or printed too much would most likely do so again, and double the wait.
  for (const auto& [name, step] : results.steps) {
    if (name != "onnx" && step.failure && step.failure->inconclusive()) return Onnx{.import = *located};
  }
  const ChildResults own = results.steps.contains("onnx") ? results : child.run({"onnx"});
  Onnx onnx = own.onnx;
  onnx.import = import_facts(results, "onnx", own, "onnx").value_or(Import{});
  onnx.protobuf_gencode = protobuf_gencode_version(
      files.read(parent_of(*located->origin) + "/onnx_ml_pb2.py", 4096).value_or(""));
  return onnx;
}

}  // namespace ortvet
