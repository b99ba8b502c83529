// The read side of FleetStore. fleet_ingest.cpp has the write side.
#include "store/fleet_store.h"

#include "platform/clock.h"
#include "store/conditions.h"

namespace ortvet {
namespace {

Result<std::string> only_text(const Result<Database::Rows>& rows) {
  ORTVET_TRY(rows);
  return rows->empty() ? std::string() : rows->front().front();
}

}  // namespace

Result<std::optional<FleetStore::Credential>> FleetStore::credential(const std::string& id) {
  const auto rows = connections_.query("SELECT secret_hash, revoked_at FROM devices WHERE id = ?", {id});
  ORTVET_TRY(rows);
  if (rows->empty()) return std::optional<Credential>();
  return std::optional(Credential{rows->front()[0], number_in(rows->front()[1]) != 0});
}

Result<> FleetStore::each_device(const DeviceSelection& selection,
                                 const std::function<void(const DeviceRow&)>& visit) {
  const std::string select = fmt::format(
      "SELECT id, name, labels, configuration, due_at, seen_at, refusal, snapshot, revoked_at, enrolled_at{} "
      "FROM devices WHERE ",
      selection.with_readings ? ", readings" : "");
  const auto take = [&](Database::Row row) {
    const std::int64_t due_at = number_in(row[4]);
    // An older hub on the same database accepts a report without clearing the refusal.
    visit({row[0], row[1], row[2], row[3], due_at, number_in(row[5]), due_at == 0 ? row[6] : "",
           number_in(row[7]), number_in(row[8]), number_in(row[9]), selection.with_readings ? row[10] : ""});
  };
  if (selection.ids)
    return connections_.read(
        [&](Database& database) { return database.each_of(select + "id IN ({})", *selection.ids, take); });
  Conditions conditions{"1 = 1"};
  if (selection.revoked) conditions.add(*selection.revoked ? "revoked_at > 0" : "revoked_at = 0", {});
  conditions.add_labels(selection.labels);
  if (!selection.search.empty()) {
    // A whole label must not match a longer value.
    const std::string text = lower(printable(selection.search));
    const bool is_label = contains(text, "=") && !text.starts_with('=') && !text.ends_with('=');
    conditions.add("(instr(search, ?) > 0 OR instr(search, ?) = 1)",
                   {is_label ? "," + text + "," : text, text});
  }
  if (selection.count > 0) {
    conditions.add("(name, id) > (?, ?) ORDER BY name, id LIMIT ?",
                   {printable(selection.after.first), printable(selection.after.second),
                    std::to_string(selection.count)});
  }
  return connections_.read(
      [&](Database& database) { return database.each(select + conditions.sql, conditions.values(), take); });
}

Result<Strings> FleetStore::ids_of(const std::string& id_or_name) {
  const std::string text = printable(id_or_name);
  for (const char* condition : {"id = ?", "name = ? AND revoked_at = 0", "name = ?"}) {
    const auto rows = connections_.query(
        fmt::format("SELECT id FROM devices WHERE {} ORDER BY id LIMIT 5", condition), {text});
    ORTVET_TRY(rows);
    Strings ids;
    for (const Strings& row : *rows) ids.push_back(row.front());
    if (!ids.empty()) return ids;
  }
  return Strings();
}

Result<FleetStore::Changes> FleetStore::changes(std::optional<std::int64_t> after) {
  // The row `after` is read again. If it has gone, so may have later rows, or the database was restored.
  const auto rows =
      after ? connections_.query(
                  "SELECT number, devices FROM device_changes WHERE number >= ? ORDER BY number", {*after})
            : Database::Rows();
  ORTVET_TRY(rows);
  if (!after ||
      (rows->empty() ? *after != 0 : number_in(rows->front()[0]) != std::max<std::int64_t>(*after, 1))) {
    const auto last = only_text(connections_.query("SELECT max(number) FROM device_changes"));
    ORTVET_TRY(last);
    return Changes{number_in(*last)};
  }
  Changes changes{*after};
  Strings& devices = changes.devices.emplace();
  for (const Strings& row : *rows) {
    changes.last = number_in(row[0]);
    if (changes.last != *after) std::ranges::move(split(row[1], " "), std::back_inserter(devices));
  }
  return changes;
}

Result<std::vector<HistoryEntry>> FleetStore::between(const std::string& device, std::int64_t first,
                                                      std::int64_t last) {
  const auto rows = connections_.query(
      "SELECT sequence, configuration FROM snapshots WHERE device = ? AND sequence BETWEEN ? AND ? ORDER BY "
      "sequence",
      {device, first, last});
  ORTVET_TRY(rows);
  std::vector<HistoryEntry> entries;
  for (const Strings& row : *rows) entries.push_back({number_in(row[0]), row[1]});
  return entries;
}

Result<> FleetStore::each_transition(const Labels& labels, std::int64_t count,
                                     const std::function<void(const Transition&)>& visit) {
  Conditions conditions;
  conditions.add_labels(labels);
  conditions.add("revoked_at = 0 ORDER BY received_ms DESC, s.sequence DESC LIMIT ?",
                 {std::to_string(count)});
  const std::string sql =
      "SELECT device, name, previous, s.sequence, previous_configuration, s.configuration, received_ms "
      "FROM snapshots s CROSS JOIN devices WHERE id = device AND previous > 0" +
      conditions.sql;
  return connections_.read([&](Database& database) {
    return database.each(sql, conditions.values(), [&](Database::Row row) {
      visit({row[0], row[1], number_in(row[2]), number_in(row[3]), row[4], row[5], number_in(row[6]) / 1000});
    });
  });
}

Result<std::vector<HistoryEntry>> FleetStore::list(const std::string& device, std::int64_t before,
                                                   std::int64_t count) {
  const auto rows = connections_.query(
      "SELECT s.sequence, s.configuration, received_ms, CASE WHEN s.sequence = snapshot THEN seen_at ELSE "
      "last_seen_at END FROM snapshots s JOIN devices ON id = device WHERE device = ? AND s.sequence < ? "
      "ORDER BY s.sequence DESC LIMIT ?",
      {device, before, count});
  ORTVET_TRY(rows);
  std::vector<HistoryEntry> entries;
  for (const Strings& row : *rows)
    entries.push_back(
        {number_in(row[0]), row[1], timestamp_of(number_in(row[2]) / 1000), timestamp_of(number_in(row[3]))});
  return entries;
}

Result<std::optional<StoredSnapshot>> FleetStore::snapshot(const std::string& device, std::int64_t sequence) {
  const auto rows = connections_.query(
      "SELECT head, hash, json, texts FROM snapshots JOIN configurations ON hash = configuration "
      "WHERE device = ? AND sequence = ?",
      {device, sequence});
  ORTVET_TRY(rows);
  if (rows->empty()) return std::optional<StoredSnapshot>();
  const Strings& row = rows->front();
  StoredSnapshot stored{row[0], row[1], row[2]};
  for (const std::string& hash : split(row[3], " ")) {
    auto json = text(hash);
    ORTVET_TRY(json);
    // The text was deleted after the first query.
    if (json->empty()) return std::optional<StoredSnapshot>();
    stored.texts[hash] = *std::move(json);
  }
  return std::optional(std::move(stored));
}

Result<std::string> FleetStore::configuration(std::string_view hash) {
  return only_text(connections_.query("SELECT json FROM configurations WHERE hash = ?", {hash}));
}

Result<std::string> FleetStore::text(std::string_view hash) {
  return only_text(connections_.query("SELECT json FROM texts WHERE hash = ?", {hash}));
}

}  // namespace ortvet
