// A hub's answers about its devices. Their JSON forms are public.
#pragma once

#include "ortvet/report.h"

namespace ortvet {

/// Numbers of devices.
struct Tally {
  std::int64_t ok = 0;
  std::int64_t warning = 0;
  std::int64_t unknown = 0;
  std::int64_t error = 0;
  ORTVET_FIELDS(ok, warning, unknown, error)

  std::int64_t& of(Status status) {
    return status == Status::ok        ? ok
           : status == Status::warning ? warning
           : status == Status::unknown ? unknown
                                       : error;
  }
  bool operator==(const Tally&) const = default;
  std::int64_t total() const { return ok + warning + unknown + error; }
};

struct ValueCount {
  ORTVET_SCHEMA_NAME(Share)
  std::string value;
  std::int64_t devices = 0;
  ORTVET_FIELDS(value, devices)
};

/// A step that contains no text that a device supplied. In a command, the variable PYTHON is the interpreter
/// to fix.
struct GroupStep {
  std::string summary;
  /// Empty if the commands differ between devices. Each device's report has its own commands.
  Strings commands;
  bool automatic = false;
  ORTVET_FIELDS(summary, commands, automatic)
  auto operator<=>(const GroupStep&) const = default;
};

struct GroupPlan {
  /// The number of devices that have this plan.
  std::int64_t devices = 0;
  Shell shell = Shell::posix;
  std::vector<GroupStep> steps;
  ORTVET_FIELDS(devices, shell, steps)
};

struct DeviceName {
  std::string id;
  std::string name;
  ORTVET_FIELDS(id, name)
};

/// A warning or an error of one device.
struct DeviceCause {
  std::string id;
  std::optional<std::string> provider;
  Status status = Status::error;
  std::string title;
  ORTVET_FIELDS(id, provider, status, title)

  bool is_like(const DeviceCause& other) const { return id == other.id && provider == other.provider; }
};

/// The devices that share a finding. A device with several findings is in several groups.
struct FleetCause {
  std::string id;
  std::optional<std::string> provider;
  /// The status that the finding gives a device: "error", "unknown" or "warning".
  Status status = Status::error;
  /// From the catalogue.
  std::string summary;
  std::int64_t devices = 0;
  /// The finding's most common titles on the devices.
  std::vector<ValueCount> titles;
  std::vector<DeviceName> examples;
  /// The most common plan is first. Together the plans may not cover all the devices.
  std::vector<GroupPlan> plans;
  ORTVET_FIELDS(id, provider, status, summary, devices, titles, examples, plans)
};

/// Each list starts with the most common value, and has a length limit.
struct FleetDistribution {
  ORTVET_SCHEMA_NAME(Spread)
  /// "onnxruntime-gpu 1.20.1".
  std::vector<ValueCount> runtimes;
  /// Only verified providers.
  std::vector<ValueCount> providers;
  std::vector<ValueCount> pythons;
  std::vector<ValueCount> architectures;
  std::vector<ValueCount> systems;
  /// "site=lab2".
  std::vector<ValueCount> labels;
  ORTVET_FIELDS(runtimes, providers, pythons, architectures, systems, labels)
};

struct LatencyRange {
  double fastest = 0;
  double median = 0;
  double slowest = 0;
  ORTVET_FIELDS(fastest, median, slowest)
};

struct HardwareLatency {
  /// The name of the CPU or the GPU.
  std::string hardware;
  std::int64_t devices = 0;
  LatencyRange p50_ms;
  ORTVET_FIELDS(hardware, devices, p50_ms)
};

/// One model on one provider, on all the devices that tried it.
struct FleetTrial {
  std::string model;
  std::string provider;
  /// Numbers of devices.
  std::int64_t ran = 0;
  std::int64_t failed = 0;
  /// Over the devices on which the model ran.
  std::optional<LatencyRange> p50_ms;
  /// The most common hardware is first. The list has a length limit.
  std::vector<HardwareLatency> by_hardware;
  ORTVET_FIELDS(model, provider, ran, failed, p50_ms, by_hardware)
};

struct FleetReport {
  int schema = 1;
  Status status = Status::ok;
  std::string summary;
  std::string answered_at;
  std::string ortvet;
  std::string knowledge_date;
  std::int64_t devices = 0;
  /// The number of distinct configurations, ignoring device names.
  std::int64_t configurations = 0;
  Tally counts;
  /// Sorted by severity, and then by the number of devices.
  std::vector<FleetCause> causes;
  FleetDistribution distribution;
  /// Only for a profile with `try = true`.
  std::vector<FleetTrial> trials;
  /// Only for `upgrade`: how to upgrade the devices that can be upgraded. The most common plan is first.
  std::vector<GroupPlan> upgrades;
  ORTVET_FIELDS(schema, status, summary, answered_at, ortvet, knowledge_date, devices, configurations, counts,
                causes, ORTVET_AS(spread) distribution, trials, upgrades)
};

struct DeviceSummary {
  std::string id;
  std::string name;
  std::map<std::string, std::string> labels;
  Status status = Status::unknown;
  std::string summary;
  /// The ids of the device's warnings and errors.
  Strings causes;
  /// The device has missed three reports, or has not yet sent its newest facts.
  bool silent = false;
  bool revoked = false;
  /// By the hub's clock.
  std::string enrolled_at;
  std::optional<std::string> seen_at;
  Strings runtimes;
  Strings providers;
  std::string architecture;
  std::string system;
  ORTVET_FIELDS(id, name, labels, status, summary, causes, silent, revoked, enrolled_at, seen_at, runtimes,
                providers, architecture, system)
};

/// One regression, with all the devices that had it.
struct Regression {
  /// When a device last reported this regression.
  std::string at;
  /// "numpy 1.26.4 to 2.2.6; ort.numpy-abi appeared".
  std::string summary;
  Status was = Status::ok;
  Status became = Status::error;
  std::int64_t devices = 0;
  /// The most recent of these devices, with the ids of its two snapshots.
  DeviceName device;
  std::int64_t from = 0;
  std::int64_t to = 0;
  std::optional<std::string> profile;
  /// What appeared on that most recent device.
  std::vector<DeviceCause> causes;
  /// The summary without the finding: "numpy 1.26.4 to 2.2.6".
  std::string change;
  /// How many of the devices no longer have this regression.
  std::int64_t recovered = 0;
  ORTVET_FIELDS(at, summary, was, became, devices, device, from, to, profile, causes, change, recovered)
};

}  // namespace ortvet
