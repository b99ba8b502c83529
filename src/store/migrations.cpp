#include "store/migrations.h"

#include <array>
#include <cerrno>

#include "platform/files.h"
#include "store/sqlite_guard.h"

namespace ortvet {
namespace {

// A daemon and a hub have the same tables for events. store/event_store.h describes them.
constexpr const char* kEventTables = R"sql(
    CREATE TABLE events (
      id BIGINT PRIMARY KEY,
      kind TEXT NOT NULL,
      device TEXT NOT NULL,
      labels TEXT NOT NULL,
      profile TEXT NOT NULL,
      open_until BIGINT NOT NULL,
      recovered_by BIGINT NOT NULL,
      recovered_at TEXT NOT NULL,
      json TEXT NOT NULL
    );
    CREATE INDEX events_by_device ON events (device, id);
    CREATE INDEX open_events ON events (profile, kind, open_until) WHERE open_until > 0;
    CREATE TABLE standings (
      device TEXT PRIMARY KEY,
      snapshot BIGINT NOT NULL,
      signature BIGINT NOT NULL,
      silent BIGINT NOT NULL,
      json TEXT NOT NULL
    );
    CREATE TABLE event_writer (
      holder TEXT NOT NULL,
      renewals BIGINT NOT NULL,
      last_message BIGINT NOT NULL,
      json TEXT NOT NULL
    );
    INSERT INTO event_writer VALUES ('', 0, 0, '{}');
    CREATE TABLE webhook_messages (
      number BIGINT PRIMARY KEY,
      json TEXT NOT NULL
    );
    CREATE TABLE webhooks (
      name TEXT PRIMARY KEY,
      last_message BIGINT NOT NULL,
      delivered BIGINT NOT NULL,
      dropped BIGINT NOT NULL,
      failures BIGINT NOT NULL,
      delivered_at BIGINT NOT NULL,
      problem TEXT NOT NULL
    );
    )sql";

// Migration N is the Nth entry. Append; never edit one.
constexpr std::array kMachineMigrations{
    R"sql(
    CREATE TABLE facts (
      hash TEXT PRIMARY KEY,
      json TEXT NOT NULL
    );
    CREATE TABLE bulk (
      hash TEXT PRIMARY KEY,
      text TEXT NOT NULL
    );
    CREATE TABLE facts_bulk (
      facts_hash TEXT NOT NULL REFERENCES facts (hash) ON DELETE CASCADE,
      name TEXT NOT NULL,
      bulk_hash TEXT NOT NULL REFERENCES bulk (hash),
      PRIMARY KEY (facts_hash, name)
    );
    CREATE TABLE snapshots (
      id INTEGER PRIMARY KEY AUTOINCREMENT,
      facts_hash TEXT NOT NULL REFERENCES facts (hash),
      schema INTEGER NOT NULL,
      ortvet TEXT NOT NULL,
      first_probed_at TEXT NOT NULL,
      probed_at TEXT NOT NULL,
      readings TEXT NOT NULL
    );
    CREATE INDEX snapshots_by_facts ON snapshots (facts_hash);
    )sql",
    R"sql(
    CREATE TABLE enrolments (
      hub TEXT PRIMARY KEY,
      credential TEXT NOT NULL,
      device TEXT NOT NULL,
      revoked INTEGER NOT NULL
    );
    CREATE TABLE outbox (
      sequence INTEGER PRIMARY KEY AUTOINCREMENT,
      nonce TEXT NOT NULL,
      snapshot TEXT NOT NULL
    );
    CREATE TABLE last_queued (
      facts_hash TEXT NOT NULL,
      sequence INTEGER NOT NULL
    );
    )sql",
    kEventTables,
    // What is already stored raises no events.
    R"sql(
    INSERT INTO standings SELECT '', id, 0, 0, '{}' FROM snapshots ORDER BY id DESC LIMIT 1;
    )sql",
};

