// The write side of FleetStore. Storage is limited by counts and never by age, so a clock jump deletes
// nothing.
#include "platform/clock.h"
#include "store/conditions.h"
#include "store/fleet_store.h"

namespace ortvet {
namespace {

/// A device is silent once it has missed this many reports.
constexpr std::int64_t kMissedReports = 3;
constexpr std::int64_t kRecountSeconds = 2;
constexpr std::size_t kMaxRefusalBytes = 200;
/// A hub that is further behind reads all devices again.
constexpr std::int64_t kChangesKept = 10'000;

struct DeviceNames {
  std::string name;
  std::string labels;
  std::string search;

  DeviceNames(const std::string& id, const std::string& given, const Labels& given_labels)
      : name(printable(given)),
        labels(labels_column(given_labels)),
        search(lower(fmt::format("{}\n{}\n{}", name, id, labels))) {}
};

Result<> store_configuration(Database& database, const StoredSnapshot& snapshot) {
  const std::string& hash = snapshot.configuration_hash;
  const auto known = database.number("SELECT 1 FROM configurations WHERE hash = ?", {hash});
  ORTVET_TRY(known);
  if (*known == 1) return {};
  Strings hashes;
  for (const auto& [text, json] : snapshot.texts) {
    hashes.push_back(text);
    const auto stored = database.number("SELECT 1 FROM texts WHERE hash = ?", {text});
    ORTVET_TRY(stored);
    if (*stored == 0)
      ORTVET_TRY(database.run("INSERT INTO texts VALUES (?, ?) ON CONFLICT DO NOTHING", {text, json}));
    ORTVET_TRY(database.run("INSERT INTO text_uses VALUES (?, ?) ON CONFLICT DO NOTHING", {text, hash}));
  }
  return database.run("INSERT INTO configurations VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
                      {hash, join(hashes, " "), snapshot.configuration});
}

Result<> drop_if_unused(Database& database, const std::string& configuration) {
  const auto dropped = database.query(
      "DELETE FROM configurations WHERE hash = ? AND NOT EXISTS (SELECT 1 FROM snapshots WHERE configuration "
      "= ?) "
      "RETURNING texts",
      {configuration, configuration});
  ORTVET_TRY(dropped);
  for (const std::string& text : split(dropped->empty() ? "" : dropped->front().front(), " ")) {
    ORTVET_TRY(database.run("DELETE FROM text_uses WHERE text_hash = ? AND configuration = ?",
                            {text, configuration}));
    ORTVET_TRY(database.run(
        "DELETE FROM texts WHERE hash = ? AND NOT EXISTS (SELECT 1 FROM text_uses WHERE text_hash = ?)",
        {text, text}));
  }
  return {};
}

Result<> keep_newest(Database& database, const std::string& device, std::int64_t count) {
  const auto last = database.number(
      "SELECT sequence FROM snapshots WHERE device = ? ORDER BY sequence DESC LIMIT 1 OFFSET ?",
      {device, count});
  ORTVET_TRY(last);
  if (*last == 0) return {};
  const auto dropped = database.query(
      "DELETE FROM snapshots WHERE device = ? AND sequence <= ? RETURNING configuration", {device, *last});
  ORTVET_TRY(dropped);
  for (const Strings& row : *dropped) ORTVET_TRY(drop_if_unused(database, row.front()));
  return {};
}

/// Applies one message to its device's row. The row stays locked during that time.
class Acceptance {
 public:
  Acceptance(Database& database, const Incoming& incoming, std::int64_t history, Strings& changed)
      : database_(database),
        incoming_(incoming),
        envelope_(incoming.envelope),
        history_(history),
        changed_(changed) {}

