#include "checks/goal_needs.h"

namespace ortvet {

Needs needs_of_provider(const Provider& provider) {
  return {.runtime_from = provider.distributions, .gpu_fits = provider.vendor == "nvidia"};
}

Needs runtime_needs_of_goal(const EnvironmentView& context) {
  const Goal& goal = context.goal;
  Needs needs{
      .packages = {goal.dlpack && !goal.training ? kRuntime + context.knowledge.releases.dlpack : kRuntime}};
  if (goal.training) {
    Strings names;
    for (const Distribution& distribution : context.knowledge.releases.distribution) {
      if (distribution.training) names.push_back(distribution.name);
    }
    needs.merge({.runtime_from = names, .onnx_fits = true});
  }
  for (const std::string& name : goal.providers) {
    const Provider* provider = context.knowledge.provider(name);
    if (provider == nullptr || !provider->exists_on(context.facts.system.os)) continue;
    if (!provider->distributions.empty()) {
      needs.merge(needs_of_provider(*provider));
    } else if (!provider->plugins.empty()) {
      needs.merge({.packages = {provider->plugins.front().distribution,
                                kRuntime + provider->plugins.front().runtime}});
    }
  }
  return needs;
}

Needs runtime_needs_of_whole_goal(const EnvironmentView& context) {
  const Goal& goal = context.goal;
  Needs needs = goal.requires_runtime() ? runtime_needs_of_goal(context) : Needs{};
  for (const Model& model : goal.models) {
    if (const auto series = first_runtime_that_reads(context.knowledge, model))
      add_once(needs.packages, fmt::format("{}>={}", kRuntime, *series));
  }
  return needs;
}

Strings build_flags_for(const EnvironmentView& context, const std::string& distribution) {
  const Distribution* known =
      find_by(context.knowledge.releases.distribution, &Distribution::name, distribution);
  Strings flags;
  if (context.goal.training || (known != nullptr && known->training)) flags.emplace_back("--enable_training");
  bool served = false;
  for (const Provider& provider : context.knowledge.providers.provider) {
    // A GPU wheel maps to the CUDA flag only, not to TensorRT's. CUDA is listed first.
    const bool ships_it =
        !served && (is_in(distribution, provider.distributions) ||
                    find_by(provider.plugins, &Plugin::distribution, distribution) != nullptr);
    if (provider.build_flag.empty() || (!ships_it && !is_in(provider.name, context.goal.providers))) continue;
    served = served || ships_it;
    // The user's own build may be for another system.
    if (!context.goal.build && !provider.exists_on(context.facts.system.os)) continue;
    flags.push_back(provider.build_flag);
  }
  return flags;
}

bool opsets_fit(const Model& model, const OnnxVersions& reads) {
  return model.opset_of(kOnnxDomain) <= reads.opset &&
         (reads.ml == 0 || model.opset_of(kOnnxMlDomain) <= reads.ml);
}

bool reads_versions_of(const OnnxVersions& reads, const Model& model) {
  return model.ir_version <= reads.ir && opsets_fit(model, reads);
}

std::optional<std::string> first_runtime_that_reads(const Knowledge& knowledge, const Model& model) {
  std::optional<std::string> first;
  for (const auto& [series, reads] : knowledge.releases.runtime_reads) {
    if (reads_versions_of(reads, model) && (!first || version_or_zero(series) < version_or_zero(*first)))
      first = series;
  }
  return first;
}

std::optional<std::string> first_onnx_beyond(const Knowledge& knowledge, const OnnxVersions& reads) {
  std::optional<std::string> first;
  for (const auto& [series, writes] : knowledge.releases.onnx_writes) {
    if (!writes.within(reads) && (!first || version_or_zero(series) < version_or_zero(*first)))
      first = series;
  }
  return first;
}

}  // namespace ortvet
