// The machine that a request is about: a daemon's own, or one of a hub's devices. Both share their handlers.
#pragma once

#include <memory>

#include "daemon/monitor.h"
#include "http/history_diff.h"
#include "http/message.h"
#include "ortvet/report.h"
#include "store/history.h"

namespace ortvet {

struct Service;

struct SnapshotView {
  /// Null if no snapshot can be read.
  std::shared_ptr<const Snapshot> snapshot;
  /// The snapshot's id in the history, if it is stored.
  std::optional<std::int64_t> id;
  std::string confirmed_at;
  /// Why the snapshot is missing or may be out of date.
  std::optional<Finding> stale_reason;
  /// The number of this daemon's scan, if the snapshot is the current one.
  std::optional<std::int64_t> scan;
};

class SnapshotSource {
 public:
  static Result<std::unique_ptr<SnapshotSource>> of(const Request& request, Service& service);

  SnapshotSource() = default;
  SnapshotSource(const SnapshotSource&) = delete;
  SnapshotSource& operator=(const SnapshotSource&) = delete;
  virtual ~SnapshotSource() = default;

  /// A daemon waits for installs in the selected environments.
  virtual Result<SnapshotView> current(const Monitor::Selection& selection) = 0;
  virtual EnvironmentChoice environment_choice() const = 0;
  /// The same as History's functions.
  virtual Result<std::vector<HistoryEntry>> list(std::int64_t before, std::int64_t count) = 0;
  virtual Result<std::optional<std::string>> document(std::int64_t id) = 0;

  // For these functions, a missing snapshot is an error.
  Result<std::string> past_document(std::int64_t id);
  Result<Snapshot> past(std::int64_t id);
  /// `name` is an id or "latest". The result always has a snapshot.
  Result<SnapshotView> named(const std::string& name);
};

}  // namespace ortvet