  /// Returns only database errors. A refusal goes into `answer`.
  Result<> run(Result<Receipt>& answer) {
    static const std::string kSelect =
        "SELECT sequence, nonce, snapshot, configuration, seen_at, revoked_at, name, labels, refusal, due_at "
        "FROM devices WHERE id = ?";
    const auto rows =
        database_.query(database_.is_postgres() ? kSelect + " FOR UPDATE" : kSelect, {incoming_.device});
    ORTVET_TRY(rows);
    if (rows->empty()) return answer_unknown(answer);
    if (number_in(rows->front()[5]) != 0) {
      answer = Error{kRevokedDetail}.with_status(403);
      return {};
    }
    const Strings& row = rows->front();
    const std::int64_t last = number_in(row[0]);
    const bool repeat = envelope_.sequence == last && envelope_.nonce == row[1];
    if (envelope_.sequence <= last && !repeat) return answer_late(last, answer);
    std::int64_t snapshot = number_in(row[2]);
    if (incoming_.snapshot && !repeat) {
      ORTVET_TRY(add_snapshot(*incoming_.snapshot, snapshot, row[3], number_in(row[4])));
      snapshot = envelope_.sequence;
    }
    const bool lacks = !incoming_.snapshot && (snapshot == 0 || envelope_.confirms != snapshot);
    answer = Receipt{envelope_.sequence, repeat, lacks};
    const DeviceNames names(incoming_.device, envelope_.name, envelope_.labels);
    const bool is_renamed = names.name != row[6] || names.labels != row[7];
    if (is_renamed) {
      ORTVET_TRY(database_.run("UPDATE devices SET name = ?, labels = ?, search = ? WHERE id = ?",
                               {names.name, names.labels, names.search, incoming_.device}));
    }
    // A repeat is older than the snapshot that was refused.
    const std::string refusal = lacks || repeat ? row[8] : "";
    const bool is_current = !lacks && envelope_.backlog == 0 && refusal.empty();
    const std::int64_t now = unix_seconds_now();
    const std::int64_t due_at = is_current ? now + (kMissedReports * envelope_.interval) : 0;
    const std::int64_t was_due_at = number_in(row[9]);
    // Some hub may have seen the device as silent.
    const bool was_in_doubt = now + kClockSlack > was_due_at || number_in(row[4]) > now;
    if (incoming_.snapshot || is_renamed || was_in_doubt || due_at < was_due_at)
      changed_.push_back(incoming_.device);
    return database_.run(
        "UPDATE devices SET sequence = ?, nonce = ?, snapshot = ?, configuration = ?, seen_at = ?, due_at = "
        "?, "
        "readings = ?, refusal = ? WHERE id = ?",
        {envelope_.sequence, envelope_.nonce, snapshot,
         incoming_.snapshot && !repeat ? incoming_.snapshot->configuration_hash : row[3], now, due_at,
         incoming_.readings, refusal, incoming_.device});
  }

 private:
  /// The device was forgotten, or the database was restored from a backup made before the device joined.
  Result<> answer_unknown(Result<Receipt>& answer) {
    const auto forgotten =
        database_.number("SELECT 1 FROM tokens WHERE role = 'device' AND hash BETWEEN ? AND ?",
                         {incoming_.device, incoming_.device + "g"});
    ORTVET_TRY(forgotten);
    answer = *forgotten == 1 ? Error{kRevokedDetail}.with_status(403)
                             : fail("this hub does not know the device").with_status(401);
    return {};
  }

  Result<> answer_late(std::int64_t last, Result<Receipt>& answer) {
    const auto stored =
        database_.number("SELECT 1 FROM snapshots WHERE device = ? AND sequence = ? AND nonce = ?",
                         {incoming_.device, envelope_.sequence, envelope_.nonce});
    ORTVET_TRY(stored);
    answer =
        *stored == 1
            ? Result<Receipt>(Receipt{envelope_.sequence, true})
            : fail(
                  "another agent with this credential has reached sequence {}, so this agent's state is a "
                  "copy; enrol it as a device of its own",
                  last)
                  .with_status(409);
    return {};
  }

  Result<> add_snapshot(const StoredSnapshot& snapshot, std::int64_t previous,
                        const std::string& previous_configuration, std::int64_t seen_at) {
    ORTVET_TRY(store_configuration(database_, snapshot));
    ORTVET_TRY(
        database_.run("INSERT INTO snapshots VALUES (?, ?, ?, ?, ?, ?, ?, 0, ?)",
                      {incoming_.device, envelope_.sequence, envelope_.nonce, snapshot.configuration_hash,
                       previous, previous_configuration, wall_clock_ns() / 1'000'000, snapshot.head}));
    if (previous == 0) return {};
    ORTVET_TRY(database_.run("UPDATE snapshots SET last_seen_at = ? WHERE device = ? AND sequence = ?",
                             {seen_at, incoming_.device, previous}));
    return keep_newest(database_, incoming_.device, history_);
  }

