// A hub's devices and their snapshots. Facts that many devices share are stored once, as a configuration.
#pragma once

#include "ortvet/protocol.h"
#include "store/connections.h"
#include "store/history.h"

namespace ortvet {

/// How far the clocks of two hubs may differ, in seconds.
inline constexpr std::int64_t kClockSlack = 60;

/// A snapshot taken apart, as hub/snapshot_split.h describes.
struct StoredSnapshot {
  std::string head;
  std::string configuration_hash;
  std::string configuration;
  /// Each as a JSON string, by its hash.
  std::map<std::string, std::string> texts;
};

struct Incoming {
  std::string device;
  Envelope envelope;
  /// As JSON.
  std::string readings;
  /// Absent in a heartbeat.
  std::optional<StoredSnapshot> snapshot;
};

/// The string views are valid only during the call that receives the row.
struct DeviceRow {
  std::string_view id;
  std::string_view name;
  /// ",key=value,key=value,".
  std::string_view labels;
  /// Empty before the device's first snapshot.
  std::string_view configuration;
  /// After this time the device is silent. 0 while the hub is known to lack the device's newest facts.
  std::int64_t due_at = 0;
  std::int64_t seen_at = 0;
  /// Why the hub refused the device's newest snapshot. Empty if the hub did not.
  std::string_view refusal;
  std::int64_t snapshot = 0;
  std::int64_t revoked_at = 0;
  std::int64_t enrolled_at = 0;
  /// Only if the selection asks for them.
  std::string_view readings;
};

struct DeviceSelection {
  Labels labels;
  /// Part of the name, the id or a label, in any case.
  std::string search;
  /// Absent for all devices, revoked or not.
  std::optional<bool> revoked = false;
  bool with_readings = false;
  /// Selects only these devices, even if they are revoked.
  std::optional<Strings> ids;
  /// With a count, devices come in order of name, starting after the name and id in `after`.
  std::int64_t count = 0;
  std::pair<std::string, std::string> after;
};

/// A snapshot that followed another.
struct Transition {
  std::string_view device;
  std::string_view name;
  std::int64_t from = 0;
  std::int64_t to = 0;
  std::string_view from_configuration;
  std::string_view to_configuration;
  std::int64_t received_at = 0;
};

/// Safe to call from any thread.
class FleetStore {
 public:
  struct Limits {
    std::int64_t devices = 0;
    /// The number of snapshots to keep for each device.
    std::int64_t history = 0;
  };
  FleetStore(Connections& connections, Limits limits);

  /// Enrolling the same device again changes nothing.
  Result<> enrol(const std::string& id, const std::string& secret_hash, const Enrolment& enrolment);
  Result<Receipt> accept(const Incoming& incoming);
  /// Makes the device unknown until it reports again. Nothing changes if it has reported since `began`, when
  /// the refused request began, in Unix seconds.
  Result<> note_refusal(const std::string& id, const std::string& reason, std::int64_t began);
  Result<> revoke(const std::string& id);
  Result<> forget(const std::string& id);

  struct Credential {
    std::string secret_hash;
    bool revoked = false;
  };
  Result<std::optional<Credential>> credential(const std::string& id);

  Result<> each_device(const DeviceSelection& selection, const std::function<void(const DeviceRow&)>& visit);
  /// The device with that id. Otherwise the devices with that name, and revoked ones only if there are no
  /// others.
  Result<Strings> ids_of(const std::string& id_or_name);

  struct Changes {
    std::int64_t last = 0;
    /// Absent if the changes since `after` are no longer stored.
    std::optional<Strings> devices;
  };
  /// The devices that changed since an earlier call, which returned `after` as its `last`. A heartbeat that
  /// comes in good time, and only moves `seen_at` and `due_at` forward, is no change.
  Result<Changes> changes(std::optional<std::int64_t> after);

  /// A device's snapshots from `first` to `last`, oldest first, with only their ids and hashes.
  Result<std::vector<HistoryEntry>> between(const std::string& device, std::int64_t first, std::int64_t last);
  /// Visits the newest transitions first, and skips revoked devices.
  Result<> each_transition(const Labels& labels, std::int64_t count,
                           const std::function<void(const Transition&)>& visit);

  Result<std::vector<HistoryEntry>> list(const std::string& device, std::int64_t before, std::int64_t count);
  Result<std::optional<StoredSnapshot>> snapshot(const std::string& device, std::int64_t sequence);
  // Both functions return an empty string for an unknown hash.
  Result<std::string> configuration(std::string_view hash);
  Result<std::string> text(std::string_view hash);

 private:
  Result<> record_changes(Database& database);

  Connections& connections_;
  Limits limits_;
  // Only the thread that writes uses the rest.
  /// The devices that the commit in progress has changed.
  Strings changed_;
  // Counting for each enrolment would take too long.
  std::int64_t devices_counted_ = 0;
  std::int64_t counted_at_ = 0;
};

}  // namespace ortvet
