// Whether the machine can have the required providers at all. This comes before any finding about packages,
// because no package can stand in for a device.
#include "checks/checks.h"
#include "checks/providers/devices.h"
#include "checks/providers/proof_verdict.h"

namespace ortvet {
namespace {

Issue not_on_this_system(const CheckContext& context, const Provider& provider) {
  Strings systems;
  for (const std::string& os : provider.systems) systems.push_back(system_name(os));
  const std::string here = system_name(context.facts.system.os);
  return {
      {.id = "ep.not-in-build"_id,
       .subjects = {Subject::provider(provider.name)},
       .title = fmt::format("The {} provider does not exist on {}", short_provider_name(provider.name), here),
       .evidence = {fmt::format("it exists only on {}, so no package or source build can add it",
                                prose_list(systems))}},
      {{.text = fmt::format("Run on {}, or require another provider{}.", prose_list(systems, "or"),
                            context.facts.system.os == "darwin" ? ", such as coreml" : "")}}};
}

/// The user said that the GPU comes later, so its absence is no error. But nothing is proven yet.
Issue target_gpu_not_here(const Provider& provider) {
  return {
      .finding = {.id = "ep.no-device"_id,
                  .subjects = {Subject::device(provider.vendor), Subject::device(Subject::kGpu)},
                  .severity = Severity::warning,
                  .title = fmt::format("The {} provider cannot be proven until the target GPU is here",
                                       short_provider_name(provider.name)),
                  .evidence = {"the packages were compared with the target GPU, and no model was run on it"}},
      .remedies = {{.text = "Check again on the machine with the GPU. To let an image build pass, add "
                            "--ignore ep.no-device."}},
      .unknown = true};
}

std::optional<Issue> missing_hardware(const CheckContext& context, const Provider& provider,
                                      const std::string& device) {
  const Proof* proof = proof_on(context, provider, device);
  if (proof == nullptr && !provider.exists_on(context.facts.system.os))
    return not_on_this_system(context, provider);
  if (context.facts.lacks_machine() || (proof != nullptr && !proof->failed_stage)) return std::nullopt;
  const FailedProvider failed{.context = context,
                              .provider = provider,
                              .proof = {.requested_device = device},
                              .linkage = proof != nullptr ? proof->linkage.value_or(Linkage{}) : Linkage{}};
  if (failed.is_for_target_gpu())
    return context.facts.image ? std::nullopt : std::optional(target_gpu_not_here(provider));
  // A driver may make its device files only when it is first asked.
  const Vendor* vendor = failed.vendor();
  if (context.is_files_only() && vendor != nullptr && has_device_of(context.facts, *vendor))
    return std::nullopt;
  auto issue = device_not_found(failed);
  if (issue && provider.vendor == "nvidia" && !context.facts.image) {
    issue->remedies.push_back(
        {.text = "To prepare an image for a GPU that comes later, name that GPU's compute capability and its "
                 "driver, as in --target-gpu 8.6 --target-driver 570."});
  }
  return issue;
}

}  // namespace

void check_required_hardware(const CheckContext& context, Issues& found) {
  for (const std::string& name : context.goal.providers) {
    const Provider* provider = context.knowledge.provider(name);
    for (const std::string& device : provider != nullptr ? context.goal.devices_of(name) : Strings{}) {
      auto issue = missing_hardware(context, *provider, device);
      const auto is_same = [&](const Issue& earlier) {
        return earlier.finding.has_same_cause(issue->finding);
      };
      if (!issue || std::ranges::any_of(found, is_same)) continue;
      issue->finding.provider = name;
      issue->required = issue->lacks_required_device = !issue->unknown;
      found.push_back(*std::move(issue));
    }
  }
}

}  // namespace ortvet
