// What a hub or a daemon tells an operator without being asked. The JSON forms are public.
#pragma once

#include "ortvet/fleet.h"

namespace ortvet {

/// Only a webhook gets a `summary`.
ORTVET_ENUM(EventKind, regressed, recovered, silent, summary)

struct Event {
  /// Rises with time, and is never used again.
  std::int64_t id = 0;
  std::string at;
  EventKind kind = EventKind::regressed;
  /// A daemon's own machine has its host name, and an empty id.
  DeviceName device;
  std::map<std::string, std::string> labels;
  /// Absent for the verdict with no goal.
  std::optional<std::string> profile;
  /// What appeared, or for `recovered`, what has gone.
  std::vector<DeviceCause> causes;
  /// "numpy 1.26.4 to 2.2.6". Absent if nothing is known to have changed.
  std::optional<std::string> change;
  Status was = Status::ok;
  Status became = Status::error;
  /// The ids of the two snapshots, if a snapshot changed.
  std::optional<std::int64_t> from;
  std::optional<std::int64_t> to;
  /// A `regressed` or `silent` event is open until the device recovers.
  bool open = false;
  std::optional<std::int64_t> recovered_by;
  std::optional<std::string> recovered_at;
  /// For `recovered`: the events that it closes.
  std::vector<std::int64_t> closes;
  ORTVET_FIELDS(id, at, kind, device, labels, profile, causes, change, was, became, from, to, open,
                recovered_by, recovered_at, closes)
};

/// Events of one kind, with one profile and the same causes. The titles and the change are the first event's.
struct EventGroup {
  EventKind kind = EventKind::regressed;
  std::optional<std::string> profile;
  std::vector<DeviceCause> causes;
  std::optional<std::string> change;
  std::int64_t events = 0;
  std::vector<DeviceName> examples;
  ORTVET_FIELDS(kind, profile, causes, change, events, examples)
};

/// Stands for the events that a webhook did not get one by one.
struct EventSummary {
  /// From the same sequence as the ids of events.
  std::int64_t id = 0;
  std::string at;
  EventKind kind = EventKind::summary;
  std::int64_t events = 0;
  std::int64_t devices = 0;
  /// The ids of the first and the last of those events.
  std::int64_t first = 0;
  std::int64_t last = 0;
  /// The largest is first. The list has a length limit.
  std::vector<EventGroup> groups;
  ORTVET_FIELDS(id, at, kind, events, devices, first, last, groups)
};

struct WebhookState {
  /// The receiver's host, and a hash. The URL itself is often a secret.
  std::string name;
  std::string format;
  /// Numbers of messages.
  std::int64_t delivered = 0;
  std::int64_t pending = 0;
  /// Removed from a full outbox before the receiver took them.
  std::int64_t dropped = 0;
  std::int64_t failures = 0;
  std::optional<std::string> delivered_at;
  /// Why the last attempt failed, if it did.
  std::optional<std::string> problem;
  ORTVET_FIELDS(name, format, delivered, pending, dropped, failures, delivered_at, problem)
};

/// A policy's counts from this time until the next sample.
struct PolicySample {
  std::string at;
  Tally counts;
  ORTVET_FIELDS(at, counts)
};

struct PolicyState {
  /// Absent for the verdict with no goal.
  std::optional<std::string> profile;
  std::map<std::string, std::string> labels;
  Status status = Status::unknown;
  std::string summary;
  Tally counts;
  std::int64_t open_events = 0;
  /// Oldest first.
  std::vector<PolicySample> history;
  ORTVET_FIELDS(profile, labels, status, summary, counts, open_events, history)
};

}  // namespace ortvet
