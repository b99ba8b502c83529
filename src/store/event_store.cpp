#include "store/event_store.h"

#include "core/json_codec.h"
#include "platform/clock.h"
#include "store/conditions.h"

namespace ortvet {
namespace {

constexpr std::int64_t kOpenUntilRecovered = std::numeric_limits<std::int64_t>::max();
/// A device that still meets the goal may have been changed on purpose, and would then never recover.
constexpr std::int64_t kWarningOpenSeconds = std::int64_t{7} * 24 * 3600;

/// A damaged text gives the default value.
template <class T>
T stored_value(std::string_view json) {
  T value;
  const auto parsed = parse_json(json);
  return parsed && Decoder(Decoder::Unknown::skip).decode(*parsed, value) ? value : T{};
}

StandingMark mark_in(Database::Row row) {
  return {number_in(row[1]), number_in(row[2]), number_in(row[3]) != 0};
}

Result<> insert_event(Database& database, const Event& event) {
  const std::int64_t open_until = !event.open                       ? 0
                                  : event.became <= Status::warning ? unix_seconds_now() + kWarningOpenSeconds
                                                                    : kOpenUntilRecovered;
  ORTVET_TRY(database.run("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, 0, '', ?)",
                          {event.id, name_of(event.kind), event.device.id, labels_column(event.labels),
                           event.profile.value_or(""), open_until, dump_json(encode(event))}));
  for (const std::int64_t closed : event.closes)
    ORTVET_TRY(
        database.run("UPDATE events SET open_until = 0, recovered_by = ?, recovered_at = ? WHERE id = ?",
                     {event.id, event.at, closed}));
  return {};
}

Result<> write_standing(Database& database, const std::string& device,
                        const std::optional<Standing>& standing) {
  if (!standing) {
    ORTVET_TRY(
        database.run("UPDATE events SET open_until = 0 WHERE device = ? AND open_until > 0", {device}));
    return database.run("DELETE FROM standings WHERE device = ?", {device});
  }
  const StandingMark& mark = standing->mark;
  return database.run(
      "INSERT INTO standings VALUES (?, ?, ?, ?, ?) ON CONFLICT (device) DO UPDATE SET snapshot = "
      "excluded.snapshot, "
      "signature = excluded.signature, silent = excluded.silent, json = excluded.json",
      {device, mark.snapshot, mark.signature, std::int64_t{mark.is_silent ? 1 : 0},
       dump_json(encode(*standing))});
}

}  // namespace

Result<std::vector<Event>> EventStore::list(const EventSelection& selection) const {
  const std::int64_t now = unix_seconds_now();
  Conditions conditions;
  if (selection.kind) conditions.add("kind = ?", {*selection.kind});
  if (selection.profile) conditions.add("profile = ?", {printable(*selection.profile)});
  if (selection.device) conditions.add("device = ?", {*selection.device});
  conditions.add_labels(selection.labels);
  if (selection.open)
    conditions.add(*selection.open ? "open_until > ?" : "open_until <= ?", {std::to_string(now)});
  if (selection.after) conditions.add("id > ?", {std::to_string(*selection.after)});
  if (selection.before) conditions.add("id < ?", {std::to_string(*selection.before)});
  conditions.add(selection.after ? "1 = 1 ORDER BY id LIMIT ?" : "1 = 1 ORDER BY id DESC LIMIT ?",
                 {std::to_string(selection.count)});
  const auto rows = database_.query(
      "SELECT json, open_until, recovered_by, recovered_at FROM events WHERE 1 = 1" + conditions.sql,
      conditions.values());
  ORTVET_TRY(rows);
  std::vector<Event> events;
  for (const Strings& row : *rows) {
    Event& event = events.emplace_back(stored_value<Event>(row[0]));
    event.open = number_in(row[1]) > now;
    if (number_in(row[2]) == 0) continue;
    event.recovered_by = number_in(row[2]);
    event.recovered_at = row[3];
  }
  return events;
}

Result<EventStore::OpenCounts> EventStore::count_open() const {
  const auto rows = database_.query(
      "SELECT profile, kind, count(*) FROM events WHERE open_until > 0 AND open_until > ? GROUP BY profile, "
      "kind",
      {unix_seconds_now()});
  ORTVET_TRY(rows);
  OpenCounts counts;
  for (const Strings& row : *rows) counts[{row[0], row[1]}] = number_in(row[2]);
  return counts;
}

Result<EventWriterState> EventStore::writer_state() const {
  const auto rows = database_.query("SELECT json FROM event_writer");
  ORTVET_TRY(rows);
  return rows->empty() ? EventWriterState{} : stored_value<EventWriterState>(rows->front().front());
}

Result<> EventStore::each_mark(
    const std::function<void(std::string_view, const StandingMark&)>& visit) const {
  return database_.read([&](Database& database) {
    return database.each("SELECT device, snapshot, signature, silent FROM standings", {},
                         [&](Database::Row row) { visit(row[0], mark_in(row)); });
  });
}

Result<std::map<std::string, Standing>> EventStore::standings(const Strings& devices) const {
  std::map<std::string, Standing> found;
  ORTVET_TRY(database_.read([&](Database& database) {
    return database.each_of(
        "SELECT device, snapshot, signature, silent, json FROM standings WHERE device IN ({})", devices,
        [&](Database::Row row) {
          (found[std::string(row[0])] = stored_value<Standing>(row[4])).mark = mark_in(row);
        });
  }));
  return found;
}

Result<> EventStore::write(Database& database, const EventCommit& commit, std::int64_t last_message) const {
  for (const Event& event : commit.events) ORTVET_TRY(insert_event(database, event));
  for (const std::int64_t id : commit.withdrawn)
    ORTVET_TRY(database.run("UPDATE events SET open_until = 0 WHERE id = ?", {id}));
  for (const auto& [device, standing] : commit.standings)
    ORTVET_TRY(write_standing(database, device, standing));
  std::int64_t number = last_message - std::ssize(commit.messages);
  for (const std::string& message : commit.messages)
    ORTVET_TRY(database.run("INSERT INTO webhook_messages VALUES (?, ?)", {++number, message}));
  if (commit.events.empty()) return {};
  ORTVET_TRY(database.run("DELETE FROM events WHERE id <= ?", {commit.events.back().id - limit_}));
  return database.run("DELETE FROM webhook_messages WHERE number <= ?", {last_message - limit_});
}

Result<> EventStore::commit(const std::string& term, const EventCommit& commit,
                            const EventWriterState& state) const {
  bool holds_lease = false;
  const auto written = database_.write([&](Database& database) -> Result<> {
    const auto rows = database.query(
        "UPDATE event_writer SET json = ?, last_message = last_message + ? WHERE holder = ? RETURNING "
        "last_message",
        {dump_json(encode(state)), std::int64_t{std::ssize(commit.messages)}, term});
    ORTVET_TRY(rows);
    holds_lease = !rows->empty();
    return holds_lease ? write(database, commit, number_in(rows->front().front())) : Result<>();
  });
  ORTVET_TRY(written);
  return holds_lease ? Result<>() : fail("another hub now writes the events");
}

}  // namespace ortvet
