#include "store/transfer.h"

#include "platform/files.h"
#include "store/migrations.h"
#include "store/postgres_watchdog.h"

namespace ortvet {
namespace {

Result<std::size_t> copy_table(Database& from, Database& to, const std::string& table) {
  Result<> copied;
  std::string insert;
  std::size_t count = 0;
  ORTVET_TRY(from.each("SELECT * FROM " + table, {}, [&](Database::Row row) {
    if (insert.empty())
      insert = fmt::format("INSERT INTO {} VALUES ({})", table, join(Strings(row.size(), "?"), ", "));
    if (copied) copied = to.run(insert, {row.begin(), row.end()});
    ++count;
  }));
  ORTVET_TRY(copied);
  return count;
}

}  // namespace

Result<std::map<std::string, std::size_t>> copy_hub(const std::string& path, const std::string& url) {
  const auto from = open_migrated(path, Schema::hub);
  ORTVET_TRY(from);
  PostgresWatchdog watchdog(url);
  const auto opened = open_migrated(url, Schema::hub, [&] { return watchdog.keep_waiting(); });
  ORTVET_TRY(opened);
  Database& to = **opened;
  std::map<std::string, std::size_t> counts;
  const auto copied = to.transaction([&]() -> Result<> {
    ORTVET_TRY(to.script("LOCK TABLE devices, tokens"));
    const auto devices = to.number("SELECT count(*) FROM devices");
    ORTVET_TRY(devices);
    if (*devices > 0)
      return fail("it is not empty: it holds {}", counted(static_cast<std::size_t>(*devices), "device"));
    for (const std::string table :
         {"tokens", "texts", "configurations", "text_uses", "devices", "snapshots", "events", "standings",
          "event_writer", "webhook_messages", "webhooks", "policy_samples"}) {
      // A hub that was started on this database as a trial has left its tokens and its own state there.
      ORTVET_TRY(to.run("DELETE FROM " + table));
      const auto count = copy_table(**from, to, table);
      ORTVET_TRY(count);
      counts[table] = *count;
    }
    return to.script("ANALYZE");
  });
  if (!copied) return fail("nothing was copied to {}: {}", Database::describe(url), copied.error().message);
  return counts;
}

Result<> back_up(const std::string& path, const std::string& copy) {
  if (!is_absent(copy)) return fail("{} exists, and a backup never overwrites a file", copy);
  const auto database = open_sqlite(path);
  if (!database) return fail("cannot read {}: {}", path, database.error().message);
  ORTVET_TRY(write_private_file(copy, ""));
  // This also makes the copy durable.
  Result<> copied = (*database)->script("PRAGMA synchronous = FULL");
  if (copied) copied = (*database)->run("VACUUM INTO ?", {copy});
  if (copied) return {};
  static_cast<void>(remove_file(copy));
  return fail("cannot copy {} to {}: {}", path, copy, copied.error().message);
}

}  // namespace ortvet