  Database& database_;
  const Incoming& incoming_;
  const Envelope& envelope_;
  std::int64_t history_;
  Strings& changed_;
};

}  // namespace

FleetStore::FleetStore(Connections& connections, Limits limits) : connections_(connections), limits_(limits) {
  connections_.end_commits_with(std::bind_front(&FleetStore::record_changes, this));
}

Result<> FleetStore::record_changes(Database& database) {
  if (changed_.empty()) return {};
  // The numbers must become visible in order. A commit takes this lock after all its others, so it cannot
  // deadlock.
  ORTVET_TRY(database.advisory_lock());
  const auto last = database.number("SELECT max(number) FROM device_changes");
  ORTVET_TRY(last);
  ORTVET_TRY(database.run("INSERT INTO device_changes VALUES (?, ?)",
                          {*last + 1, join(std::exchange(changed_, {}), " ")}));
  return database.run("DELETE FROM device_changes WHERE number = ?", {*last + 1 - kChangesKept});
}

Result<Receipt> FleetStore::accept(const Incoming& incoming) {
  Result<Receipt> answer;
  ORTVET_TRY(connections_.write(incoming.device, [&](Database& database) {
    return Acceptance(database, incoming, limits_.history, changed_).run(answer);
  }));
  return answer;
}

Result<> FleetStore::enrol(const std::string& id, const std::string& secret_hash,
                           const Enrolment& enrolment) {
  const DeviceNames names(id, enrolment.name, enrolment.labels);
  Result<> answer;
  const auto insert = [&](Database& database) -> Result<> {
    answer = {};
    const auto known = database.query("SELECT secret_hash, revoked_at FROM devices WHERE id = ?", {id});
    ORTVET_TRY(known);
    if (!known->empty()) {
      if (number_in(known->front()[1]) != 0) answer = Error{kRevokedDetail}.with_status(403);
      if (known->front()[0] != secret_hash)
        answer = fail("that id is taken; choose another credential").with_status(409);
      return {};
    }
    const std::int64_t now = unix_seconds_now();
    if (std::abs(now - counted_at_) >= kRecountSeconds || devices_counted_ >= limits_.devices) {
      const auto count = database.number("SELECT count(*) FROM devices");
      ORTVET_TRY(count);
      devices_counted_ = *count;
      counted_at_ = now;
    }
    if (devices_counted_ >= limits_.devices) {
      answer =
          fail("the hub has reached its device_limit of {}; raise it, or forget devices", limits_.devices)
              .with_status(409);
      return {};
    }
    ++devices_counted_;
    changed_.push_back(id);
    return database.run("INSERT INTO devices VALUES (?, '', 0, 0, 0, ?, ?, ?, ?, ?, 0, '', 0, '{}', '')",
                        {id, now, names.name, names.labels, names.search, secret_hash});
  };
  ORTVET_TRY(connections_.write(id, insert));
  return answer;
}

Result<> FleetStore::note_refusal(const std::string& id, const std::string& reason, std::int64_t began) {
  const std::string text =
      printable(reason.size() <= kMaxRefusalBytes ? reason : reason.substr(0, kMaxRefusalBytes) + "...");
  return connections_.write(id, [&](Database& database) {
    changed_.push_back(id);
    // A time in the future is from another hub's clock.
    return database.run(
        "UPDATE devices SET due_at = 0, refusal = ? WHERE id = ? AND (seen_at <= ? OR seen_at > ?)",
        {text, id, began, unix_seconds_now()});
  });
}

Result<> FleetStore::revoke(const std::string& id) {
  return connections_.write(id, [&](Database& database) {
    changed_.push_back(id);
    return database.run("UPDATE devices SET revoked_at = ? WHERE id = ? AND revoked_at = 0",
                        {unix_seconds_now(), id});
  });
}

Result<> FleetStore::forget(const std::string& id) {
  return connections_.write(id, [&](Database& database) -> Result<> {
    changed_.push_back(id);
    ORTVET_TRY(keep_newest(database, id, 0));
    ORTVET_TRY(database.run("DELETE FROM events WHERE device = ?", {id}));
    // Without this row, the device's agent would assume that the hub had lost the device, and enrol again.
    ORTVET_TRY(database.run(
        "INSERT INTO tokens SELECT secret_hash, 'device', 1 FROM devices WHERE id = ? ON CONFLICT DO NOTHING",
        {id}));
    return database.run("DELETE FROM devices WHERE id = ?", {id});
  });
}

}  // namespace ortvet
