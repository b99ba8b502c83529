// The shapes of config/knowledge/*.toml. Those files say what each field means.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/strings.h"
#include "ortvet/fields.h"

namespace ortvet {

struct CatalogueEntry {
  std::string id;
  std::string summary;
  std::string explanation;
  Strings references;
  ORTVET_FIELDS(id, summary, explanation, references)
};

struct FindingsTable {
  std::string source;
  std::string date;
  std::vector<CatalogueEntry> finding;
  ORTVET_FIELDS(source, date, finding)
};

struct CpuFeature {
  std::string name;
  std::string family;
  Strings aliases;
  std::string meaning;
  ORTVET_FIELDS(name, family, aliases, meaning)
};

struct CpuAdvice {
  Strings with_any;
  Strings without;
  /// The text report gives the advice only for a model with one of these.
  Strings data_types{"int8", "uint8", "int4", "uint4"};
  std::string text;
  ORTVET_FIELDS(with_any, without, data_types, text)
};

struct CpuTable {
  std::string source;
  std::string date;
  std::vector<CpuFeature> feature;
  std::vector<CpuAdvice> advice;
  ORTVET_FIELDS(source, date, feature, advice)
};

struct BoardsTable {
  std::string source;
  std::string date;
  std::map<std::string, std::string> jetpack;
  std::map<std::string, std::string> cuda;
  ORTVET_FIELDS(source, date, jetpack, cuda)
};

struct Plugin {
  std::string distribution;
  std::string module;
  std::string runtime;
  bool intel_only = false;
  ORTVET_FIELDS(distribution, module, runtime, intel_only)
};

struct DeviceChoice {
  std::string device;
  std::string vendor;
  std::string runtimes;
  std::map<std::string, std::string> options;
  ORTVET_FIELDS(device, vendor, runtimes, options)
};

struct Provider {
  std::string name;
  Strings aliases;
  Strings distributions;
  std::vector<Plugin> plugins;
  std::string library;
  std::string vendor;
  std::string needs;
  std::string otherwise;
  Strings otherwise_on;
  std::string build_flag;
  std::string device;
  Strings other_devices;
  bool first_choice = false;
  bool remote = false;
  Strings optional_on;
  std::map<std::string, std::string> options;
  Strings device_types;
  std::string c_name;
  bool quantized = false;
  bool partial = false;
  bool sequential = false;
  Strings systems;
  std::string vendor_wheel;
  std::string index_option;
  std::vector<DeviceChoice> choose;
  std::map<std::string, std::string> unlisted_device_options;
  Strings cudnn_operators;
  std::string lists_nodes_in;
  ORTVET_FIELDS(name, aliases, distributions, plugins, library, vendor, needs, otherwise, build_flag, device,
                other_devices, first_choice, remote, optional_on, options, device_types, c_name, quantized,
                partial, sequential, systems, vendor_wheel, index_option, choose, unlisted_device_options,
                cudnn_operators, otherwise_on, lists_nodes_in)

  /// Some package on the index adds this provider.
  bool has_package() const { return !distributions.empty() || !plugins.empty(); }
  bool exists_on(std::string_view os) const { return systems.empty() || is_in(os, systems); }
  /// Whether a device, named as in ProviderDevice, is the default device. `proven` is the kind of device that
  /// the proof on the default device reported.
  bool is_default_device(const std::string& named, const std::optional<std::string>& proven) const {
    return named.empty() || named == "0" || named == proven.value_or(device);
  }
  /// Whose device it needs, for a device that is named as in ProviderDevice.
  const std::string& vendor_of(const std::string& named) const {
    const DeviceChoice* choice = find_by(choose, &DeviceChoice::device, named);
    return choice != nullptr ? choice->vendor : vendor;
  }
  /// Whether it can run on a "GPU" or an "NPU", by default or when a program asks.
  bool can_use(std::string_view kind) const { return device == kind || is_in(kind, other_devices); }
};

struct FallbackMessage {
  std::string reason;
  std::string match;
  ORTVET_FIELDS(reason, match)
};

struct AppOption {
  std::string package;
  std::string provider;
  std::string how;
  ORTVET_FIELDS(package, provider, how)
};

struct ProvidersTable {
  std::string source;
  std::string date;
  std::vector<Provider> provider;
  std::vector<FallbackMessage> fallback_message;
  std::vector<AppOption> app_option;
  ORTVET_FIELDS(source, date, provider, fallback_message, app_option)
};

struct Distribution {
  std::string name;
  std::string versions;
  bool training = false;
  bool ended = false;
  bool community = false;
  ORTVET_FIELDS(name, versions, training, ended, community)
};

struct OnnxVersions {
  int ir = 0;
  int opset = 0;
  /// The ai.onnx.ml opset.
  int ml = 0;
  ORTVET_FIELDS(ir, opset, ml)

  bool within(const OnnxVersions& other) const { return ir <= other.ir && opset <= other.opset; }
};

struct Bound {
  std::string package;
  std::string versions;
  std::string requirement;
  ORTVET_FIELDS(package, versions, requirement)
};

struct Baseline {
  std::string package;
  Strings features;
  std::string without;
  ORTVET_FIELDS(package, features, without)
};

struct SystemFloor {
  std::string os;
  std::string runtimes;
  std::string needs;
  ORTVET_FIELDS(os, runtimes, needs)
};

struct LongestPath {
  std::string package;
  std::string versions;
  int length = 0;
  ORTVET_FIELDS(package, versions, length)
};

struct MissingKernels {
  std::string runtimes;
  int since = 0;
  Strings operators;
  ORTVET_FIELDS(runtimes, since, operators)
};

struct NodePattern {
  std::string name;
  Strings with_any;
  Strings without;
  std::string runtimes;
  ORTVET_FIELDS(name, with_any, without, runtimes)
};

struct ReleasesTable {
  std::string source;
  std::string date;
  std::string dlpack;
  std::string numpy2;
  std::map<std::string, std::string> modules;
  std::map<std::string, std::string> conda_names;
  std::map<std::string, OnnxVersions> runtime_reads;
  std::map<std::string, OnnxVersions> onnx_writes;
  std::vector<Distribution> distribution;
  std::vector<Bound> bound;
  std::vector<Baseline> baseline;
  std::vector<MissingKernels> missing_kernels;
  std::vector<NodePattern> refusal;
  std::vector<NodePattern> locale_use;
  std::map<std::string, std::string> expands_to;
  std::vector<SystemFloor> floor;
  std::vector<LongestPath> longest_path;
  std::string vc_runtime;
  std::map<std::string, int> cuda_feeds;
  std::string thread_variable;
  std::map<std::string, int> ort_format;
  ORTVET_FIELDS(source, date, dlpack, numpy2, modules, conda_names, runtime_reads, onnx_writes, distribution,
                bound, baseline, missing_kernels, refusal, locale_use, expands_to, floor, longest_path,
                vc_runtime, cuda_feeds, thread_variable, ort_format)
};

}  // namespace ortvet
