// Facts about a machine, and no verdicts. This is what is stored, sent, compared and used as a fixture.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/result.h"
#include "ortvet/devices.h"
#include "ortvet/environment.h"
#include "ortvet/host.h"
#include "ortvet/image.h"

namespace ortvet {

/// Raised only when an older ortvet would misread a snapshot. Adding a field does not raise it.
inline constexpr int kSnapshotSchema = 1;

/// The host name in an anonymous snapshot.
inline constexpr const char* kAnonymousHost = "anonymous";

struct ProbeFailure {
  /// "cpu", "system", "devices", "toolchains", "sdks", "discovery", "homes", or "scan" for all of them.
  std::string probe;
  std::string message;
  ORTVET_FIELDS(probe, message)

  bool hides_environments() const { return probe == "discovery" || probe == "scan"; }
};

/// A user's home directory, so that any machine can make this snapshot anonymous.
struct Home {
  std::string user;
  std::string path;
  bool operator==(const Home&) const = default;
  ORTVET_FIELDS(user, path)
};

/// What stays the same between two scans of an unchanged machine. Its hash is the snapshot's identity.
struct Facts {
  std::string hostname;
  Cpu cpu;
  System system;
  std::vector<Tool> toolchains;
  std::vector<Sdk> sdks;
  std::vector<Environment> environments;
  std::vector<ProbeFailure> failures;
  Devices devices;
  /// Long texts that many environments and machines share, each once, by its SHA-256.
  std::map<std::string, std::string> bulk;
  /// Only the home directories that the other facts mention.
  std::vector<Home> homes;
  /// Only the platform and the Python version of this machine are known.
  bool is_target_platform = false;
  /// Set if these are the facts of a container image, and not of a machine.
  std::optional<Image> image;
  ORTVET_FIELDS(hostname, ORTVET_AS(imagined) is_target_platform, cpu, system, devices, toolchains, sdks,
                environments, failures, homes, bulk, image)

  /// No machine was probed, so it is not known that any device is missing.
  bool lacks_machine() const { return is_target_platform || (image && !image->host); }

  /// The architecture of this system's own programs and compilers.
  const std::string& system_architecture() const {
    return system.userland ? *system.userland : cpu.architecture;
  }
};

struct Disk {
  std::string path;
  std::int64_t total_bytes = 0;
  std::int64_t free_bytes = 0;
  ORTVET_FIELDS(path, total_bytes, free_bytes)
};

/// What differs on every scan.
struct Readings {
  std::optional<std::int64_t> memory_available_bytes;
  std::vector<Disk> disks;
  std::map<std::string, std::int64_t> timings_ms;
  /// In the order of NvidiaDriver::gpus.
  std::vector<std::int64_t> gpu_free_bytes;
  /// By ModelTrial::id, and then in the order of its results.
  std::map<std::string, std::vector<TrialReadings>> trials;
  ORTVET_FIELDS(memory_available_bytes, disks, gpu_free_bytes, timings_ms, trials)
};

struct Snapshot {
  int schema = kSnapshotSchema;
  /// The version of ortvet that took the snapshot.
  std::string ortvet;
  std::string probed_at;
  Facts facts;
  Readings readings;
  ORTVET_FIELDS(schema, ortvet, probed_at, facts, readings)
};

std::string to_json(const Snapshot& snapshot, bool pretty = false);
Result<Snapshot> parse_snapshot(std::string_view json);
std::string facts_hash(const Facts& facts);

}  // namespace ortvet