// Times are Unix seconds by a hub's clock, with 0 for "never". hub/snapshot_split.h describes the JSON.
constexpr std::array kHubMigrations{
    R"sql(
    CREATE TABLE tokens (
      hash TEXT PRIMARY KEY,
      role TEXT NOT NULL,
      rotated BIGINT NOT NULL
    );
    CREATE TABLE texts (
      hash TEXT PRIMARY KEY,
      json TEXT NOT NULL
    );
    CREATE TABLE configurations (
      hash TEXT PRIMARY KEY,
      texts TEXT NOT NULL,
      json TEXT NOT NULL
    );
    CREATE TABLE text_uses (
      text_hash TEXT NOT NULL REFERENCES texts (hash),
      configuration TEXT NOT NULL,
      PRIMARY KEY (text_hash, configuration)
    ) WITHOUT ROWID;
    CREATE TABLE devices (
      id TEXT PRIMARY KEY,
      configuration TEXT NOT NULL,
      due_at BIGINT NOT NULL,
      seen_at BIGINT NOT NULL,
      revoked_at BIGINT NOT NULL,
      enrolled_at BIGINT NOT NULL,
      name TEXT NOT NULL,
      labels TEXT NOT NULL,
      search TEXT NOT NULL,
      secret_hash TEXT NOT NULL,
      sequence BIGINT NOT NULL,
      nonce TEXT NOT NULL,
      snapshot BIGINT NOT NULL,
      readings TEXT NOT NULL
    );
    CREATE INDEX devices_by_name ON devices (name, id, search);
    CREATE TABLE snapshots (
      device TEXT NOT NULL REFERENCES devices (id),
      sequence BIGINT NOT NULL,
      nonce TEXT NOT NULL,
      configuration TEXT NOT NULL REFERENCES configurations (hash),
      previous BIGINT NOT NULL,
      previous_configuration TEXT NOT NULL,
      received_ms BIGINT NOT NULL,
      last_seen_at BIGINT NOT NULL,
      head TEXT NOT NULL,
      PRIMARY KEY (device, sequence)
    );
    CREATE INDEX snapshots_by_configuration ON snapshots (configuration);
    CREATE INDEX changes_by_time ON snapshots (received_ms) WHERE previous > 0;
    )sql",
    R"sql(
    ALTER TABLE devices ADD COLUMN refusal TEXT NOT NULL DEFAULT '';
    )sql",
    kEventTables,
    // What is already stored raises no events.
    R"sql(
    INSERT INTO standings SELECT id, snapshot, 0, 0, '{}' FROM devices;
    CREATE TABLE device_changes (
      number BIGINT PRIMARY KEY,
      devices TEXT NOT NULL
    );
    CREATE TABLE policy_samples (
      profile TEXT NOT NULL,
      sampled_at BIGINT NOT NULL,
      ok BIGINT NOT NULL,
      warning BIGINT NOT NULL,
      unknown_devices BIGINT NOT NULL,
      error BIGINT NOT NULL,
      PRIMARY KEY (profile, sampled_at)
    );
    )sql",
};

/// "ORTV" and "ORTH".
constexpr std::int64_t kMachineApplication = 0x4F525456;
constexpr std::int64_t kHubApplication = 0x4F525448;

/// Text sorts by its bytes in both databases, so that pages come in one order.
std::string for_postgres(const std::string& sql) {
  return replace_all(replace_all(sql, " TEXT ", " TEXT COLLATE \"C\" "), " WITHOUT ROWID", "");
}

Result<> check_version(std::int64_t version, std::span<const char* const> migrations) {
  if (version >= 0 && version <= std::ssize(migrations)) return {};
  return fail("a newer ortvet wrote it (format {}, and this one reads up to {}); upgrade ortvet", version,
              migrations.size());
}

