// The JSON answers that exist only over HTTP. The OpenAPI document takes their schemas from here.
#pragma once

#include "ortvet/fleet.h"

namespace ortvet {

/// RFC 9457.
struct Problem {
  std::string type = "about:blank";
  std::string title;
  int status = 0;
  std::string detail;
  ORTVET_FIELDS(type, title, status, detail)
};

template <class Item>
struct Listing {
  std::vector<Item> items;
  /// The `cursor` that gives the next page.
  std::optional<std::string> next;
  ORTVET_FIELDS(items, next)
};

struct Health {
  std::string status = "ok";
  /// "failing" while nothing can be stored.
  std::string history = "ok";
  ORTVET_FIELDS(status, history)
};

/// What a client needs to offer the right questions.
struct About {
  /// "daemon" or "hub".
  std::string kind;
  std::string ortvet;
  /// The caller's role: "admin" or "reader".
  std::string role;
  bool needs_token = false;
  /// False when a daemon serves a snapshot from a file, and on a hub.
  bool live = true;
  // The values that `profile` and `require` accept.
  Strings profiles;
  Strings providers;
  Strings cpu_features;
  /// Why a daemon's last scan is not in its history.
  std::optional<std::string> history_problem;
  ORTVET_FIELDS(kind, ortvet, role, needs_token, live, profiles, providers, cpu_features, history_problem)
};

struct ScanResult {
  /// Both are absent if the scan could not be stored.
  std::optional<std::int64_t> snapshot;
  std::optional<bool> changed;
  std::string probed_at;
  ORTVET_FIELDS(snapshot, changed, probed_at)
};

struct ScanProgress {
  bool scanning = false;
  /// Counted in environments. The total is 0 until the environments have been discovered.
  std::int64_t done = 0;
  std::int64_t total = 0;
  ORTVET_FIELDS(scanning, done, total)
};

/// A period in which a machine's facts stayed the same.
struct TimelineEntry {
  std::int64_t id = 0;
  std::string facts_hash;
  std::string first_probed_at;
  std::string probed_at;
  /// The status with no goal, by today's knowledge tables.
  Status status = Status::unknown;
  std::string summary;
  /// What changed since the previous entry. Absent for the oldest entry.
  std::optional<std::string> change;
  /// The same without the id of any finding.
  std::optional<std::string> what_changed;
  /// The paths of the environments that changed.
  Strings environments;
  ORTVET_FIELDS(id, facts_hash, first_probed_at, probed_at, status, summary, change, what_changed,
                environments)
};

struct DevicePage {
  std::vector<DeviceSummary> items;
  /// As in Listing.
  std::optional<std::string> next;
  /// How many devices match, from the cursor on. Only with `total=true`.
  std::optional<std::int64_t> total;
  ORTVET_FIELDS(items, next, total)
};

/// Whether a dependency file installs on one platform, with one Python.
struct PlatformVerdict {
  std::string platform;
  std::string python;
  Status status = Status::unknown;
  std::string summary;
  ORTVET_FIELDS(platform, python, status, summary)
};

struct NewToken {
  std::string role;
  /// The token is shown only once.
  std::string token;
  ORTVET_FIELDS(role, token)
};

}  // namespace ortvet
