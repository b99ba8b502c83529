// A report with everything that the dashboard would otherwise have to phrase or decide itself. This is a
// format of its own, so that the report's JSON and the gate do not carry or compute it.
#pragma once

#include "render/fact_rows.h"

namespace ortvet {

inline constexpr const char* kDashboardFormat = "dashboard";

struct EnvironmentFacts {
  /// The runtime and the Python, in a few words.
  std::string subtitle;
  /// The dashboard lists only its path, and hides its findings.
  bool irrelevant = false;
  FactRows rows;
  ORTVET_FIELDS(subtitle, irrelevant, rows)
};

struct MachineFacts {
  FactRows system;
  FactRows cpu;
  FactRows devices;
  FactRows tools;
  ORTVET_FIELDS(system, cpu, devices, tools)
};

struct DashboardReport {
  Report report;
  FactRows model;
  /// Keyed by environment id.
  std::map<std::string, EnvironmentFacts> environments;
  /// The id of the environment that a daemon's gate judges when none is named, if there is exactly one. For a
  /// log, it is the environment that the log was held against.
  std::optional<std::string> default_environment;
  MachineFacts machine;
  /// The id of the snapshot that was judged, if it is stored.
  std::optional<std::int64_t> snapshot;
  ORTVET_FIELDS(report, model, environments, default_environment, machine, snapshot)
};

DashboardReport dashboard_report(const Report& report, std::optional<std::string> default_environment);

}  // namespace ortvet
