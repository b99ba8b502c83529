#include "diff/flat_facts.h"

#include <set>

#include "knowledge/knowledge.h"

#include "core/units.h"

namespace ortvet {
namespace {

/// Rounded, because the total changes a little from boot to boot.
std::string rough_gibibytes(std::optional<std::int64_t> bytes) {
  if (!bytes) return "";
  const double size = static_cast<double>(*bytes) / kGiB;
  return size < 2 ? fmt::format("{:.1f} GiB", size) : fmt::format("{:.0f} GiB", size);
}

std::string number_text(std::optional<int> number) { return number ? std::to_string(*number) : ""; }

class FactList {
 public:
  /// If two facts have the same name, the first is kept.
  void add(FlatFact fact) {
    if (names_.emplace(fact.kind, fact.name).second) facts_.push_back(std::move(fact));
  }
  void add_known(FlatFact fact) {
    if (!fact.value.empty()) add(std::move(fact));
  }
  FlatFacts take() { return std::move(facts_); }

 private:
  FlatFacts facts_;
  std::set<std::pair<std::string, std::string>> names_;
};

void add_system_facts(const System& system, FactList& list) {
  list.add_known({"system", "system", system.distribution.empty() ? system.os : system.distribution});
  list.add_known({"system", system.libc, system.libc_version, Subject::system(system.libc)});
  list.add_known({"system", "kernel", system.kernel});
  list.add_known({"system", "memory", rough_gibibytes(system.memory_bytes)});
  list.add_known({"system", "memory limit", rough_gibibytes(system.memory_limit_bytes)});
  list.add_known({"system", "container", system.container.value_or("")});
  list.add_known({"system", "WSL", number_text(system.wsl)});
  list.add_known(
      {"system", "32-bit system", system.userland.value_or(""), Subject::cpu(Subject::kArchitecture)});
  if (const auto& windows = system.windows) {
    list.add_known({"system", "Windows' own ONNX Runtime", windows->own_runtime.value_or(""),
                    Subject::system(Subject::kWindowsRuntime)});
    if (windows->long_paths == true)
      list.add({"system", "support for long paths", "", Subject::system(Subject::kLongPaths)});
  }
  if (system.english_locale == true)
    list.add({"system", "locale en_US.UTF-8", "", Subject::system(Subject::kLocale)});
  if (const auto& board = system.board) {
    list.add_known({"system", "board", board->model});
    list.add_known({"system", "L4T", board->l4t.value_or("")});
  }
}

void add_cpu_facts(const Cpu& cpu, FactList& list) {
  list.add_known({"cpu", "CPU", cpu.name});
  list.add_known({"cpu", "architecture", cpu.architecture, Subject::cpu(Subject::kArchitecture)});
  list.add_known({"cpu", "cores", number_text(cpu.online_cores), Subject::cpu(Subject::kCores)});
  if (cpu.allowed_cores != cpu.online_cores)
    list.add_known({"cpu", "allowed cores", number_text(cpu.allowed_cores), Subject::cpu(Subject::kCores)});
  if (cpu.quota_cores) list.add({"cpu", "CPU quota", fmt::format("{:.3g}", *cpu.quota_cores)});
  for (const auto& [name, present] : cpu.features) {
    if (present) list.add({"cpu", name, "", Subject::cpu(name)});
  }
}

void add_device_facts(const Devices& devices, FactList& list) {
  if (const auto& nvidia = devices.nvidia) {
    list.add({"device", "NVIDIA driver", nvidia->problem.value_or(nvidia->version),
              Subject::device(Subject::kDriver)});
    for (std::size_t i = 0; i < nvidia->gpus.size(); ++i)
      list.add({"device", fmt::format("GPU {}", i), nvidia->gpus[i].name, Subject::device(Subject::kGpu)});
  }
  for (const PciDevice& device : devices.pci)
    list.add({"device", fmt::format("{} {}", device.vendor, device.id),
              "driven by " + device.kernel_driver.value_or("nothing"), Subject::device(Subject::kDriver)});
  for (const Adapter& adapter : devices.adapters())
    list.add({"device", adapter.name, adapter.driver_version, Subject::device(Subject::kDriver)});
  for (const DeviceFile& file : devices.files)
    list.add({"device", file.path, "", Subject::device(file.path)});
}

void add_package_facts(const Environment& environment, FactList& list) {
  for (const Package& package : environment.packages) {
    const bool notable = package.direct || package.installer == "conda";
    list.add({"package", package.name,
              package.version + (!notable                       ? ""
                                 : package.installer == "conda" ? " (conda)"
                                                                : " (from a file)"),
              Subject::package(package.name)});
    if (!package.owns_runtime) continue;
    const Damage damage = package.damage.value_or(Damage{});
    list.add({"package", "files of " + package.name,
              package.damage
                  ? fmt::format("{} missing and {} changed", damage.missing.size(), damage.changed.size())
                  : "intact",
              Subject::package(package.name), true});
  }
}

void add_project_facts(const Project& project, FactList& list) {
  list.add({"project", "project manager", project.manager.text});
  list.add_known({"project", "lock", project.lock_file.value_or("")});
  if (!project.has_environment) list.add({"project", "project without an environment"});
  if (project.unreadable) list.add({"project", "unreadable project file"});
  for (const PinnedPackage& package : project.locked)
    list.add({"project", "locked " + package.name, package.version, Subject::package(package.name)});
  const auto add_declared = [&](const std::vector<DeclaredRequirement>& requirements, const char* what) {
    for (const DeclaredRequirement& requirement : requirements) {
      const std::string name = text_after(requirement.text, "", "[<>=!~ ");
      if (requirement.is_default)
        list.add({"project", fmt::format("{} {}", what, name), requirement.text, Subject::package(name)});
    }
  };
  add_declared(project.manifest.requirements, "requirement on");
  add_declared(project.manifest.constraints, "constraint on");
  add_declared(project.manifest.overrides, "override of");
  for (const std::string& name : project.manifest.excluded)
    list.add({"project", "exclusion of " + name, "", Subject::package(name)});
}

/// `prefix` is left off paths, so that two environments in different places can agree.
void add_library_facts(const std::optional<Linkage>& linkage, const std::string& prefix, FactList& list) {
  if (!linkage) return;
  for (const MissingLibrary& library : linkage->missing)
    list.add({"library", library.name, "missing", Subject::library(library.name), true});
  for (const auto& [name, path] : linkage->resolved)
    list.add({"library", name, is_within(path, prefix) ? "in the environment" : path, Subject::library(name),
              true});
}

void add_application_facts(const Application& application, FactList& list) {
  if (const auto& launcher = application.launcher)
    list.add_known({"context", launcher->name, launcher->version});
  for (const RuntimeCopy& copy : application.copies) {
    const Subject subject = Subject::package(copy.package);
    const std::string name = &copy == &application.copies.front() || copy.required_by.empty()
                                 ? copy.package
                                 : fmt::format("{} for {}", copy.package, copy.required_by.front());
    list.add({"package", name, copy.version, subject});
    list.add({"package", "files of " + name,
              !copy.damaged_files.empty()                   ? "damaged"
              : is_in(application.platform, copy.platforms) ? "intact"
                                                            : "for another platform",
              subject, true});
    for (const std::string& file : copy.provider_libraries)
      list.add({"library", file, "", Subject::library(file), true});
  }
  for (const RuntimeCopy& copy : application.listed)
    list.add({"project", "listed " + copy.title(), "", Subject::package(copy.package), true});
  for (const std::string& name : application.foreign_packages)
    list.add({"package", name, "for another platform", Subject::package(name)});
  if (const auto& directory = application.unpack_directory)
    list.add({"context", "temporary directory",
              directory->path + (directory->problem ? fmt::format(" ({})", directory->problem->text) : ""),
              Subject::file(directory->path)});
  if (application.links) add_library_facts(application.links->linkage, "", list);
}

void add_runtime_facts(const Environment& environment, const Runtime& runtime, FactList& list) {
  const std::string prefix = environment.python ? environment.python->prefix : "";
  const auto packages = environment.runtime_packages();
  if (packages.empty() && (!environment.application || environment.application->copies.empty()))
    list.add_known({"package", "onnxruntime", runtime.version, Subject::package("onnxruntime")});
  const std::string origin = runtime.import.origin.value_or("");
  if (environment.python && (packages.empty() || !is_within(origin, packages.front()->location)))
    list.add_known({"context", "import from", origin, Subject::file(origin)});
  for (const Proof& proof : runtime.proofs) add_library_facts(proof.linkage, prefix, list);
  for (const ProviderFiles& files : runtime.provider_files) add_library_facts(files.linkage, prefix, list);
  add_library_facts(runtime.linkage, prefix, list);
  if (const auto& taken = runtime.vc_runtime)
    list.add({"library", "Visual C++ runtime", taken->version, Subject::library(Subject::kVcRuntime)});
  if (environment.holds_runtime())
    list.add({"runtime", "ONNX Runtime", runtime.import.failure ? "not loading" : "loading", {}, true});
  list.add_known({"runtime", "highest IR version", number_text(runtime.max_ir_version), {}, true});
  list.add_known({"runtime", "highest opset", number_text(runtime.max_opset), {}, true});
}

void add_trial_facts(const ModelTrial& trial, FactList& list) {
  constexpr std::size_t kDigitsShown = 12;
  list.add({"model", trial.model, trial.model_id.substr(0, kDigitsShown), {}, true});
  for (const TrialResult& result : trial.results) {
    if (result.threads) continue;
    std::string outcome = result.failed_stage ? "failed at " + result.failed_stage->text : "ran";
    if (!result.failed_stage && result.provider != kCpuProvider && result.nodes && result.nodes->on_cpu > 0)
      outcome +=
          fmt::format(" with {} on the CPU", counted(static_cast<std::size_t>(result.nodes->on_cpu), "node"));
    list.add({"trial",
              fmt::format("{} on {}{}", trial.model, short_provider_name(result.provider),
                          result.requested_device ? ":" + *result.requested_device : ""),
              outcome});
  }
}

}  // namespace

FlatFacts machine_facts(const Facts& facts, bool from_programs) {
  FactList list;
  add_device_facts(from_programs ? facts.devices : Devices{facts.devices.pci, facts.devices.files}, list);
  add_system_facts(facts.system, list);
  add_cpu_facts(facts.cpu, list);
  if (facts.image) list.add_known({"context", "entry point", facts.image->program});
  for (const Tool& tool : facts.toolchains)
    list.add({"tool", tool.selected_by.empty() ? tool.path : tool.name,
              from_programs ? tool.version.value_or("") : "", Subject::tool(tool.name)});
  for (const Sdk& sdk : facts.sdks) {
    if (sdk.complete)
      list.add({"sdk", fmt::format("{} in {}", sdk.kind, sdk.path), sdk.version.value_or(""),
                Subject::sdk(sdk.kind)});
  }
  for (const ProbeFailure& failure : facts.failures)
    list.add({"runtime", fmt::format("failure of the {} probe", failure.probe)});
  return list.take();
}

FlatFacts environment_facts(const Environment& environment, const EnvironmentVerdict* verdict) {
  FactList list;
  if (const auto& python = environment.python) {
    list.add_known({"python", "Python", python->version, Subject::python(Subject::kVersion)});
    list.add_known(
        {"python", "Python's architecture", python->architecture, Subject::python(Subject::kArchitecture)});
    list.add_known({"python", "made by", python->manager});
  }
  add_package_facts(environment, list);
  if (environment.application) add_application_facts(*environment.application, list);
  if (environment.project) add_project_facts(*environment.project, list);
  const Context& context = environment.context;
  for (const auto& [name, value] : context.env) {
    if (name != "ORT_DISABLE_TELEMETRY")
      list.add({"variable", name, value.empty() ? "(empty)" : value, Subject::variable(name)});
  }
  list.add_known({"context", "user", context.user});
  list.add_known({"context", "working folder", context.cwd});
  if (context.preload_dlls) list.add({"context", "preload_dlls()"});
  for (const std::string& path : environment.denied_devices)
    list.add({"context", "ban on " + path, "", Subject::device(path)});
  if (environment.runtime) add_runtime_facts(environment, *environment.runtime, list);
  for (const ModelTrial& trial : environment.trials) add_trial_facts(trial, list);
  list.add({"runtime", "this environment", environment.failure ? "not probed" : "probed"});
  if (verdict == nullptr) return list.take();
  for (const ProviderVerdict& provider : verdict->providers)
    list.add({"provider",
              short_provider_name(provider.name) + " provider",
              std::string(name_of(provider.state)),
              {},
              provider.state == ProviderState::unverified});
  return list.take();
}

}  // namespace ortvet
