// `--require gpu` and `npu`: any provider that works on such a device. The provider is chosen for each
// environment, and is then checked as if the user had named it. So there is a finding here only if no
// provider can be chosen.
#include "checks/checks.h"
#include "checks/packages/package_set.h"
#include "checks/providers/devices.h"
#include "checks/providers/proof_verdict.h"

namespace ortvet {
namespace {

/// The proofs describe the runtime that is installed, so they do not count if the goal replaces it.
std::vector<const Proof*> proofs_that_count(const CheckContext& context) {
  const Runtime* runtime = context.imported();
  std::vector<const Proof*> proofs;
  if (runtime == nullptr || PackageSet(context).replaces_runtime()) return proofs;
  for (const auto* list : {&runtime->proofs, &runtime->device_proofs}) {
    for (const Proof& proof : *list) proofs.push_back(&proof);
  }
  return proofs;
}

std::optional<ProviderDevice> proven_on(const CheckContext& context, const std::string& kind) {
  for (const Proof* proof : proofs_that_count(context)) {
    if (!proof->failed_stage && device_of(context, *proof).value_or(ProofDevice{}).kind == kind)
      return ProviderDevice{proof->provider, proof->requested_device.value_or("")};
  }
  return std::nullopt;
}

/// A provider that works, but whose proof did not run on this kind of device, although the provider may
/// support it.
const Provider* works_on_other_device(const CheckContext& context, const std::string& kind) {
  for (const Proof* proof : proofs_that_count(context)) {
    const Provider* provider = context.knowledge.provider(proof->provider);
    // A plugin runs on the CPU only if it offers no other device.
    if (!proof->failed_stage && provider != nullptr && provider->can_use(kind) &&
        !(proof->plugin && proof->device == "CPU"))
      return provider;
  }
  return nullptr;
}

bool is_installed(const CheckContext& context, const Provider& provider) {
  const auto& read = context.environment.runtime;
  if (read && find_by(read->provider_files, &ProviderFiles::provider, provider.name) != nullptr) return true;
  const PackageSet set(context);
  if (set.is_untested(kRuntime)) return set.ships(provider) && provider.has_package();
  const Runtime* runtime = context.imported();
  return runtime != nullptr && (is_in(provider.name, runtime->providers) ||
                                find_by(runtime->proofs, &Proof::provider, provider.name) != nullptr);
}

bool has_its_device(const CheckContext& context, const Provider& provider) {
  const Vendor* vendor = find_by(context.knowledge.accelerators.vendor, &Vendor::name, provider.vendor);
  return vendor != nullptr && has_device_of(context.facts, *vendor);
}

/// The provider that is closest to working on this kind of device. A provider whose proof passed is never
/// chosen, because requiring that provider would pass.
std::optional<ProviderDevice> closest_provider(const CheckContext& context, const std::string& kind) {
  const std::vector<const Proof*> proofs = proofs_that_count(context);
  std::optional<ProviderDevice> best;
  std::pair<bool, bool> best_rank;
  for (const Provider& provider : context.knowledge.providers.provider) {
    const Proof* on_kind = proofs.empty() ? nullptr : proof_on(context, provider, kind);
    const Proof* proof = on_kind != nullptr || proofs.empty() ? on_kind : proof_on(context, provider, "");
    if (!provider.can_use(kind) || (proof != nullptr && !proof->failed_stage)) continue;
    const bool installed = is_installed(context, provider);
    const std::pair rank(
        has_its_device(context, provider) && provider.device == kind && (installed || provider.first_choice),
        installed);
    if (rank <= best_rank) continue;
    best = {provider.name, proof != nullptr ? proof->requested_device.value_or("") : ""};
    best_rank = rank;
  }
  return best;
}

Remedy name_a_provider(const CheckContext& context, const std::string& kind) {
  Strings choices;
  for (const Provider& provider : context.knowledge.providers.provider) {
    if (provider.can_use(kind) && provider.has_package() && provider.exists_on(context.facts.system.os))
      choices.push_back(lower(short_provider_name(provider.name)));
  }
  return {.text =
              fmt::format("Name the provider for your {} with --require, and ortvet gives the command that "
                          "installs it. The choices are {}.",
                          kind, prose_list(choices))};
}

Issue no_provider_for(const CheckContext& context, const std::string& kind) {
  if (!may_have_device(context.facts, kind)) {
    return {{.id = "ep.no-device"_id,
             .subjects = {Subject::device(lower(kind))},
             .title = fmt::format("No {} was found", kind),
             .evidence = {fmt::format("the system lists no {} that ortvet knows", kind)}},
            {{.text = fmt::format("Run on a machine that has such a device. In a container, pass the {} "
                                  "through, for example with `{}`.",
                                  kind, kind == "GPU" ? "--gpus all" : "--device /dev/accel")}}};
  }
  if (const Provider* provider = works_on_other_device(context, kind)) {
    Issue issue = inconclusive(fmt::format("No provider was proven on the {}", kind),
                               {.message = fmt::format("{} works, but ortvet did not run it on that device",
                                                       short_provider_name(provider->name))});
    issue.remedies = {{.text = fmt::format("Use --require {} to check the provider alone.",
                                           lower(short_provider_name(provider->name)))}};
    return issue;
  }
  return {{.id = "ep.not-in-build"_id,
           .subjects = {context.runtime_subject()},
           .title = fmt::format("No provider in this ONNX Runtime runs on the {}", kind)},
          {name_a_provider(context, kind)}};
}

}  // namespace

Goal with_providers_for_devices(const EnvironmentView& view) {
  const CheckContext context(view);
  Goal goal = view.goal;
  for (const std::string& kind : context.is_known_kind() ? goal.devices : Strings{}) {
    auto chosen = proven_on(context, kind);
    if (!chosen) chosen = closest_provider(context, kind);
    if (!chosen) continue;
    add_once(goal.providers, chosen->provider);
    goal.provider_devices.push_back(*chosen);
  }
  return goal;
}

void check_required_devices(const CheckContext& context, Issues& found) {
  // A runtime that cannot be loaded has a finding of its own.
  const bool is_broken = context.environment.holds_runtime() && context.imported() == nullptr &&
                         !context.environment.failure && !PackageSet(context).replaces_runtime();
  for (const std::string& kind : context.goal.devices) {
    if (is_broken || proven_on(context, kind) || closest_provider(context, kind)) continue;
    found.push_back(no_provider_for(context, kind));
    found.back().required = true;
    found.back().lacks_required_device = !may_have_device(context.facts, kind);
  }
}

}  // namespace ortvet