/// user_version counts the migrations that have run.
Result<> migrate_sqlite(Database& database, std::span<const char* const> migrations,
                        std::int64_t application) {
  const auto owner = database.number("PRAGMA application_id");
  ORTVET_TRY(owner);
  const auto version = database.number("PRAGMA user_version");
  ORTVET_TRY(version);
  const auto tables = database.number("SELECT count(*) FROM sqlite_master");
  ORTVET_TRY(tables);
  if (*owner != application && (*owner == kMachineApplication || *owner == kHubApplication))
    return fail("it belongs to a {}", *owner == kHubApplication ? "hub" : "daemon");
  if (*owner != application && (*owner != 0 || *tables > 0)) return fail("it belongs to another program");
  ORTVET_TRY(check_version(*version, migrations));
  // Writing to a damaged file spreads the damage.
  ORTVET_TRY(check_integrity(database));
  ORTVET_TRY(
      database.script("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON"));
  for (auto done = static_cast<std::size_t>(*version); done < migrations.size(); ++done) {
    const std::string script = fmt::format("{}; PRAGMA application_id = {}; PRAGMA user_version = {}",
                                           migrations[done], application, done + 1);
    ORTVET_TRY(database.transaction([&] { return database.script(script); }));
  }
  // A restored backup has no write-ahead log until it is read, and SqliteGuard must find one.
  return database.run("PRAGMA user_version");
}

/// Runs in one transaction. Hubs that start together take turns.
Result<> migrate_postgres(Database& database) {
  ORTVET_TRY(database.advisory_lock());
  const auto is_new = database.number("SELECT (to_regclass('ortvet_format') IS NULL)::int");
  ORTVET_TRY(is_new);
  if (*is_new == 1) {
    ORTVET_TRY(database.script(
        "CREATE TABLE ortvet_format (version BIGINT NOT NULL); INSERT INTO ortvet_format VALUES (0);"
        "CREATE FUNCTION instr(text, text) RETURNS integer LANGUAGE sql IMMUTABLE AS 'SELECT strpos($1, "
        "$2)'"));
  }
  const auto version = database.number("SELECT version FROM ortvet_format");
  ORTVET_TRY(version);
  ORTVET_TRY(check_version(*version, kHubMigrations));
  for (auto done = static_cast<std::size_t>(*version); done < kHubMigrations.size(); ++done) {
    ORTVET_TRY(database.script(fmt::format("{} UPDATE ortvet_format SET version = {}",
                                           for_postgres(kHubMigrations.at(done)), done + 1)));
  }
  return {};
}

Result<> prepare_file(const std::string& path) {
  if (Database::is_postgres_url(path) || path == ":memory:") return {};
  // SQLite would delete such a journal, which may hold the only copy of the data.
  if (file_info(path).value_or({}).size == 0 && file_info(path + "-wal").value_or({}).size > 0)
    return Error{"it is empty or missing, but its journal has data", EILSEQ};
  // SQLite would let everyone read a new file, and gives its journals the mode of the database.
  return is_absent(path) ? write_private_file(path, "") : Result<>();
}

}  // namespace

Result<std::unique_ptr<Database>> open_migrated(const std::string& location, Schema schema,
                                                const Database::KeepWaiting& keep_waiting) {
  const auto prepared = prepare_file(location);
  auto opened = prepared ? Database::open(location, keep_waiting) : prepared.error();
  Database* database = opened ? opened->get() : nullptr;
  const Result<> ready =
      database == nullptr       ? opened.error()
      : database->is_postgres() ? database->transaction([&] { return migrate_postgres(*database); })
      : schema == Schema::hub   ? migrate_sqlite(*database, kHubMigrations, kHubApplication)
                                : migrate_sqlite(*database, kMachineMigrations, kMachineApplication);
  if (ready) return opened;
  const int code = ready.error().code;
  const std::string advice =
      Database::is_postgres_url(location) ? ""
      : code == EILSEQ || code == EBADMSG
          ? fmt::format("; move {}* away to start empty, or restore a backup", base_name(location))
          : "; --state names another directory";
  return Error{fmt::format("cannot use the database {}: {}. Nothing in it was changed{}",
                           Database::describe(location), ready.error().message, advice),
               code};
}

}  // namespace ortvet
