// Stores events, each device's standing, and the outbox of the webhooks.
//
// One commit holds an event, the standing that it led to, and its message for the webhooks. So after a crash,
// the same snapshots are judged again, and no event is lost or doubled. Only one hub writes at a time: see
// Lease.
#pragma once

#include "ortvet/events.h"
#include "ortvet/protocol.h"
#include "store/shared_database.h"

namespace ortvet {

struct OpenEvent {
  std::int64_t id = 0;
  std::vector<DeviceCause> causes;
  ORTVET_FIELDS(id, causes)
};

/// How a device last did on one policy.
struct PolicyStanding {
  Status status = Status::ok;
  std::vector<DeviceCause> causes;
  /// Each provider that was ever verified. Only for the verdict with no goal.
  Strings providers;
  std::vector<OpenEvent> open;
  ORTVET_FIELDS(status, causes, providers, open)
};

/// Enough of a standing to tell whether the device must be judged again.
struct StandingMark {
  /// The last snapshot that was judged.
  std::int64_t snapshot = 0;
  /// Changes when any of the device's verdicts does. 0 if the device has never been judged.
  std::int64_t signature = 0;
  bool is_silent = false;
  bool operator==(const StandingMark&) const = default;
};

struct Standing {
  StandingMark mark;
  /// By profile. The verdict with no goal has the empty name.
  std::map<std::string, PolicyStanding> policies;
  std::optional<OpenEvent> silence;
  ORTVET_FIELDS(policies, silence)
};

/// Tells afterwards what changed in a policy.
struct PolicyHashes {
  std::string settings;
  std::string files;
  bool operator==(const PolicyHashes&) const = default;
  ORTVET_FIELDS(settings, files)
};

struct EventWriterState {
  std::int64_t last_id = 0;
  /// The events that wait for the next summary.
  EventSummary held;
  /// The policies by which all devices have been judged.
  std::map<std::string, PolicyHashes> policies;
  ORTVET_FIELDS(last_id, held, policies)
};

struct EventCommit {
  std::vector<Event> events;
  /// Open events that no longer apply, for example because their device was revoked.
  std::vector<std::int64_t> withdrawn;
  /// By device. An absent standing is deleted.
  std::map<std::string, std::optional<Standing>> standings;
  /// For the webhooks, as JSON.
  Strings messages;
};

struct EventSelection {
  std::optional<std::string> kind;
  /// Empty for the verdict with no goal.
  std::optional<std::string> profile;
  std::optional<std::string> device;
  Labels labels;
  std::optional<bool> open;
  /// With `after`, the oldest event comes first. Otherwise the newest does.
  std::optional<std::int64_t> after;
  std::optional<std::int64_t> before;
  std::int64_t count = 0;
};

/// Safe to call from any thread.
class EventStore {
 public:
  /// Keeps the newest `limit` events, and as many messages.
  EventStore(SharedDatabase database, std::int64_t limit) : database_(std::move(database)), limit_(limit) {}

  Result<std::vector<Event>> list(const EventSelection& selection) const;
  /// By profile and kind.
  using OpenCounts = std::map<std::pair<std::string, std::string>, std::int64_t>;
  Result<OpenCounts> count_open() const;

  Result<EventWriterState> writer_state() const;
  Result<> each_mark(const std::function<void(std::string_view device, const StandingMark&)>& visit) const;
  /// Leaves out the devices that have none.
  Result<std::map<std::string, Standing>> standings(const Strings& devices) const;
  /// Fails, and writes nothing, unless `term` still holds the lease.
  Result<> commit(const std::string& term, const EventCommit& commit, const EventWriterState& state) const;

 private:
  Result<> write(Database& database, const EventCommit& commit, std::int64_t last_message) const;

  SharedDatabase database_;
  std::int64_t limit_;
};

}  // namespace ortvet
