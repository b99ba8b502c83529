// The state of each execution provider, and the first problem that blocks each provider.
#include "checks/checks.h"
#include "checks/image/image_checks.h"
#include "checks/providers/cuda_libraries.h"
#include "checks/providers/devices.h"
#include "checks/providers/proof_verdict.h"
#include "checks/runtime/native.h"

namespace ortvet {
namespace {

bool may_have_intel_device(const Facts& facts) {
  return facts.cpu.name.empty() || contains(facts.cpu.name, "Intel") ||
         has_device_of(facts, {.name = "intel"});
}

Issue not_in_build(const CheckContext& context, const Runtime& runtime, const std::string& name) {
  Issue issue{.finding = {.id = "ep.not-in-build"_id,
                          .subjects = {context.runtime_subject(), Subject::provider(name)},
                          .provider = name,
                          .title = fmt::format("{} has no {} provider", context.runtime_name(),
                                               short_provider_name(name)),
                          .evidence = {"this build has " + prose_list(runtime.providers)}},
              .last_resort = "This provider needs a source build: https://onnxruntime.ai/docs/build/eps.html",
              .required = true};
  const Provider* provider = context.knowledge.provider(name);
  if (provider == nullptr) return issue;
  if (!provider->build_flag.empty()) issue.last_resort.clear();
  if (!provider->otherwise.empty() &&
      (provider->otherwise_on.empty() || is_in(context.facts.cpu.architecture, provider->otherwise_on)))
    issue.last_resort = provider->otherwise;
  if (!provider->build_flag.empty())
    context.ecosystem().offer_source_build(*provider, build_flags_for(context, ""), issue);
  const std::string besides =
      provider->needs.empty() ? "" : fmt::format("The provider also needs {}.", provider->needs);
  if (!provider->distributions.empty())
    issue.remedies = with_cuda_libraries(context, {needs_of_provider(*provider), besides});
  if (!provider->vendor_wheel.empty())
    issue.remedies.insert(issue.remedies.begin(), {.text = provider->vendor_wheel});
  for (const Plugin& plugin : provider->plugins) {
    issue.finding.related.push_back(Subject::package(plugin.distribution));
    if (plugin.intel_only && !may_have_intel_device(context.facts)) continue;
    issue.remedies.push_back(
        {{.packages = {plugin.distribution, kRuntime + plugin.runtime}},
         fmt::format("Your program must register this plugin, from {}.get_library_path(). {}", plugin.module,
                     besides)});
  }
  if (context.environment.application)
    issue.remedies = context.ecosystem().change_runtime(context, {.provider = name});
  add_device_caveat({context, *provider}, issue);
  return issue;
}

bool lacks_provider(const Runtime& runtime, const std::string& name) {
  return !is_in(name, runtime.providers) && find_by(runtime.proofs, &Proof::provider, name) == nullptr;
}

Judged judge_provider(const CheckContext& context, const std::string& name) {
  const Environment& environment = context.environment;
  if (!context.is_known_kind())
    return {{name, ProviderState::unverified, "ortvet does not know this kind of environment"}};
  if (context.facts.image) return judge_provider_files(context, name);
  if (environment.failure) return {{name, ProviderState::unverified, "this environment was not run"}};
  if (!environment.holds_runtime()) return {{name, ProviderState::absent, "ONNX Runtime is not installed"}};
  if (!environment.runtime) return {{name, ProviderState::unverified, "the runtime was not tried"}};
  const Runtime* runtime = context.imported();
  const auto failure_text = runtime_failure(context);
  const Proof* proof = runtime != nullptr ? find_by(runtime->proofs, &Proof::provider, name) : nullptr;
  if (runtime != nullptr && lacks_provider(*runtime, name)) {
    const Provider* provider = context.knowledge.provider(name);
    const bool explained = overwritten_by_other_runtime(context, name) ||
                           (failure_text && plugin_installed(context, name)) ||
                           (provider != nullptr && !provider->exists_on(context.facts.system.os));
    return {.verdict = {name, ProviderState::absent, "it is not in this build"}, .is_explained = explained};
  }
  // A failure of the runtime itself has its own finding.
  if (failure_text &&
      (failure_text->failure.inconclusive() || is_minimal_build(context) ||
       native_cause(context, *failure_text, environment.runtime->linkage).value_or(Issue{}).unknown))
    return {{name, ProviderState::unverified, failure_text->evidence().front()}};
  if (failure_text || runtime == nullptr) {
    return {{name, ProviderState::broken,
             failure_text ? failure_text->evidence().front() : "onnxruntime cannot be imported",
             proof != nullptr ? proof->failed_stage : "libraries"}};
  }
  if (proof != nullptr) return judge_proofs(context, *runtime, *proof);
  const Provider* provider = context.knowledge.provider(name);
  const bool is_remote = provider != nullptr && provider->remote;
  return {{.name = name,
           .reason = is_remote ? "it calls a remote service" : "no model was run on it",
           .is_unused_remote = is_remote && !is_in(name, context.goal.providers)}};
}

}  // namespace

// CUDA comes before TensorRT, which needs everything that CUDA needs.
Strings providers_in_question(const CheckContext& context) {
  Strings names;
  if (context.environment.holds_runtime()) names.emplace_back(kCpuProvider);
  if (const Runtime* runtime = context.imported()) {
    for (const std::string& name : Strings(runtime->providers.rbegin(), runtime->providers.rend()))
      add_once(names, name);
    for (const Proof& proof : runtime->proofs) add_once(names, proof.provider);
  }
  if (const auto& runtime = context.environment.runtime) {
    for (const ProviderFiles& files : runtime->provider_files) add_once(names, files.provider);
  }
  for (const std::string& name : context.goal.providers) add_once(names, name);
  return names;
}

std::vector<ProviderVerdict> provider_verdicts(const CheckContext& context) {
  std::vector<ProviderVerdict> verdicts;
  for (const std::string& name : providers_in_question(context))
    verdicts.push_back(judge_provider(context, name).verdict);
  return verdicts;
}

void check_providers(const CheckContext& context, Issues& found) {
  const Runtime* runtime = context.imported();
  if (runtime == nullptr) return;
  for (const std::string& name : providers_in_question(context)) {
    Judged judged = judge_provider(context, name);
    const ProviderVerdict& verdict = judged.verdict;
    const bool required = is_in(name, context.goal.providers);
    // This issue's remedies are slow to build, so judge_provider leaves them out of a mere verdict.
    if (verdict.state == ProviderState::absent && !judged.is_explained && lacks_provider(*runtime, name))
      judged.issues.push_back(not_in_build(context, *runtime, name));
    if (judged.issues.empty() && !judged.is_explained && required &&
        verdict.state == ProviderState::unverified && !runtime_failure(context)) {
      judged.issues = {
          inconclusive(fmt::format("The {} provider is listed, but not proven", short_provider_name(name)),
                       {.message = verdict.reason.value_or("")})};
    }
    for (Issue& issue : judged.issues) {
      issue.finding.provider = name;
      issue.required = required && (issue.unknown || issue.finding.severity == Severity::error);
      // Two providers that lack the same device are one finding.
      const auto same = std::ranges::find_if(
          found, [&](const Issue& earlier) { return earlier.finding.has_same_cause(issue.finding); });
      if (same == found.end()) {
        found.push_back(std::move(issue));
      } else if (issue.required && !same->required) {
        *same = std::move(issue);
      }
    }
  }
}

void check_session_options(const CheckContext& context, Issues& found) {
  const Runtime* runtime = context.imported();
  if (runtime == nullptr || runtime_failure(context)) return;
  const Proof* cpu = find_by(runtime->proofs, &Proof::provider, kCpuProvider);
  if (auto issue = cpu != nullptr ? thread_affinity(context, cpu->output) : std::nullopt) {
    issue->finding.severity = Severity::warning;
    found.push_back(*issue);
  }
  if (!runtime->demands_providers) return;
  found.push_back(
      {{.id = "ep.not-specified"_id,
        .subjects = {context.runtime_subject()},
        .severity = Severity::info,
        .title = context.runtime_name() + " refuses a session that names no providers",
        .evidence = {"InferenceSession(model) raises ValueError"}},
       {{.text = "Pass providers=[...] to InferenceSession, with the preferred provider first."}}});
}

}  // namespace ortvet
