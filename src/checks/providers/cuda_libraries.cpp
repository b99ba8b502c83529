#include "checks/providers/cuda_libraries.h"

namespace ortvet {
namespace {

constexpr const char* kOnLoadersPath =
    "Add these directories to the library search path, wherever your program is started.";

/// Makes the remedy add these directories to the library search path.
void add_to_path(const CheckContext& context, const Strings& folders, Remedy& remedy) {
  const bool windows = context.facts.system.is_windows();
  remedy.text = kOnLoadersPath;
  remedy.operations = {PrependPath{windows ? "PATH" : "LD_LIBRARY_PATH", join(folders, windows ? ";" : ":")}};
  if (!context.environment.python || !context.environment.python->is_from_store()) return;
  remedy.text =
      "The Store's Python does not load DLLs from PATH, so call onnxruntime.preload_dlls() before you create "
      "a session, or use a Python from python.org.";
  remedy.operations.clear();
  remedy.manual = true;
}

/// NVIDIA's wheels suit the index's builds, in an environment that pip may change.
bool takes_nvidia_wheels(const CheckContext& context) {
  const Package* package = context.runtime_package();
  const auto& python = context.environment.python;
  return package != nullptr && python && !context.is_externally_managed() && package->installer != "conda" &&
         !context.has_vendor_runtime() && !is_in(package->location, context.user_directories());
}

/// The requirement for NVIDIA's package of a library, in a release that supports the GPUs.
std::string requirement_for(const EnvironmentView& view, const CudaLibrary& library,
                            const NvidiaDriver& gpus) {
  const std::string name = library.package_name();
  Strings bounds = split(library.package.substr(name.size()), ",");
  for (const std::string& narrower : split(versions_for_gpus(name, gpus, view.knowledge.accelerators), ",")) {
    std::erase_if(bounds, [&](const std::string& bound) { return bound.front() == narrower.front(); });
    bounds.insert(narrower.front() == '>' ? bounds.begin() : bounds.end(), narrower);
  }
  return name + join(bounds, ",");
}

/// The CUDA releases that a copy's directory is for, by the directory's name or by its other files.
std::vector<int> cudas_of_folder(const FailedProvider& failed, const FoundLibrary& copy) {
  const AcceleratorsTable& table = failed.context.knowledge.accelerators;
  const std::string folder = parent_of(copy.path);
  // NVIDIA's installer for Windows puts cuDNN in bin\12.9, or in bin\13.0\x64.
  for (const std::string& named : {folder, parent_of(folder)}) {
    const auto version = Version::parse(base_name(named));
    if (version && base_name(parent_of(named)) == "bin") return {static_cast<int>(version->part(0))};
  }
  std::vector<int> majors;
  const auto add = [&](const std::string& name, const std::string& path) {
    if (parent_of(path) == folder && table.cuda_of(name) != 0) majors.push_back(table.cuda_of(name));
  };
  for (const FoundLibrary& other : failed.linkage.nearby) add(other.name, other.path);
  for (const auto& [name, path] : failed.linkage.resolved) add(name, path);
  return majors;
}

/// A copy of unknown origin is trusted, unless the GPU needs certain releases or the machine has another
/// CUDA.
bool is_doubtful(const FailedProvider& failed, const CudaLibrary& library, const CudaRelease& release) {
  const AcceleratorsTable& table = failed.context.knowledge.accelerators;
  const auto is_other_cuda = [&](const FoundLibrary& other) {
    return table.cuda_of(other.name) != 0 && table.cuda_of(other.name) != release.major;
  };
  return requirement_for(failed.context, library, gpus_in_use(failed.context)) != library.package ||
         (&release != cuda_built_for(failed) && std::ranges::any_of(failed.linkage.nearby, is_other_cuda));
}

/// Whether the loader would take a library from this directory, once the library is installed there.
bool is_searched(const FailedProvider& failed, const std::string& name, const std::string& folder) {
  const auto& resolved = failed.linkage.resolved;
  if (resolved.contains(name)) return is_within(resolved.at(name), folder);
  const auto& variables = failed.context.environment.context.env;
  const auto path = variables.find("LD_LIBRARY_PATH");
  return path != variables.end() && is_in(folder, split(path->second, ":"));
}

/// The libraries that a switch to this release must supply.
Strings libraries_for_switch(const FailedProvider& failed, const CudaRelease& release) {
  Strings libraries = release.library_names_on(failed.os());
  const auto& resolved = failed.linkage.resolved;
  if (&release != cuda_built_for(failed) || !resolved.contains(libraries.front())) return libraries;
  // Another build may import more libraries. A toolkit has them all, and NVIDIA's wheels come one by one.
  const bool has_toolkit = owners_of(failed, {libraries.front(), resolved.at(libraries.front())}).empty();
  std::erase_if(libraries, [&](const std::string& name) {
    if (resolved.contains(name))
      return fit_of(failed, {name, resolved.at(name)}, release) <= CopyFit::unknown;
    return has_toolkit && find_by(failed.linkage.missing, &MissingLibrary::name, name) == nullptr;
  });
  return libraries;
}

/// conda-forge's CUDA build, which brings its own libraries.
std::optional<Remedy> conda_cuda_build(const CheckContext& context, Remedy remedy) {
  if (context.python().manager != "conda" || context.has_vendor_runtime()) return std::nullopt;
  const AcceleratorsTable& table = context.knowledge.accelerators;
  const NvidiaDriver gpus = gpus_in_use(context);
  for (const CudaRelease& release : table.cuda) {
    const auto architectures = release.conda.find(context.platform());
    if (architectures == release.conda.end() ||
        gpu_misfit({release.major, architectures->second}, gpus, table))
      continue;
    remedy.needs.conda_build = {"onnxruntime=*=*cuda*", fmt::format("cuda-version={}", release.major)};
    if (const std::string versions = versions_for_gpus("cudnn", gpus, table); !versions.empty())
      remedy.needs.conda_build.push_back("cudnn" + versions);
    remedy.text.clear();
    // With no driver, conda needs a variable, which only a shell can set.
    remedy.manual = !context.facts.devices.nvidia;
    return remedy;
  }
  return std::nullopt;
}

/// Where pip would put NVIDIA's packages. Empty if they do not suit this environment.
std::string site_for_nvidia_wheels(const CheckContext& context) {
  const Interpreter& python = context.python();
  const Package* beside =
      context.runtime_package() != nullptr ? context.runtime_package() : context.environment.package("pip");
  std::string site = beside != nullptr && beside->installer != "conda" ? beside->location : "";
  for (const std::string& folder : python.search_path) {
    if (site.empty() && folder.ends_with("site-packages") && is_within(folder, python.prefix)) site = folder;
  }
  const bool has_wheels = context.facts.system.os == "linux" || python.wheel_tag.ends_with("win_amd64");
  return has_wheels && !context.is_externally_managed() && !context.has_vendor_runtime() &&
                 !is_in(site, context.user_directories())
             ? site
             : "";
}

}  // namespace

std::string versions_needed(const FailedProvider& failed, const std::string& library,
                            const CudaRelease& release) {
  const CudaLibrary* known = find_by(release.libraries_on(failed.os()), &CudaLibrary::name, library);
  return known == nullptr ? ""
                          : versions_for_gpus(known->package_name(), gpus_in_use(failed.context),
                                              failed.context.knowledge.accelerators);
}

std::vector<const Package*> owners_of(const FailedProvider& failed, const FoundLibrary& copy) {
  std::vector<const Package*> owners;
  for (const CudaRelease& release : failed.context.knowledge.accelerators.cuda) {
    const CudaLibrary* library = find_by(release.libraries_on(failed.os()), &CudaLibrary::name, copy.name);
    const Package* package =
        library != nullptr ? failed.context.environment.package(library->package_name()) : nullptr;
    if (package != nullptr && is_within(copy.path, path_in(package->location, library->folder)))
      owners.push_back(package);
  }
  return owners;
}

CopyFit fit_of(const FailedProvider& failed, const FoundLibrary& copy, const CudaRelease& release) {
  const AcceleratorsTable& table = failed.context.knowledge.accelerators;
  const CudaLibrary* library = find_by(release.libraries_on(failed.os()), &CudaLibrary::name, copy.name);
  if (table.cuda_of(copy.name) != 0 || library == nullptr) return CopyFit::fits;
  const std::string versions = versions_needed(failed, copy.name, release);
  const std::vector<const Package*> owners = owners_of(failed, copy);
  for (const Package* owner : owners) {
    if (owner->name != library->package_name()) return CopyFit::other_cuda;
  }
  if (!owners.empty())
    return satisfies(owners.front()->version, versions) ? CopyFit::fits : CopyFit::other_gpus;
  const std::vector<int> majors = cudas_of_folder(failed, copy);
  if (!majors.empty() && std::ranges::count(majors, release.major) == 0) return CopyFit::other_cuda;
  return majors.empty() || !versions.empty() ? CopyFit::unknown : CopyFit::fits;
}

const FoundLibrary* best_copy(const FailedProvider& failed, const std::string& name,
                              const CudaRelease* release, const Strings& folders) {
  const FoundLibrary* best = nullptr;
  std::tuple<bool, bool, bool> best_rank;
  for (const FoundLibrary& copy : failed.linkage.nearby) {
    if (copy.name != name) continue;
    const CopyFit fit = release != nullptr ? fit_of(failed, copy, *release) : CopyFit::fits;
    const std::tuple rank(copy.on_path, fit == CopyFit::fits, is_in(parent_of(copy.path), folders));
    if (fit > CopyFit::unknown || (best != nullptr && rank <= best_rank)) continue;
    best = &copy;
    best_rank = rank;
  }
  return best;
}

const CudaRelease* cuda_built_for(const FailedProvider& failed) {
  const AcceleratorsTable& table = failed.context.knowledge.accelerators;
  return table.cuda_release(table.cuda_of(failed.linkage));
}

bool may_run(const EnvironmentView& view, const CudaRelease& release) {
  return !gpu_misfit({release.major}, {.cuda = gpus_in_use(view).cuda}, view.knowledge.accelerators);
}

std::optional<Remedy> supply(const FailedProvider& failed, const Strings& libraries,
                             const CudaRelease* release) {
  Remedy remedy;
  Strings folders;
  for (const std::string& name : libraries) {
    const FoundLibrary* copy = best_copy(failed, name, release, folders);
    const CudaLibrary* wheel = release != nullptr && takes_nvidia_wheels(failed.context)
                                   ? find_by(release->libraries_on(failed.os()), &CudaLibrary::name, name)
                                   : nullptr;
    if (copy != nullptr && wheel != nullptr && fit_of(failed, *copy, *release) == CopyFit::unknown &&
        is_doubtful(failed, *wheel, *release))
      copy = nullptr;
    if (copy != nullptr) {
      if (!copy->on_path) add_once(folders, parent_of(copy->path));
      continue;
    }
    if (wheel == nullptr) return std::nullopt;
    add_once(remedy.needs.packages, requirement_for(failed.context, *wheel, gpus_in_use(failed.context)));
    const std::string folder = path_in(failed.context.runtime_package()->location, wheel->folder);
    if (!is_searched(failed, name, folder)) add_once(folders, folder);
  }
  if (!folders.empty()) add_to_path(failed.context, folders, remedy);
  return remedy;
}

std::optional<Remedy> switch_to_cuda(const FailedProvider& failed, const CudaRelease& release) {
  if (const Ecosystem& ecosystem = failed.context.ecosystem(); !ecosystem.registry_packages().empty())
    return ecosystem.change_runtime(failed.context, {.provider = failed.provider.name, .cuda = release.major})
        .front();
  if (!takes_nvidia_wheels(failed.context) || failed.provider.distributions.empty() || failed.proof.plugin)
    return std::nullopt;
  auto remedy = supply(failed, libraries_for_switch(failed, release), &release);
  if (!remedy) return std::nullopt;
  remedy->needs.merge({.packages = {kRuntime + release.runtimes},
                       .runtime_from = failed.provider.distributions,
                       .gpu_fits = true});
  remedy->text = std::string(trim(fmt::format("That build is for CUDA {}. {}", release.major, remedy->text)));
  return remedy;
}

std::vector<Remedy> builds_that_fit(const FailedProvider& failed) {
  std::vector<Remedy> remedies;
  for (const CudaRelease& release : failed.context.knowledge.accelerators.cuda) {
    auto remedy = may_run(failed.context, release) ? switch_to_cuda(failed, release) : std::nullopt;
    if (!remedy) continue;
    remedy->fallback = true;
    remedies.insert(&release == cuda_built_for(failed) ? remedies.begin() : remedies.end(), *remedy);
  }
  return remedies;
}

std::vector<Remedy> with_cuda_libraries(const CheckContext& context, const Remedy& remedy) {
  if (!context.environment.python || remedy.needs.runtime_from != Strings{kCudaDistribution}) return {remedy};
  const std::string site = site_for_nvidia_wheels(context);
  const NvidiaDriver gpus = gpus_in_use(context);
  std::vector<Remedy> remedies;
  for (const CudaRelease& release : context.knowledge.accelerators.cuda) {
    if (site.empty() || !may_run(context, release)) continue;
    Remedy whole{.needs = remedy.needs, .fallback = true};
    whole.needs.packages.push_back(kRuntime + release.runtimes);
    Strings folders;
    for (const CudaLibrary& library : release.libraries_on(context.facts.system.os)) {
      add_once(whole.needs.packages, requirement_for(context, library, gpus));
      add_once(folders, path_in(site, library.folder));
    }
    add_to_path(context, folders, whole);
    remedies.push_back(std::move(whole));
  }
  remedies.push_back(remedy);
  if (auto conda = conda_cuda_build(context, remedy)) remedies.insert(remedies.begin(), *conda);
  return remedies;
}

}  // namespace ortvet
