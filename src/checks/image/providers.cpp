// The providers of an image: whether their libraries are in it, and whether the host has the rest.
#include "checks/checks.h"
#include "checks/image/image_checks.h"
#include "checks/providers/cuda_fit.h"
#include "checks/providers/cuda_libraries.h"
#include "checks/providers/devices.h"
#include "checks/runtime/files_only.h"

namespace ortvet {
namespace {

constexpr const char* kImageNotRun = "nothing in an image is run";

/// The program may find the libraries in a way that the image's files do not show.
void soften_missing_libraries(const FailedProvider& failed, const ProviderFiles& files, Issue& issue) {
  const bool all_nearby = std::ranges::all_of(files.linkage.missing, [&](const MissingLibrary& one) {
    return find_by(files.linkage.nearby, &FoundLibrary::name, one.name) != nullptr;
  });
  if (files.torch_may_supply) {
    issue.finding.id = "ep.needs-torch-import"_id;
    issue.finding.title =
        failed.name() + " can find its libraries only in a program that imports torch first";
    issue.unknown = true;
  } else if (all_nearby && is_in("LD_LIBRARY_PATH", failed.context.facts.image.value().computed_variables)) {
    issue.finding.evidence.emplace_back(
        "the start script changes the search path, and its text does not show how");
    issue.unknown = true;
  } else if (const CudaRelease* release = cuda_built_for(failed);
             release != nullptr && !release->image.empty() && !all_nearby) {
    const auto manual = std::ranges::find_if(issue.remedies, [](const Remedy& one) {
      return one.needs.empty() && one.operations.empty() && !one.dependencies;
    });
    issue.remedies.insert(
        manual, use_base_image(release->image,
                               fmt::format("Use NVIDIA's image for CUDA {}, and install the rest on it.",
                                           release->major)));
  }
}

std::optional<Issue> stub_hides_driver(const FailedProvider& failed, const ProviderFiles& files) {
  const auto& variables = failed.context.environment.context.env;
  if (!files.driver_stub || !variables.contains("LD_LIBRARY_PATH")) return std::nullopt;
  Strings folders = split(variables.at("LD_LIBRARY_PATH"), ":");
  std::erase_if(folders, [](const std::string& folder) { return passes_through(folder, "stubs"); });
  return Issue{{.id = "ep.no-device"_id,
                .subjects = {Subject::file(*files.driver_stub), Subject::variable("LD_LIBRARY_PATH")},
                .title = "A stub of libcuda.so.1 hides the host's NVIDIA driver",
                .evidence = {*files.driver_stub + " comes first, through LD_LIBRARY_PATH"}},
               {{.text = "The stub is only for linking. Take its directory off the search path.",
                 .operations = {SetVariable{"LD_LIBRARY_PATH", join(folders, ":")}}}}};
}

/// With the stage at which a proof would fail.
std::optional<std::pair<std::string, Issue>> provider_fault(const FailedProvider& failed,
                                                            const ProviderFiles& files) {
  const CheckContext& context = failed.context;
  if (auto issue = fault_in_platform(context, files.linkage)) return {{"libraries", *issue}};
  if (auto issue = no_device_with_number(failed)) return {{"device", *issue}};
  if (auto issue = device_incompatible(failed)) return {{"device", *issue}};
  if (auto issue = missing_libraries(failed)) {
    soften_missing_libraries(failed, files, *issue);
    add_system_packages(context, files.linkage, *issue);
    return {{"libraries", *issue}};
  }
  if (auto issue = fault_in_library(context, files.linkage)) return {{"libraries", *issue}};
  if (auto issue = stub_hides_driver(failed, files)) return {{"device", *issue}};
  if (auto issue = failed.provider.vendor == "nvidia" ? refused_by_toolkit(context) : std::nullopt)
    return {{"device", *issue}};
  if (auto issue = no_device(failed)) return {{"device", *issue}};
  return std::nullopt;
}

/// For a provider whose files are sound. Empty if it needs no device.
std::optional<Issue> needs_from_host(const FailedProvider& failed, const ProviderFiles& files) {
  const CheckContext& context = failed.context;
  const Provider& provider = failed.provider;
  const auto lacks_kind = [&](const std::string& kind) {
    return provider.can_use(kind) && provider.device != kind;
  };
  if (failed.vendor() == nullptr && provider.device.empty() &&
      std::ranges::none_of(context.goal.devices, lacks_kind))
    return std::nullopt;
  const NvidiaDriver gpus = gpus_named(context, {failed.device()});
  // Only for NVIDIA do the files tell which devices and drivers fit.
  const bool fits = files.cuda_build && !files.cuda_build->architectures.empty() && !gpus.cuda.empty() &&
                    !gpus.gpus.empty();
  const std::string needs = files.cuda_build ? nvidia_requirement(context, *files.cuda_build)
                            : failed.vendor() != nullptr
                                ? fmt::format("the host's {}", failed.vendor()->device)
                                : "a device of the host";
  const bool is_open = failed.required() && !fits;
  Issue issue{.finding = {.id = "image.needs-host"_id,
                          .subjects = {Subject::provider(provider.name)},
                          .severity = is_open ? Severity::warning : Severity::info,
                          .title = fmt::format("{} needs {}", failed.name(), needs),
                          .evidence = {"its libraries are in the image, and " + std::string(kImageNotRun)}},
              .unknown = is_open};
  if (is_open && files.cuda_build && !context.facts.image.value().host) {
    issue.remedies = {{.text = "To compare the image with a host, run `ortvet snapshot > host.json` there, "
                               "and add `--snapshot host.json`. Or add "
                               "--target-gpu and --target-driver. To pass on the files alone, add `--ignore "
                               "image.needs-host`."}};
  } else if (is_open) {
    issue.remedies = {{.text = "To prove it, run `ortvet check` in a container of this image on that host. "
                               "To pass on the files alone, add `--ignore image.needs-host`."}};
  }
  return issue;
}

Judged judge_files_on(const CheckContext& context, const Provider& provider, const ProviderFiles& files,
                      const std::string& device) {
  const FailedProvider failed{
      context,
      provider,
      {.provider = provider.name, .plugin = files.plugin, .requested_device = device},
      {.component = context.runtime_name(), .subject = context.runtime_subject(), .at_run = true},
      files.linkage};
  const bool is_bundled =
      !failed.required() && !files.plugin &&
      (is_in("any", provider.optional_on) || is_in(context.facts.cpu.architecture, provider.optional_on));
  Judged judged{{provider.name, ProviderState::unverified, kImageNotRun}};
  auto fault = provider_fault(failed, files);
  if (!fault) {
    if (auto issue = is_bundled ? std::nullopt : needs_from_host(failed, files))
      judged.issues = {*std::move(issue)};
    return judged;
  }
  auto& [stage, issue] = *fault;
  add_glibc_base_image(context, issue);
  if (issue.unknown) {
    judged.verdict.reason = issue.finding.title;
    issue.unknown = failed.required();
    issue.finding.severity = issue.unknown ? Severity::warning : Severity::info;
  } else {
    judged.verdict = {provider.name, ProviderState::broken, issue.finding.title, stage};
    for (const MissingLibrary& missing : files.linkage.missing)
      judged.verdict.missing_libraries.push_back(missing.name);
    issue.finding.severity = failed.required() ? Severity::error : Severity::warning;
  }
  if (!is_bundled) judged.issues = {issue};
  return judged;
}

/// A provider that has no library here.
Judged judge_without_files(const CheckContext& context, const std::string& name, const Provider* provider) {
  const std::string label = short_provider_name(name);
  if (provider != nullptr && !provider->library.empty()) {
    return {{name, ProviderState::absent, "its library is not in the image"},
            {{{.id = "ep.not-in-build"_id,
               .subjects = {context.runtime_subject(), Subject::provider(name)},
               .title = fmt::format("{} has no {} provider", context.runtime_name(), label),
               .evidence = {provider->library + " is not beside the runtime"}},
              context.ecosystem().restore_provider_library(context, *provider)}},
            true};
  }
  Issue issue =
      inconclusive(fmt::format("Only running the runtime can show whether it has the {} provider", label),
                   {.message = kImageNotRun});
  issue.remedies = {{.text = context.how_to_prove()}};
  return {{name, ProviderState::unverified, kImageNotRun}, {issue}, true};
}

}  // namespace

Judged judge_provider_files(const CheckContext& context, const std::string& name) {
  const auto& runtime = context.environment.runtime;
  if (name == kCpuProvider || !runtime || !context.is_files_only())
    return {{name, ProviderState::unverified, kImageNotRun}};
  const Provider* known = context.knowledge.provider(name);
  const ProviderFiles* files = find_by(runtime->provider_files, &ProviderFiles::provider, name);
  if (files == nullptr) return judge_without_files(context, name, known);
  Judged judged;
  for (const std::string& device : context.goal.devices_of(name)) {
    judged = judge_files_on(context, known != nullptr ? *known : Provider{.name = name, .device = "GPU"},
                            *files, device);
    if (judged.verdict.state == ProviderState::broken) break;
  }
  return judged;
}

void check_image_providers(const CheckContext& context, Issues& found) {
  const auto is_error = [](const Issue& issue) {
    return issue.finding.severity == Severity::error && !issue.lacks_required_device;
  };
  const bool has_error = std::ranges::any_of(found, is_error);
  for (const std::string& name : providers_in_question(context)) {
    Judged judged = judge_provider_files(context, name);
    const auto is_about_it = [&](const Issue& issue) {
      return is_error(issue) && issue.finding.provider == name;
    };
    // What is wrong with the runtime explains a provider that is missing, and comes before the host's part.
    if (std::ranges::any_of(found, is_about_it) ||
        (has_error && (judged.is_explained || judged.verdict.state != ProviderState::broken)))
      continue;
    for (Issue& issue : judged.issues) {
      issue.finding.provider = name;
      issue.required = is_in(name, context.goal.providers) && issue.finding.id != "image.needs-host"_id;
      if (std::ranges::none_of(
              found, [&](const Issue& earlier) { return earlier.finding.has_same_cause(issue.finding); }))
        found.push_back(std::move(issue));
    }
  }
}

}  // namespace ortvet
