#include "checks/providers/devices.h"

#include "core/units.h"

namespace ortvet {
namespace {

std::vector<DeviceFile> files_of(const Facts& facts, const Strings& nodes) {
  std::vector<DeviceFile> files = facts.devices.files;
  std::erase_if(files, [&](const DeviceFile& file) {
    return std::ranges::none_of(nodes,
                                [&](const std::string& start) { return file.path.starts_with(start); });
  });
  return files;
}

std::vector<NvidiaGpu> gpus_of(const Facts& facts) {
  return facts.devices.nvidia ? facts.devices.nvidia->gpus : std::vector<NvidiaGpu>();
}

/// Whether Windows lists such a device. Empty if the list is not known.
std::optional<bool> has_adapter(const Facts& facts, const Vendor& vendor) {
  const auto& adapters = vendor.npu ? facts.devices.npus : facts.devices.gpus;
  if (!adapters) return std::nullopt;
  return std::ranges::any_of(*adapters, [&](const Adapter& adapter) {
    return vendor.name == "directx" ? adapter.directx12 != false
                                    : is_in(adapter.vendor, {vendor.name, vendor.maker});
  });
}

/// Whether a device file may be the vendor's.
bool has_device_file(const CheckContext& context, const Vendor& vendor) {
  const Facts& facts = context.facts;
  // NVIDIA's driver is asked for its GPUs, so a file that all vendors share adds nothing to its answer.
  const bool was_asked = vendor.name == "nvidia" && !facts.devices.nvidia && !context.is_files_only();
  return files_of(facts, vendor.nodes).size() > (was_asked ? files_of(facts, vendor.shared_nodes).size() : 0);
}

std::optional<Issue> no_windows_adapter(const FailedProvider& failed, const Vendor& vendor) {
  const Facts& facts = failed.context.facts;
  // A compute-only GPU is not a DirectX adapter, so trust the NVIDIA driver's list.
  if (has_adapter(facts, vendor) != false || (vendor.name == "nvidia" && !gpus_of(facts).empty()))
    return std::nullopt;
  Strings others;
  for (const Adapter& adapter :
       (vendor.npu ? facts.devices.npus : facts.devices.gpus).value_or(std::vector<Adapter>()))
    others.push_back(adapter.name + (adapter.directx12 == false ? " (no DirectX 12)" : ""));
  Issue issue{{.id = "ep.no-device"_id,
               .subjects = {Subject::device(vendor.name)},
               .title = fmt::format("No {} was found", vendor.device),
               .evidence = {others.empty() ? fmt::format("Windows lists no {}", vendor.npu ? "NPU" : "GPU")
                                           : "Windows lists " + prose_list(others)}},
              cpu_only_remedies(failed)};
  issue.remedies.push_back({.text = "Run on a machine that has such a device. " + vendor.windows_driver});
  return issue;
}

std::optional<Issue> no_driver_or_node(const FailedProvider& failed, const Vendor& vendor) {
  const Facts& facts = failed.context.facts;
  Strings lacking;
  for (const MissingLibrary& missing : failed.linkage.missing) {
    if (failed.context.knowledge.accelerators.is_driver(missing.name)) lacking.push_back(missing.name);
  }
  const bool devices_known =
      facts.system.os == "linux" && find_by(facts.failures, &ProbeFailure::probe, "devices") == nullptr;
  const bool is_listed = vendor.name == "nvidia" && !gpus_of(facts).empty();
  const bool no_files = devices_known && !is_listed && !has_device_file(failed.context, vendor);
  if (lacking.empty() && !no_files) return std::nullopt;

  const PciDevice* card = find_by(facts.devices.pci, &PciDevice::vendor, vendor.name);
  Issue issue{{.id = "ep.no-device"_id,
               .subjects = {Subject::device(vendor.name), Subject::device(Subject::kDriver)},
               .title = card == nullptr && no_files
                            ? fmt::format("No {} was found", vendor.device)
                            : fmt::format("The {}'s driver is not available", vendor.device)}};
  if (card != nullptr)
    issue.finding.evidence.push_back(
        fmt::format("the PCI bus shows {}, with {}", card->id,
                    card->kernel_driver ? "the kernel driver " + *card->kernel_driver : "no kernel driver"));
  if (no_files && !vendor.nodes.empty())
    issue.finding.evidence.push_back(failed.context.is_wsl()
                                         ? "Windows passes no such device and driver to WSL"
                                         : "there is no " + vendor.nodes.front());
  if (!lacking.empty()) issue.finding.evidence.push_back("missing driver libraries: " + prose_list(lacking));
  issue.remedies = cpu_only_remedies(failed);
  issue.remedies.push_back(
      {.text = (card == nullptr && no_files ? "Run on a machine that has such a device. " : "") +
               how_to_get_driver(failed.context, vendor)});
  return issue;
}

std::optional<Issue> denied(const FailedProvider& failed, const Vendor& vendor) {
  const Environment& environment = failed.context.environment;
  const std::vector<DeviceFile> files = files_of(failed.context.facts, vendor.nodes);
  if (files.empty() || !std::ranges::all_of(files, [&](const DeviceFile& file) {
        return is_in(file.path, environment.denied_devices);
      }))
    return std::nullopt;
  const DeviceFile& file = files.front();
  if (environment.context.groups_dropped) {
    Issue issue = inconclusive(
        failed.name() + " was not proven",
        {.message = fmt::format(
             "ortvet ran this environment without its owner's groups, and so could not open {}", file.path)});
    issue.remedies.push_back(
        {.text =
             "Configure this environment with its user, so that ortvet runs it with that user's groups."});
    return issue;
  }
  Issue issue{{.id = "ep.no-device"_id,
               .subjects = {Subject::device(vendor.name), Subject::device(file.path)},
               .title = fmt::format("{} may not use the {}", environment.context.user, vendor.device),
               .evidence = {fmt::format("{} belongs to the group {}", file.path, file.group)}}};
  if (is_in(file.group, {"video", "render"})) {
    issue.remedies.push_back({.text = "Join that group, then log in again. A container needs `--group-add`.",
                              .operations = {AddUserToGroup{environment.context.user, file.group}}});
  } else {
    issue.remedies.push_back(
        {.text = "Add a udev rule that gives the device file to one of this user's groups."});
  }
  return issue;
}

std::optional<Issue> hidden_by_variable(const FailedProvider& failed, const Vendor& vendor) {
  const auto& variables = failed.context.environment.context.env;
  const auto count =
      static_cast<std::int64_t>(vendor.name == "nvidia" ? gpus_of(failed.context.facts).size() : 0);
  for (const std::string& name : vendor.hides) {
    if (!variables.contains(name)) continue;
    // The list ends at its first entry that names no device.
    const std::string first(trim(text_after(variables.at(name), "", ",")));
    const auto index = parse_int(first);
    const bool names_none = index ? *index < 0 || (count > 0 && *index >= count)
                                  : !first.starts_with("GPU-") && !first.starts_with("MIG-");
    if (!names_none) continue;
    return Issue{{.id = "ep.no-device"_id,
                  .subjects = {Subject::device(vendor.name), Subject::variable(name)},
                  .title = fmt::format("{} hides every {}", name, vendor.device),
                  .evidence = {fmt::format("{}='{}'", name, variables.at(name))}},
                 {{.text = "Unset the variable, or set it to a device that exists.",
                   .operations = {UnsetVariable{name}}}}};
  }
  return std::nullopt;
}

std::optional<Issue> old_kernel_module(const FailedProvider& failed, const Vendor& vendor) {
  const auto& driver = failed.context.facts.devices.nvidia;
  const std::string problem = vendor.name == "nvidia" && driver ? driver->problem.value_or("") : "";
  if (!contains(problem, "mismatch")) return std::nullopt;
  Issue issue{
      {.id = "ep.no-device"_id,
       .subjects = {Subject::device(vendor.name), Subject::device(Subject::kDriver)},
       .title = fmt::format("The driver offers no {}", vendor.device),
       .evidence = failed.failure_text.evidence(FailureTag::driver_has_no_device)},
      {{.text = "Restart the machine: the driver was upgraded, and the old kernel module is still loaded."}}};
  issue.finding.evidence.push_back("the driver says: " + problem);
  return issue;
}

/// The CUDA toolkit has a stub of the driver's library, and cuda-compat has a newer one. Either can hide the
/// real library.
void add_foreign_driver_library(const FailedProvider& failed, Issue& issue) {
  const auto found = failed.linkage.resolved.find("libcuda.so.1");
  if (found == failed.linkage.resolved.end()) return;
  const std::string folder = parent_of(found->second);
  if (!passes_through(found->second, "stubs") && !passes_through(found->second, "compat")) return;
  issue.finding.evidence.push_back("libcuda.so.1 is loaded from " + folder);
  const auto& variables = failed.context.environment.context.env;
  const std::string name = "LD_LIBRARY_PATH";
  Strings folders = variables.contains(name) ? split(variables.at(name), ":") : Strings{};
  if (std::erase_if(folders, [&](const std::string& one) {
        return is_within(folder, one) && is_within(one, folder);
      }) == 0)
    return;
  issue.finding.related.push_back(Subject::variable(name));
  issue.remedies.insert(
      issue.remedies.begin(),
      {.text = fmt::format("Take {} out of {}, wherever your program is started.", folder, name),
       .operations = {folders.empty() ? Operation(UnsetVariable{name})
                                      : SetVariable{name, join(folders, ":")}}});
}

/// An error with which the driver refuses to start. Its signature has the title and the fixes.
std::optional<Issue> start_error(const FailedProvider& failed, const Vendor& vendor) {
  const Signature* signature = failed.failure_text.signature(FailureTag::driver_start_error);
  if (signature == nullptr) return std::nullopt;
  Issue issue{{.id = signature->id,
               .subjects = {Subject::device(vendor.name), Subject::device(Subject::kDriver)},
               .title = signature->title,
               .evidence = failed.failure_text.evidence(FailureTag::driver_start_error)}};
  for (const std::string& text : signature->fixes) issue.remedies.push_back({.text = text});
  add_foreign_driver_library(failed, issue);
  return issue;
}

std::optional<Issue> driver_offers_none(const FailedProvider& failed, const Vendor& vendor) {
  if (!failed.failure_text.has(FailureTag::driver_has_no_device)) return std::nullopt;
  Issue issue{{.id = "ep.no-device"_id,
               .subjects = {Subject::device(vendor.name), Subject::device(Subject::kDriver)},
               .title = fmt::format("The driver offers no {}", vendor.device),
               .evidence = failed.failure_text.evidence(FailureTag::driver_has_no_device)},
              {{.text = how_to_get_driver(failed.context, vendor)}}};
  const auto& driver = failed.context.facts.devices.nvidia;
  if (driver && driver->problem && vendor.name == "nvidia")
    issue.finding.evidence.push_back("the driver says: " + *driver->problem);
  return issue;
}

/// The provider itself says that it has no device.
Issue provider_finds_none(const FailedProvider& failed) {
  const Provider& provider = failed.provider;
  const Vendor* vendor = failed.vendor();
  Issue issue{{.id = "ep.no-device"_id,
               .subjects = {Subject::provider(provider.name)},
               .title = failed.name() + " finds no device that it supports",
               .evidence = failed.failure_text.evidence(FailureTag::no_device)},
              cpu_only_remedies(failed)};
  const Plugin* plugin = find_by(provider.plugins, &Plugin::module, failed.proof.plugin.value_or(""));
  if (plugin != nullptr) issue.finding.related = {Subject::package(plugin->distribution)};
  if (plugin != nullptr && plugin->intel_only && vendor == nullptr) {
    issue.remedies.push_back({{.runtime_from = provider.distributions},
                              "That wheel runs on any x86-64 CPU. The plugin offers only Intel's devices."});
  }
  if (vendor != nullptr && vendor->name != provider.vendor) {
    issue.finding.title = fmt::format("{} finds no {}", failed.name(), vendor->device);
    issue.remedies.push_back({.text = how_to_get_driver(failed.context, *vendor)});
  } else {
    issue.remedies.push_back({.text = provider.needs.empty()
                                          ? "Run on a machine that has a supported device and its driver."
                                          : fmt::format("The provider needs {}.", provider.needs)});
  }
  return issue;
}

}  // namespace

bool has_device_of(const Facts& facts, const Vendor& vendor) {
  return find_by(facts.devices.pci, &PciDevice::vendor, vendor.name) != nullptr ||
         files_of(facts, vendor.nodes).size() > files_of(facts, vendor.shared_nodes).size() ||
         has_adapter(facts, vendor) == true || (vendor.name == "nvidia" && !gpus_of(facts).empty());
}

bool may_have_device(const Facts& facts, const std::string& kind) {
  const Devices& devices = facts.devices;
  if (facts.system.is_windows()) {
    const auto& adapters = kind == "GPU" ? devices.gpus : devices.npus;
    return !adapters || !adapters->empty() || (kind == "GPU" && devices.nvidia);
  }
  return facts.lacks_machine() || facts.system.os != "linux" ||
         find_by(facts.failures, &ProbeFailure::probe, "devices") != nullptr || !devices.pci.empty() ||
         !devices.files.empty() || devices.nvidia;
}

std::string how_to_get_driver(const EnvironmentView& view, const Vendor& vendor) {
  if (view.facts.system.is_windows()) return vendor.windows_driver;
  if (view.is_wsl() && !vendor.wsl_driver.empty()) return vendor.wsl_driver;
  return view.is_jetson() && !vendor.jetson_driver.empty() ? vendor.jetson_driver : vendor.driver;
}

std::vector<Remedy> cpu_only_remedies(const FailedProvider& failed) {
  const CheckContext& context = failed.context;
  const Vendor* vendor = failed.vendor();
  const bool has_one = vendor != nullptr &&
                       (has_device_of(context.facts, *vendor) ||
                        (context.facts.system.is_windows() && has_adapter(context.facts, *vendor) != false));
  const auto wants_one = [&](const std::string& name) {
    return context.knowledge.provider(name) != nullptr && name != kCpuProvider;
  };
  if (has_one || std::ranges::any_of(context.goal.providers, wants_one)) return {};
  const Package* package = context.runtime_package();
  if (failed.proof.plugin)
    return {{.text = "If this machine is not meant to have such a device, uninstall the plugin."}};
  if (context.ecosystem().registry_packages().size() > 1) {
    std::vector<Remedy> remedies = context.ecosystem().change_runtime(context, {.provider = kCpuProvider});
    remedies.front().text =
        "That is the package for the CPU. Take it if this machine is not meant to have such a device.";
    remedies.front().manual = true;
    return remedies;
  }
  if (package == nullptr || package->installer == "conda" || context.has_vendor_runtime() ||
      context.goal.training) {
    return {{.text = "If this machine is not meant to have such a device, use a build for the CPU."}};
  }
  return {{{.runtime_from = Strings{"onnxruntime"}},
           "That is the build for the CPU, because this machine has no device for the provider."}};
}

std::optional<Issue> device_not_found(const FailedProvider& failed) {
  const Vendor* vendor = failed.vendor();
  const Facts& facts = failed.context.facts;
  if (vendor == nullptr || (facts.image && (!facts.image->host || failed.is_for_target_gpu())))
    return std::nullopt;
  if (auto found = no_windows_adapter(failed, *vendor)) return found;
  return no_driver_or_node(failed, *vendor);
}

std::optional<Issue> no_device(const FailedProvider& failed) {
  if (auto found = device_not_found(failed)) return found;
  if (const Vendor* vendor = failed.vendor()) {
    for (const auto cause :
         {denied, hidden_by_variable, old_kernel_module, start_error, driver_offers_none}) {
      if (auto found = cause(failed, *vendor)) return found;
    }
  }
  if (failed.proof.failed_stage != "device" && !failed.failure_text.has(FailureTag::no_device))
    return std::nullopt;
  return provider_finds_none(failed);
}

std::optional<Issue> no_device_with_number(const FailedProvider& failed) {
  const std::vector<NvidiaGpu> gpus = cuda_devices_of(failed.context);
  const auto number = parse_int(failed.device());
  if (failed.provider.vendor != "nvidia" || failed.is_for_target_gpu() || !number || gpus.empty() ||
      *number < std::ssize(gpus))
    return std::nullopt;
  Issue issue{
      {.id = "ep.no-device"_id,
       .subjects = {Subject::device(failed.provider.vendor), Subject::device(failed.device())},
       .title = fmt::format("There is no GPU {}: CUDA lists {}", *number, counted(gpus.size(), "GPU"))},
      {{.text = "Use one of these GPUs. Their numbers start at 0."}}};
  for (std::size_t i = 0; i < gpus.size(); ++i)
    issue.finding.evidence.push_back(fmt::format("GPU {} is {}", i, gpus[i].name));
  const auto& variables = failed.context.environment.context.env;
  if (const auto visible = variables.find("CUDA_VISIBLE_DEVICES"); visible != variables.end()) {
    issue.finding.evidence.push_back(fmt::format("{}='{}'", visible->first, visible->second));
    issue.remedies.push_back(
        {.text = "Let the program see every GPU.", .operations = {UnsetVariable{visible->first}}});
  }
  return issue;
}

bool add_device_caveat(const FailedProvider& failed, Issue& issue) {
  const auto further =
      failed.context.facts.lacks_machine() || failed.is_for_target_gpu() ? std::nullopt : no_device(failed);
  if (!further || further->unknown) return false;
  std::ranges::copy(further->finding.subjects, std::back_inserter(issue.finding.related));
  issue.finding.related.push_back(Subject::device(Subject::kGpu));
  add_once(issue.finding.evidence, "also: " + further->finding.title);
  for (Remedy& remedy : issue.remedies) remedy.lacks_device = true;
  return true;
}

std::optional<Issue> out_of_memory(const FailedProvider& failed) {
  const bool is_reported = failed.failure_text.has(FailureTag::out_of_memory);
  if (!is_reported) return std::nullopt;
  Issue issue{
      {.id = "ep.out-of-memory"_id,
       .subjects = {Subject::provider(failed.provider.name)},
       .title = failed.name() + " has too little free memory even for a tiny model",
       .evidence = failed.failure_text.evidence(FailureTag::out_of_memory)},
      {{.text = "Stop or wait for the programs that hold the device's memory, or choose another device."}}};
  const std::vector<NvidiaGpu> gpus = gpus_of(failed.context.facts);
  const auto& free = failed.context.readings.gpu_free_bytes;
  for (std::size_t i = 0; failed.provider.vendor == "nvidia" && i < std::min(gpus.size(), free.size()); ++i) {
    if (free[i] >= 0)
      issue.finding.evidence.push_back(
          fmt::format("GPU {}, {}, has {} MiB free", i, gpus[i].name, free[i] / std::int64_t{kMiB}));
  }
  return issue;
}

}  // namespace ortvet
