#include "checks/providers/cuda_fit.h"

#include "checks/providers/cuda_libraries.h"
#include "checks/providers/devices.h"
#include "core/shell.h"

namespace ortvet {
namespace {

/// A plugin has its own GPU code, so the runtime's build says nothing about it.
std::optional<CudaBuild> build_of(const FailedProvider& failed) {
  return failed.provider.vendor == "nvidia" && !failed.proof.plugin ? installed_cuda_build(failed.context)
                                                                    : std::nullopt;
}

Strings capability_lines(const std::vector<NvidiaGpu>& gpus) {
  Strings lines;
  for (const NvidiaGpu& gpu : gpus) {
    if (!gpu.compute_capability.empty())
      add_once(lines, fmt::format("{} has compute capability {}", gpu.name, gpu.compute_capability));
  }
  return lines;
}

/// The oldest CUDA that a driver must support to run the build.
std::string driver_cuda_for(const AcceleratorsTable& table, const CudaBuild& build, GpuMisfit misfit) {
  return misfit == GpuMisfit::old_driver_for_ptx ? table.ptx_cuda.at(build.ptx) : std::to_string(build.cuda);
}

/// "580", or empty if the tables do not say.
std::string oldest_driver(const AcceleratorsTable& table, const CudaBuild& build, GpuMisfit misfit) {
  if (misfit == GpuMisfit::old_driver) {
    const CudaRelease* release = table.cuda_release(build.cuda);
    return release != nullptr ? release->driver : "";
  }
  const Version needed = version_or_zero(driver_cuda_for(table, build, misfit));
  const auto found = std::ranges::find_if(
      table.driver_cuda, [&](const auto& entry) { return version_or_zero(entry.second) >= needed; });
  return found != table.driver_cuda.end() ? found->first : "";
}

Remedy upgrade_driver(const EnvironmentView& view, const std::string& oldest) {
  if (view.is_jetson()) {
    return {.text =
                "Use the wheel that NVIDIA publishes for your JetPack. A Jetson's driver comes with "
                "JetPack, and cannot be upgraded alone."};
  }
  const std::string version = oldest.empty() ? "" : fmt::format(" to {} or later", oldest);
  return {.text = view.is_wsl()
                      ? fmt::format("Upgrade the NVIDIA driver of Windows{}. Do not install a Linux "
                                    "driver inside WSL.",
                                    version)
                      : fmt::format("Upgrade the NVIDIA driver{}.", version)};
}

Remedy build_for_gpu(const EnvironmentView& view, const std::vector<NvidiaGpu>& gpus) {
  Strings numbers;
  for (const NvidiaGpu& gpu : gpus) {
    if (!gpu.compute_capability.empty()) add_once(numbers, replace_all(gpu.compute_capability, ".", ""));
  }
  return {.text = fmt::format("{}, or build from source {}",
                              view.is_jetson() ? "Use the wheel that NVIDIA publishes for your JetPack"
                                               : "Get a build for this GPU from its vendor",
                              numbers.empty()
                                  ? "on this machine."
                                  : "with: --use_cuda --cmake_extra_defines CMAKE_CUDA_ARCHITECTURES=" +
                                        shell_word(view.shell(), join(numbers, ";")))};
}

Issue misfit_issue(const FailedProvider& failed, const CudaBuild& build, const NvidiaDriver& gpus,
                   GpuMisfit misfit) {
  const CheckContext& context = failed.context;
  Issue issue{describe_misfit(context, context.runtime_name(), build, gpus, misfit), builds_that_fit(failed)};
  issue.finding.subjects.insert(issue.finding.subjects.begin(), context.runtime_subject());
  if (misfit == GpuMisfit::no_code) {
    issue.last_resort = build_for_gpu(context, gpus.gpus).text;
  } else {
    issue.remedies.push_back(
        upgrade_driver(context, oldest_driver(context.knowledge.accelerators, build, misfit)));
  }
  return issue;
}

/// The facts show no misfit, but the error names one.
std::optional<Issue> reported_misfit(const FailedProvider& failed, const std::optional<CudaBuild>& build,
                                     const NvidiaDriver& gpus) {
  const FailureText& text = failed.failure_text;
  // With no driver at all, CUDA reports that the driver is too old.
  if (text.has(FailureTag::old_driver) && !gpus.cuda.empty()) {
    Issue issue{{.id = "ep.driver-too-old"_id,
                 .subjects = {text.subject, Subject::device(Subject::kDriver)},
                 .title = "The NVIDIA driver is too old for " + text.component,
                 .evidence = text.evidence(FailureTag::old_driver)},
                {upgrade_driver(failed.context, "")}};
    issue.finding.evidence.push_back("the driver supports up to CUDA " + gpus.cuda);
    return issue;
  }
  if (!text.has(FailureTag::no_code_for_gpu)) return std::nullopt;
  Issue issue{{.id = "ep.device-unsupported"_id,
               .subjects = {text.subject, Subject::device(Subject::kGpu)},
               .title = text.component + " has no code for this GPU",
               .evidence = text.evidence(FailureTag::no_code_for_gpu)},
              {build_for_gpu(failed.context, gpus.gpus)}};
  std::ranges::copy(capability_lines(gpus.gpus), std::back_inserter(issue.finding.evidence));
  if (build && !build->architectures.empty())
    issue.finding.evidence.push_back("the build has " + prose_list(build->architectures));
  return issue;
}

/// The cuDNN that the provider loads is for another CUDA, or does not support the GPU.
std::optional<Issue> unfit_cudnn(const FailedProvider& failed) {
  const CudaRelease* own = failed.provider.vendor == "nvidia" ? cuda_built_for(failed) : nullptr;
  const auto loaded = std::ranges::find_if(
      failed.linkage.resolved, [](const auto& entry) { return library_stem(entry.first) == "libcudnn"; });
  if (own == nullptr || loaded == failed.linkage.resolved.end()) return std::nullopt;
  const FoundLibrary cudnn{loaded->first, loaded->second};
  const CopyFit fit = fit_of(failed, cudnn, *own);
  const std::string versions = versions_needed(failed, cudnn.name, *own);
  const bool failed_in_cudnn = failed.proof.runs_without_cudnn.has_value();
  const bool is_cause = fit > CopyFit::unknown
                            ? failed_in_cudnn || failed.is_for_target_gpu() || failed.context.facts.image
                            : failed_in_cudnn && fit == CopyFit::unknown && !versions.empty();
  // If CUDA's own libraries are missing too, the whole toolkit is another release, and that is the cause.
  if (!is_cause ||
      (failed.context.facts.image && !failed.linkage.missing.empty() && fit == CopyFit::other_cuda))
    return std::nullopt;

  const std::string& runtime = failed.failure_text.component;
  Issue issue{{.id = "ep.library-mismatch"_id,
               .subjects = {Subject::library(cudnn.name), Subject::device(Subject::kGpu)},
               .title = fmt::format("{} is built for CUDA {}, and loads the cuDNN of another CUDA", runtime,
                                    own->major),
               .evidence = failed_in_cudnn ? failed.failure_text.evidence() : Strings{}}};
  Finding& finding = issue.finding;
  if (fit != CopyFit::other_cuda) {
    finding.id = "ep.device-unsupported"_id;
    finding.title = fmt::format("The cuDNN that {} loads does not support this GPU", runtime);
    std::ranges::copy(capability_lines(gpus_in_use(failed.context).gpus),
                      std::back_inserter(finding.evidence));
    finding.evidence.push_back("such a GPU needs cuDNN " + versions);
  }
  finding.evidence.push_back("cuDNN is loaded from " + cudnn.path);
  for (const Package* owner : owners_of(failed, cudnn)) {
    finding.evidence.push_back(fmt::format("that file belongs to {} {}", owner->name, owner->version));
    finding.related.push_back(Subject::package(owner->name));
  }
  if (auto remedy = supply(failed, {cudnn.name}, own)) issue.remedies.push_back(*remedy);
  issue.last_resort = fmt::format("Install cuDNN {} for CUDA {}.",
                                  versions.empty() ? std::to_string(own->cudnn) : versions, own->major);
  return issue;
}

}  // namespace

Finding describe_misfit(const EnvironmentView& view, const std::string& component, const CudaBuild& build,
                        const NvidiaDriver& gpus, GpuMisfit misfit) {
  const AcceleratorsTable& table = view.knowledge.accelerators;
  Finding finding{
      .id = misfit == GpuMisfit::no_code ? "ep.device-unsupported"_id : "ep.driver-too-old"_id,
      .subjects = {Subject::device(misfit == GpuMisfit::no_code ? Subject::kGpu : Subject::kDriver)},
      .provider = kCudaProvider};
  if (misfit != GpuMisfit::old_driver) {
    finding.evidence = capability_lines(gpus.gpus);
    finding.evidence.push_back(build.architectures.empty()
                                   ? fmt::format("the build is for CUDA {}", build.cuda)
                                   : "the build has " + prose_list(build.architectures));
  }
  if (misfit == GpuMisfit::no_code) {
    finding.title =
        fmt::format("{} has no code for {} GPU", component, view.goal.target_gpu ? "the target" : "this");
    return finding;
  }
  const std::string cuda = driver_cuda_for(table, build, misfit);
  finding.title = fmt::format("{} {} CUDA {}, and the driver supports up to CUDA {}", component,
                              misfit == GpuMisfit::old_driver ? "is built for" : "runs on this GPU only with",
                              cuda, gpus.cuda);
  if (misfit == GpuMisfit::old_driver_for_ptx)
    finding.evidence.push_back(fmt::format(
        "none of that is machine code for this GPU, so the driver must compile PTX version {}", build.ptx));
  const auto& board = view.facts.system.board;
  if (const std::string oldest = oldest_driver(table, build, misfit); board && board->jetpack) {
    finding.evidence.push_back("the driver is part of JetPack " + *board->jetpack);
  } else if (!oldest.empty()) {
    finding.evidence.push_back(fmt::format("the driver is version {}; CUDA {} needs {} or later",
                                           gpus.version.empty() ? "unknown" : gpus.version, cuda, oldest));
  }
  return finding;
}

std::optional<Issue> device_incompatible(const FailedProvider& failed) {
  if (failed.provider.vendor != "nvidia" && failed.provider.vendor != "amd") return std::nullopt;
  const auto build = build_of(failed);
  const NvidiaDriver gpus =
      failed.provider.vendor == "nvidia" ? gpus_named(failed.context, {failed.device()}) : NvidiaDriver{};
  const auto misfit = build ? gpu_misfit(*build, gpus, failed.context.knowledge.accelerators) : std::nullopt;
  if (!build || !misfit) {
    if (auto found = unfit_cudnn(failed)) return found;
    return failed.is_for_target_gpu() ? std::nullopt : reported_misfit(failed, build, gpus);
  }
  Issue issue = misfit_issue(failed, *build, gpus, *misfit);
  const FailureTag tag = misfit == GpuMisfit::no_code ? FailureTag::no_code_for_gpu : FailureTag::old_driver;
  if (failed.failure_text.has(tag) && !failed.is_for_target_gpu())
    issue.finding.evidence.push_back(failed.failure_text.evidence(tag).back());
  return issue;
}

std::optional<Issue> gpu_not_covered(const FailedProvider& passed) {
  const auto build = passed.provider.name == kCudaProvider ? build_of(passed) : std::nullopt;
  if (!build || build->architectures.empty()) return std::nullopt;
  const CheckContext& context = passed.context;
  const AcceleratorsTable& table = context.knowledge.accelerators;
  const NvidiaDriver used = gpus_named(context, {passed.device()});
  const auto misfit = gpu_misfit(*build, used, table);
  if (misfit && passed.is_for_target_gpu()) return misfit_issue(passed, *build, used, *misfit);
  if (misfit == GpuMisfit::no_code) {
    Issue issue = misfit_issue(passed, *build, used, *misfit);
    issue.finding.severity = Severity::warning;
    issue.finding.evidence.emplace_back("ortvet's small model ran, but most real models will fail");
    return issue;
  }
  const std::vector<NvidiaGpu> all = cuda_devices_of(context);
  for (std::size_t i = 0; !passed.is_for_target_gpu() && i < all.size(); ++i) {
    const NvidiaDriver other{.gpus = {all[i]}};
    if (gpu_misfit(*build, other, table) != GpuMisfit::no_code) continue;
    Issue issue{describe_misfit(context, context.runtime_name(), *build, other, GpuMisfit::no_code),
                {{.text = fmt::format("If your program uses that GPU, check with --require cuda:{}.", i)}}};
    issue.finding.severity = Severity::info;
    issue.finding.title = fmt::format("{} has no code for GPU {}", context.runtime_name(), i);
    return issue;
  }
  return std::nullopt;
}

}  // namespace ortvet
