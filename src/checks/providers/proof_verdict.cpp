#include "checks/providers/proof_verdict.h"

#include "checks/providers/cuda_fit.h"
#include "checks/providers/devices.h"
#include "checks/runtime/native.h"

namespace ortvet {
namespace {

std::optional<Issue> plugin_incompatible(const FailedProvider& failed) {
  if (!failed.proof.plugin) return std::nullopt;
  const Plugin* plugin = find_by(failed.provider.plugins, &Plugin::module, *failed.proof.plugin);
  const bool too_old = plugin != nullptr && !satisfies(failed.context.imported()->version, plugin->runtime);
  const FailureTag tag = failed.failure_text.has(FailureTag::plugin_incompatible)
                             ? FailureTag::plugin_incompatible
                             : FailureTag::other_runtime;
  if (!too_old && !failed.failure_text.has(tag)) return std::nullopt;
  Issue issue{{.id = "ep.plugin-incompatible"_id,
               .subjects = {failed.failure_text.subject, Subject::provider(failed.provider.name)},
               .title = fmt::format("The plugin {} is not compatible with {}", *failed.proof.plugin,
                                    failed.failure_text.component),
               .evidence = failed.failure_text.evidence(tag)}};
  if (plugin != nullptr) issue.finding.related = {Subject::package(plugin->distribution)};
  if (too_old) {
    issue.finding.evidence.push_back("the plugin needs onnxruntime" + plugin->runtime);
    issue.remedies.push_back({{.packages = {kRuntime + plugin->runtime}}});
  }
  issue.last_resort = "Use the newest releases of the plugin and of ONNX Runtime.";
  return issue;
}

Issue fails_to_work(const FailedProvider& failed) {
  const std::string stage = failed.proof.failed_stage.value_or("");
  const char* how = failed.failure_text.failure.kind == "crash" ? "crashes"
                    : stage == "placement" ? "starts, but leaves ortvet's small model to the CPU"
                    : stage != "output"    ? "fails to start"
                    : failed.failure_text.failure.kind == "wrong" ? "computes a wrong result"
                                                                  : "starts, but fails to run a model";
  return {{.id = "ep.init-failed"_id,
           .subjects = {Subject::provider(failed.provider.name)},
           .title = fmt::format("{} {}", failed.name(), how),
           .evidence = failed.failure_text.evidence(FailureTag::logged_error)},
          {{.text = "ortvet does not know the cause. Report it to whoever made the build, with "
                    "the output of `ortvet snapshot`."}}};
}

std::optional<Issue> own_library_unusable(const FailedProvider& failed) {
  const auto is_runtimes_own = [](const MissingLibrary& one) {
    return contains(one.name, "onnxruntime_providers_shared");
  };
  const auto shared = std::ranges::find_if(failed.linkage.missing, is_runtimes_own);
  if (!failed.linkage.problem && shared == failed.linkage.missing.end()) return std::nullopt;
  const Ecosystem& ecosystem = failed.context.ecosystem();
  Issue issue{{.id = "ep.library-missing"_id,
               .subjects = {Subject::provider(failed.provider.name)},
               .title = failed.name() + " is listed, but its own library is missing or damaged",
               .evidence = {failed.linkage.problem
                                ? failed.linkage.path + ": " + *failed.linkage.problem
                                : fmt::format("{} is not beside {}", shared->name, failed.linkage.path)}},
              ecosystem.restore_provider_library(failed.context, failed.provider)};
  if (const std::string why = ecosystem.why_provider_file_is_missing(); !why.empty())
    issue.finding.evidence.push_back(why);
  return issue;
}

/// The user did not choose the provider: it came bundled with something else.
bool is_optional(const FailedProvider& failed) {
  if (failed.context.ecosystem().ships_providers_separately() && failed.linkage.problem) return true;
  return is_in(failed.context.facts.cpu.architecture, failed.provider.optional_on) ||
         (is_in("any", failed.provider.optional_on) && !failed.proof.plugin);
}

/// Tries the causes in the order of the stages. An incompatible plugin, driver or GPU comes before missing
/// libraries, because no library can fix it.
std::pair<std::string, Issue> cause_of_failure(const FailedProvider& failed) {
  if (auto found = own_library_unusable(failed)) return {"libraries", *found};
  if (auto found = native_cause(failed.context, failed.failure_text, failed.linkage))
    return {"libraries", *found};
  if (auto found = plugin_incompatible(failed)) return {"libraries", *found};
  if (auto found = no_device_with_number(failed)) return {"device", *found};
  if (auto found = device_incompatible(failed)) return {"device", *found};
  if (auto found = missing_libraries(failed)) return {"libraries", *found};
  if (auto found = no_device(failed)) return {"device", *found};
  return {failed.proof.failed_stage.value_or("session"),
          out_of_memory(failed).value_or(fails_to_work(failed))};
}

/// Some failures say more about our small model, or how we call the provider, than about the provider.
bool proves_nothing(const FailedProvider& failed) {
  return failed.failure_text.failure.inconclusive() ||
         (failed.provider.partial && failed.proof.failed_stage == "placement") ||
         (!failed.context.ecosystem().has_packages() &&
          failed.failure_text.has(FailureTag::provider_not_addable));
}

FailedProvider provider_of(const CheckContext& context, const Runtime& runtime, const Proof& proof) {
  const Provider* known = context.knowledge.provider(proof.provider);
  FailedProvider failed{context,
                        known != nullptr ? *known : Provider{.partial = true},
                        proof,
                        {context.runtime_name(), context.runtime_subject()},
                        proof.linkage.value_or(Linkage{})};
  failed.provider.name = proof.provider;
  failed.failure_text.at_run = true;
  if (proof.failed_stage) {
    failed.failure_text =
        failure_text_of(context.knowledge, context.runtime_name(), context.runtime_subject(), "onnxruntime",
                        runtime.import, proof.failure.value_or(Failure{}));
  }
  return failed;
}

Issue needs_torch(const FailedProvider& passed) {
  const CheckContext& context = passed.context;
  const bool for_import = passed.provider.name == kCpuProvider;
  Issue issue{{.id = "ep.needs-torch-import"_id,
               .subjects = {context.runtime_subject(), Subject::package("torch")},
               .severity = Severity::info,
               .title = for_import ? context.runtime_name() + " can be imported only after torch"
                                   : passed.name() + " works only in a program that imports torch first",
               .evidence = {"importing torch loads CUDA libraries that are not on the library search path",
                            for_import ? "without torch, the import fails"
                                       : "without torch, a session runs on the CPU or fails"}},
              {{.text = "Put `import torch` before `import onnxruntime` in your program."}}};
  if (passed.proof.failed_stage || passed.linkage.missing.empty()) return issue;
  // Nothing is broken, so no package is changed.
  for (const Remedy& remedy : remedies_without_torch(passed)) {
    if (remedy.needs.empty()) issue.remedies.push_back(remedy);
  }
  return issue;
}

Judged judge_passed(const FailedProvider& passed) {
  Judged judged{{.name = passed.proof.provider,
                 .state = ProviderState::verified,
                 .after_import = passed.proof.after_import}};
  if (auto issue = gpu_not_covered(passed)) judged.issues.push_back(*std::move(issue));
  if (passed.proof.after_import) judged.issues.push_back(needs_torch(passed));
  return judged;
}

bool model_needs_cudnn(const Model& model, const Provider& provider) {
  return std::ranges::any_of(
      model.operators, [&](const OperatorUse& use) { return is_in(use.name, provider.cudnn_operators); });
}

Judged judge_failed(const FailedProvider& failed) {
  const Proof& proof = failed.proof;
  if (proves_nothing(failed))
    return {{proof.provider, ProviderState::unverified, failed.failure_text.evidence().front()}};
  auto [stage, issue] = cause_of_failure(failed);
  // This machine's own device says nothing about the target GPU.
  if (failed.is_for_target_gpu() && stage != "libraries" && !device_incompatible(failed))
    return {{proof.provider, ProviderState::unverified, "the target GPU is not here"},
            proof.after_import ? Issues{needs_torch(failed)} : Issues{},
            true};
  if (proof.after_import)
    issue.finding.evidence.push_back(
        fmt::format("ortvet imported {} first, to load the CUDA libraries", *proof.after_import));
  if (issue.unknown)
    return {{proof.provider, ProviderState::unverified, issue.finding.title},
            failed.required() ? Issues{issue} : Issues{}};

  if (proof.runs_without_cudnn == true) {
    const std::vector<Model>& models = failed.context.goal.models;
    const auto runs_without = [&](const Model& model) {
      return !model.operators.empty() && !model_needs_cudnn(model, failed.provider);
    };
    if (!models.empty() && std::ranges::all_of(models, runs_without)) {
      issue.finding.severity = Severity::info;
      issue.finding.evidence.push_back(
          fmt::format("{} no operator that needs cuDNN, and a small model without one ran",
                      models.size() == 1 ? models.front().name + " has" : "the models have"));
      Judged judged = judge_passed(failed);
      judged.issues.push_back(issue);
      return judged;
    }
    issue.finding.evidence.emplace_back(
        "a model with no operator that needs cuDNN, such as Conv, does run; --model tells whether yours has "
        "one");
  }
  Judged judged{{proof.provider, ProviderState::broken, issue.finding.title, stage}};
  for (const MissingLibrary& missing : failed.linkage.missing)
    judged.verdict.missing_libraries.push_back(missing.name);
  issue.finding.severity = failed.required() ? Severity::error : Severity::warning;
  if (failed.required() || !is_optional(failed)) judged.issues = {issue};
  return judged;
}

/// The provider loads, and the snapshot has no proof on the required device.
Judged judge_untried(const FailedProvider& untried) {
  const std::string& name = untried.provider.name;
  auto missing = no_device_with_number(untried);
  if (!missing) missing = device_not_found(untried);
  if (!missing) missing = device_incompatible(untried);
  if (missing) return {{name, ProviderState::broken, missing->finding.title, "device"}, {*missing}};
  const bool is_number = parse_int(untried.device()).has_value();
  const std::string device = (is_number ? "device " : "the ") + untried.device();
  Issue issue = inconclusive(fmt::format("{} was not proven on {}", untried.name(), device),
                             {.message = "no model was run on that device"});
  if (is_number || !untried.provider.choose.empty()) {
    issue.remedies = {{.text = fmt::format(
                           "Run `ortvet check` on that machine with the same --require. A daemon or an agent "
                           "tries the devices that its profiles require{}.",
                           untried.provider.vendor == "nvidia" ? ", and every GPU with --all-gpus" : "")}};
  }
  return {{name, ProviderState::unverified, "no model was run on " + device}, {issue}};
}

}  // namespace

const Proof* proof_on(const CheckContext& context, const Provider& provider, const std::string& device) {
  const Runtime* runtime = context.imported();
  const Proof* first =
      runtime != nullptr ? find_by(runtime->proofs, &Proof::provider, provider.name) : nullptr;
  if (first == nullptr || provider.is_default_device(device, first->device)) return first;
  const auto found = std::ranges::find_if(runtime->device_proofs, [&](const Proof& proof) {
    return proof.provider == provider.name && proof.requested_device == device;
  });
  return found != runtime->device_proofs.end() ? &*found : nullptr;
}

std::optional<ProofDevice> device_of(const CheckContext& context, const Proof& proof) {
  const Provider* provider = context.knowledge.provider(proof.provider);
  ProofDevice device{proof.device.value_or(provider != nullptr ? provider->device : "")};
  if (device.kind.empty()) return std::nullopt;
  if (provider == nullptr) return device;
  // WebGPU also runs on Mesa's lavapipe, and only its plugin says so.
  if (provider->vendor.empty() && provider->device == "GPU" &&
      (device.kind == "CPU" || !may_have_device(context.facts, device.kind)))
    return ProofDevice{.kind = "CPU", .name = "a software renderer"};
  if (provider->index_option.empty()) return device;
  const auto index = static_cast<std::size_t>(parse_int(proof.requested_device.value_or("")).value_or(0));
  device.index = static_cast<int>(index);
  const std::vector<NvidiaGpu> gpus = cuda_devices_of(context);
  const bool is_order_known = gpus.size() == 1 || !context.imported()->cuda_devices.empty();
  if (provider->vendor == "nvidia" && is_order_known && index < gpus.size()) device.name = gpus[index].name;
  return device;
}

Judged judge_proofs(const CheckContext& context, const Runtime& runtime, const Proof& proof) {
  const FailedProvider first = provider_of(context, runtime, proof);
  Judged all;
  std::vector<const Proof*> passed;
  for (const std::string& device : context.goal.devices_of(proof.provider)) {
    const Proof* own = proof_on(context, first.provider, device);
    if (own == nullptr && (!proof.failed_stage || (proof.provider_loaded() && parse_int(device))))
      return judge_untried(provider_of(context, runtime,
                                       {.provider = proof.provider,
                                        .plugin = proof.plugin,
                                        .linkage = proof.linkage,
                                        .requested_device = device}));
    const FailedProvider tried =
        own == nullptr || own == &proof ? first : provider_of(context, runtime, *own);
    Judged judged = tried.proof.failed_stage ? judge_failed(tried) : judge_passed(tried);
    if (judged.verdict.state != ProviderState::verified) return judged;
    all.verdict = judged.verdict;
    std::ranges::move(judged.issues, std::back_inserter(all.issues));
    passed.push_back(own != nullptr ? own : &proof);
  }
  if (!proof.failed_stage) passed.push_back(&proof);
  for (const Proof& other : runtime.device_proofs) {
    if (other.provider == proof.provider && !other.failed_stage) passed.push_back(&other);
  }
  for (auto one = passed.begin(); one != passed.end(); ++one) {
    const auto device =
        std::find(passed.begin(), one, *one) == one ? device_of(context, **one) : std::nullopt;
    if (device) all.verdict.devices.push_back(*device);
  }
  if (!all.verdict.devices.empty()) all.verdict.device = all.verdict.devices.front().kind;
  return all;
}

}  // namespace ortvet
