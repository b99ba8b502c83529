#include "packages/gpu_fit.h"

#include "formats/binary/cuda_code.h"

namespace ortvet {
namespace {

NvidiaDriver driver_of(const EnvironmentView& view) {
  NvidiaDriver driver = view.facts.devices.nvidia.value_or(NvidiaDriver{});
  // A Jetson's driver comes with its JetPack.
  const auto& board = view.facts.system.board;
  const auto& by_jetpack = view.knowledge.boards.cuda;
  const auto found = by_jetpack.find(board ? text_after(board->jetpack.value_or(""), "", ".") : "");
  if (driver.cuda.empty() && found != by_jetpack.end()) driver.cuda = found->second;
  return driver;
}

bool has_code_for(const CudaBuild& build, const NvidiaGpu& gpu, const AcceleratorsTable& table) {
  if (gpu.compute_capability.empty()) return true;
  const Version capability = version_or_zero(gpu.compute_capability);
  const CudaRelease* release = table.cuda_release(build.cuda);
  if (release != nullptr && !release->newest_capability.empty() &&
      capability > version_or_zero(release->newest_capability))
    return false;
  if (!build.architectures.empty()) return cuda_code_runs_on(build.architectures, gpu.compute_capability);
  return release == nullptr || capability >= version_or_zero(release->capability);
}

/// 0.1.0 stored no CudaBuild, and a native library has no package. Their imports tell the same.
std::optional<CudaBuild> build_by_linkage(const Runtime& runtime, const AcceleratorsTable& table) {
  if (const ProviderFiles* files = find_by(runtime.provider_files, &ProviderFiles::provider, kCudaProvider))
    return files->cuda_build;
  const Proof* proof = find_by(runtime.proofs, &Proof::provider, kCudaProvider);
  const auto& linkage = proof != nullptr ? proof->linkage : runtime.linkage;
  CudaBuild build;
  if (linkage) build.cuda = table.cuda_of(*linkage);
  if (proof == nullptr) return build.cuda != 0 ? std::optional(build) : std::nullopt;
  build.architectures = proof->cuda_architectures;
  build.ptx = proof->ptx.value_or("");
  return build;
}

}  // namespace

std::vector<NvidiaGpu> cuda_devices_of(const EnvironmentView& view) {
  const auto& runtime = view.environment.runtime;
  if (runtime && !runtime->cuda_devices.empty()) return runtime->cuda_devices;
  std::vector<NvidiaGpu> gpus = driver_of(view).gpus;
  std::ranges::stable_sort(gpus, std::greater(),
                           [](const NvidiaGpu& gpu) { return version_or_zero(gpu.compute_capability); });
  return gpus;
}

NvidiaDriver gpus_named(const EnvironmentView& view, const Strings& devices) {
  if (view.goal.target_gpu) return *view.goal.target_gpu;
  NvidiaDriver driver = driver_of(view);
  driver.gpus.clear();
  const std::vector<NvidiaGpu> all = cuda_devices_of(view);
  for (const std::string& device : devices) {
    const auto index = static_cast<std::size_t>(parse_int(device).value_or(0));
    if (index < all.size()) driver.gpus.push_back(all[index]);
  }
  return driver;
}

NvidiaDriver gpus_in_use(const EnvironmentView& view) {
  Strings devices;
  for (const std::string& name : view.goal.providers) {
    const Provider* provider = view.knowledge.provider(name);
    if (provider == nullptr || provider->vendor != "nvidia") continue;
    for (const std::string& device : view.goal.devices_of(name))
      add_once(devices, std::to_string(parse_int(device).value_or(0)));
  }
  return gpus_named(view, devices.empty() ? Strings{"0"} : devices);
}

std::optional<GpuMisfit> gpu_misfit(const CudaBuild& build, const NvidiaDriver& gpus,
                                    const AcceleratorsTable& table) {
  if (!std::ranges::all_of(gpus.gpus, [&](const NvidiaGpu& gpu) { return has_code_for(build, gpu, table); }))
    return GpuMisfit::no_code;
  if (gpus.cuda.empty()) return std::nullopt;
  const Version driver = version_or_zero(gpus.cuda);
  if (driver.part(0) < build.cuda) return GpuMisfit::old_driver;
  const auto needs_ptx = [&](const NvidiaGpu& gpu) {
    return !gpu.compute_capability.empty() &&
           !cuda_code_runs_on(build.architectures, gpu.compute_capability, false);
  };
  const auto compiler = table.ptx_cuda.find(build.ptx);
  if (compiler != table.ptx_cuda.end() && driver < version_or_zero(compiler->second) &&
      std::ranges::any_of(gpus.gpus, needs_ptx))
    return GpuMisfit::old_driver_for_ptx;
  return std::nullopt;
}

std::optional<CudaBuild> index_cuda_build(const EnvironmentView& view, const std::string& version) {
  const std::string platform = view.platform();
  for (const CudaWheel& wheel : view.knowledge.cuda_builds().build) {
    if (wheel.version == version && wheel.platform == platform)
      return CudaBuild{wheel.cuda, wheel.architectures, wheel.ptx};
  }
  // The table of wheels may be newer than the table of builds.
  for (const CudaRelease& release : view.knowledge.accelerators.cuda) {
    if (satisfies(version, release.built)) return CudaBuild{release.major};
  }
  return std::nullopt;
}

std::optional<CudaBuild> installed_cuda_build(const EnvironmentView& view) {
  const Package* package = view.runtime_package();
  if (package != nullptr && package->cuda_build) return package->cuda_build;
  const auto& runtime = view.environment.runtime;
  auto build = runtime ? build_by_linkage(*runtime, view.knowledge.accelerators) : std::nullopt;
  if (!build || !build->architectures.empty() || package == nullptr || package->name != kCudaDistribution ||
      package->installer == "conda" || view.has_vendor_runtime())
    return build;
  // 0.1.0 read the architectures only after a failure.
  const auto on_index = index_cuda_build(view, package->version);
  return on_index && on_index->cuda == build->cuda ? on_index : build;
}

std::string versions_for_gpus(const std::string& package, const NvidiaDriver& gpus,
                              const AcceleratorsTable& table) {
  Strings bounds;
  for (const GpuBound& bound : table.gpu_bound) {
    const auto is_bound = [&](const NvidiaGpu& gpu) {
      return !gpu.compute_capability.empty() && satisfies(gpu.compute_capability, bound.gpus);
    };
    if (is_in(package, bound.packages) && std::ranges::any_of(gpus.gpus, is_bound))
      bounds.push_back(bound.versions);
  }
  return join(bounds, ",");
}

}  // namespace ortvet
