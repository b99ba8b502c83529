// What an image needs from its host.
#include "checks/checks.h"
#include "checks/image/image_checks.h"
#include "formats/image/config.h"
#include "packages/gpu_fit.h"

namespace ortvet {
namespace {

/// The CUDA in a value such as "cuda>=12.4 brand=tesla,driver>=535,driver<536". Empty if there is none.
std::string cuda_for_toolkit(const Image& image) {
  return text_after(image.required_cuda.value_or(""), "cuda>=", " ,");
}

std::string first_driver_with(const AcceleratorsTable& table, const std::string& cuda) {
  const auto found = std::ranges::find_if(table.driver_cuda, [&](const auto& entry) {
    return version_or_zero(entry.second) >= version_or_zero(cuda);
  });
  return found != table.driver_cuda.end() && !cuda.empty() ? found->first : "";
}

bool installed_cudnn_supports(const CheckContext& context, const NvidiaDriver& gpus) {
  return std::ranges::all_of(context.environment.packages, [&](const Package& package) {
    return !package.name.starts_with("nvidia-cudnn") ||
           satisfies(package.version, versions_for_gpus(package.name, gpus, context.knowledge.accelerators));
  });
}

/// "7.5 to 9.0 or 12.0": the GPUs that need no newer driver than the build itself.
std::string capabilities_of(const CheckContext& context, const CudaBuild& build) {
  const AcceleratorsTable& table = context.knowledge.accelerators;
  std::vector<Strings> runs(1);
  for (const std::string& capability : table.capabilities) {
    const NvidiaDriver gpus{.cuda = fmt::format("{}.0", build.cuda),
                            .gpus = {{.compute_capability = capability}}};
    if (!gpu_misfit(build, gpus, table) && installed_cudnn_supports(context, gpus)) {
      runs.back().push_back(capability);
    } else {
      runs.emplace_back();
    }
  }
  Strings ranges;
  for (const Strings& run : runs) {
    if (!run.empty()) ranges.push_back(run.size() == 1 ? run.front() : run.front() + " to " + run.back());
  }
  return prose_list(ranges, "or");
}

}  // namespace

std::string nvidia_requirement(const CheckContext& context, const CudaBuild& build) {
  const AcceleratorsTable& table = context.knowledge.accelerators;
  const CudaRelease* release = table.cuda_release(build.cuda);
  std::string driver = release != nullptr ? release->driver : "";
  if (const std::string for_toolkit = first_driver_with(table, cuda_for_toolkit(context.facts.image.value()));
      version_or_zero(for_toolkit) > version_or_zero(driver))
    driver = for_toolkit;
  const std::string gpus = build.architectures.empty() ? "" : capabilities_of(context, build);
  return fmt::format("an NVIDIA driver{}, {}, and `--gpus`",
                     driver.empty() ? "" : fmt::format(" of {} or later", driver),
                     gpus.empty() ? "a GPU" : "a GPU of compute capability " + gpus);
}

std::optional<Issue> refused_by_toolkit(const CheckContext& context) {
  const Image& image = context.facts.image.value();
  const std::string needed = cuda_for_toolkit(image);
  const NvidiaDriver driver = gpus_in_use(context);
  // The variable's other clauses admit older drivers for some brands of GPU, and a snapshot has no brand.
  if (needed.empty() || driver.cuda.empty() || version_or_zero(driver.cuda) >= version_or_zero(needed) ||
      contains(image.required_cuda.value_or(""), "driver>=" + text_after(driver.version, "", ".")))
    return std::nullopt;
  return Issue{
      {.id = "ep.driver-too-old"_id,
       .subjects = {Subject::device(Subject::kDriver), Subject::variable("NVIDIA_REQUIRE_CUDA")},
       .title = fmt::format("The image asks for CUDA {}, and the driver supports up to CUDA {}", needed,
                            driver.cuda),
       .evidence = {"NVIDIA's container toolkit then refuses to start the container"}},
      {{.text = fmt::format("Use a base image for CUDA {} or older, or upgrade the host's NVIDIA driver.",
                            driver.cuda)}}};
}

void check_image_host(const CheckContext& context, Issues& found) {
  const Image& image = context.facts.image.value();
  const std::string& own = context.facts.cpu.architecture;
  const std::string host = image.host ? image.host->architecture : own;
  if (host == own || host.empty() || (host == "x86_64" && own == "i686")) return;
  // Some 64-bit ARM CPUs cannot run 32-bit programs.
  const bool may_run = host == "aarch64" && own == "armv7l";
  found.push_back({.finding = {.id = "cpu.arch-mismatch"_id,
                               .subjects = {Subject::cpu(Subject::kArchitecture)},
                               .severity = may_run ? Severity::warning : Severity::error,
                               .title = fmt::format("The image is for {}, and the host is {}", own, host)},
                   .remedies = {{.text = fmt::format("Build the image with `--platform linux/{}`.",
                                                     architecture_for_docker(host))}},
                   .unknown = may_run,
                   .required = true});
}

}  // namespace ortvet
