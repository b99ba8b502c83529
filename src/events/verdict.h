// The parts of a report that events and a fleet's answers need.
#pragma once

#include "ortvet/fleet.h"
#include "ortvet/goal.h"

namespace ortvet {

/// A model that a device ran on one provider.
struct DeviceTrial {
  std::string model;
  std::string provider;
  bool has_run = false;
  /// As in Trial.
  std::string trial_id;
  std::size_t position = 0;
  /// As in HardwareLatency.
  std::string hardware;
};

struct Verdict {
  Status status = Status::unknown;
  std::string summary;
  std::vector<DeviceCause> causes;
  Strings runtimes;
  /// The verified ones, by their short names.
  Strings providers;
  Strings pythons;
  std::string architecture;
  std::string system;
  /// Only for a goal that needs trials.
  std::vector<DeviceTrial> trials;
  /// A hash of the status, the causes and the providers, without any sentence.
  std::uint64_t signature = 0;
  /// The facts were deleted while they were read. This says nothing about the device.
  bool is_outdated = false;

  static Verdict of(const Report& report, const Goal& goal);
  /// The verdict of a device that cannot be judged. `known` is the verdict of its last facts, if there are
  /// any.
  static Verdict of_stale(const Finding& stale_reason, const Verdict* known = nullptr);

  /// Equal for equal verdicts.
  std::string content() const;
};

/// The environments that affect the verdict. If the goal accepts any environment, only the best one counts.
std::vector<const EnvironmentVerdict*> deciding_environments(const Report& report, const Goal& goal);

/// The same in every process and on every system.
std::uint64_t stable_hash(std::string_view text);

}  // namespace ortvet
