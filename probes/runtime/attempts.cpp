#include "probes/runtime/attempts.h"

#include "formats/python/requirement.h"

namespace ortvet {
namespace {

bool has_device_file(const LinkageScope& scope, const std::string& vendor_name) {
  const Vendor* vendor = find_by(scope.knowledge.accelerators.vendor, &Vendor::name, vendor_name);
  return vendor != nullptr && std::ranges::any_of(vendor->nodes, [&](const std::string& start) {
           return !scope.host.matching(start + "*").empty();
         });
}

/// The first choice that suits this release. With no kind, a choice for any kind of device counts.
const DeviceChoice* choice_for(const LinkageScope& scope, const Provider& provider, const std::string& kind) {
  const auto found = std::ranges::find_if(provider.choose, [&](const DeviceChoice& choice) {
    return (kind.empty() || choice.device == kind) && satisfies(scope.runtime_version, choice.runtimes);
  });
  return found == provider.choose.end() ? nullptr : &*found;
}

void choose(const DeviceChoice& choice, Attempt& attempt) {
  for (const auto& [name, value] : choice.options) attempt.provider.options[name] = value;
  attempt.chosen_device = choice.device;
}

Attempt attempt_for(const LinkageScope& scope, const Provider& provider) {
  Attempt attempt{
      {.provider = provider, .model = provider.quantized ? ProofKind::quantized : ProofKind::standard}};
  // Without the device, the placeholder would be a simulator.
  if (!has_device_file(scope, provider.vendor)) attempt.provider.unlisted_device_options.clear();
  return attempt;
}

Strings provider_libraries_in(const FileSystem& files, const std::string& folder) {
  const std::string extension = kWindows ? ".dll" : files.is_linux() ? ".so" : ".dylib";
  const Strings usual = files.matching_paths(folder, "*onnxruntime_providers_*" + extension);
  return usual.empty() ? files.matching_paths(folder, "*onnxruntime_*_ep" + extension) : usual;
}

std::vector<Attempt> plugins_in(const LinkageScope& scope) {
  std::vector<Attempt> attempts;
  for (const std::string& folder : scope.package_folders) {
    for (const std::string& module : scope.host.files->list(folder)) {
      if (!module.starts_with("onnxruntime_") || find_by(attempts, &Attempt::plugin, module) != nullptr)
        continue;
      const auto& known = scope.knowledge.providers.provider;
      const auto provider = std::ranges::find_if(known, [&](const Provider& one) {
        return find_by(one.plugins, &Plugin::module, module) != nullptr;
      });
      if (provider == known.end() && !module.starts_with("onnxruntime_ep_")) continue;
      // Some packages of such a name are empty placeholders.
      const Strings libraries = provider_libraries_in(*scope.host.files, absolute_path(module, folder));
      if (libraries.empty() && (provider == known.end() ||
                                !scope.host.files->is_file(fmt::format("{}/{}/__init__.py", folder, module))))
        continue;
      Attempt& attempt = attempts.emplace_back(attempt_for(
          scope, provider != known.end() ? *provider : Provider{.name = module, .partial = true}));
      attempt.plugin = module;
      if (!libraries.empty()) attempt.library = libraries.front();
    }
  }
  return attempts;
}

/// Empty if ortvet knows no way to choose that device.
std::optional<Attempt> on_device(const LinkageScope& scope, Attempt attempt, const std::string& device) {
  Provider& provider = attempt.provider;
  attempt.requested_device = device;
  if (const auto index = parse_int(device)) {
    if (provider.index_option.empty() || !attempt.plugin.empty()) return std::nullopt;
    provider.options[provider.index_option] = device;
    attempt.device_index = static_cast<int>(*index);
  } else if (!attempt.plugin.empty()) {
    provider.device_types = {device};
    provider.unlisted_device_options.clear();
  } else if (const DeviceChoice* choice = choice_for(scope, provider, device)) {
    choose(*choice, attempt);
  } else {
    return std::nullopt;
  }
  return attempt;
}

}  // namespace

std::vector<Attempt> default_attempts(const LinkageScope& scope, const Runtime& runtime, bool with_plugins) {
  const std::string os = lower(scope.host.kernel().name);
  std::vector<Attempt> attempts;
  for (const std::string& name : runtime.providers) {
    const Provider* known = scope.knowledge.provider(name);
    if (name == ProofSetup().provider.name || (known != nullptr && known->remote)) continue;
    Attempt attempt = attempt_for(scope, known != nullptr ? *known : Provider{.partial = true});
    attempt.provider.name = name;
    if (!attempt.provider.library.empty())
      attempt.library =
          absolute_path(library_name_on(os, attempt.provider.library), parent_of(runtime.binary));
    for (auto& [option, value] : attempt.provider.options) value = library_name_on(os, value);
    if (const DeviceChoice* choice = choice_for(scope, attempt.provider, "")) choose(*choice, attempt);
    attempts.push_back(attempt);
  }
  for (const Attempt& plugin : with_plugins ? plugins_in(scope) : std::vector<Attempt>()) {
    if (!is_in(plugin.provider.name, runtime.providers)) attempts.push_back(plugin);
  }
  return attempts;
}

std::vector<Attempt> device_attempts(const LinkageScope& scope, const Runtime& runtime, const Target& target,
                                     const Attempt& first, const Proof& proof) {
  const Provider& provider = first.provider;
  Strings devices;
  for (const ProviderDevice& named : target.devices) {
    if (named.provider == provider.name) add_once(devices, named.device);
  }
  const bool takes_every_gpu = target.all_gpus && provider.vendor == "nvidia" && proof.provider_loaded();
  for (std::size_t i = 0; takes_every_gpu && i < runtime.cuda_devices.size(); ++i)
    add_once(devices, std::to_string(i));
  for (const DeviceChoice& choice : provider.choose) {
    // Windows has no device files.
    if (!proof.failed_stage && (choice.vendor.empty() || kWindows || has_device_file(scope, choice.vendor)))
      add_once(devices, choice.device);
  }
  std::vector<Attempt> attempts;
  for (const std::string& device : devices) {
    if (provider.is_default_device(device, proof.device)) continue;
    if (auto attempt = on_device(scope, first, device)) attempts.push_back(*std::move(attempt));
  }
  return attempts;
}

std::optional<Attempt> attempt_of(const LinkageScope& scope, const Runtime& runtime, const Proof& proof) {
  if (proof.provider == kCpuProvider) return Attempt();
  for (const Attempt& attempt : default_attempts(scope, runtime, proof.plugin.has_value())) {
    if (proof.plugin ? attempt.plugin != *proof.plugin : attempt.provider.name != proof.provider) continue;
    return proof.requested_device ? on_device(scope, attempt, *proof.requested_device) : attempt;
  }
  return std::nullopt;
}

Strings preparing_steps(const RuntimeChild& child, const Attempt& attempt, bool preloads) {
  Strings steps{"import"};
  if (preloads && child.is_python()) steps.emplace_back("preload");
  if (!attempt.plugin.empty()) steps.insert(steps.end(), {"plugin", "register", "device"});
  return steps;
}

}  // namespace ortvet
