#include "store/database.h"

namespace ortvet {

bool Database::is_postgres_url(std::string_view location) {
  return location.starts_with("postgresql://") || location.starts_with("postgres://");
}

Result<std::unique_ptr<Database>> Database::open(const std::string& location,
                                                 const KeepWaiting& keep_waiting) {
  return is_postgres_url(location) ? open_postgres(location, keep_waiting) : open_sqlite(location);
}

std::string Database::describe(const std::string& location) {
  return is_postgres_url(location) ? "postgresql://" + postgres_address(location).value_or("...") : location;
}

Result<> Database::run(const std::string& sql, const Values& values) {
  return each(sql, values, [](Row /*row*/) {});
}

Result<Database::Rows> Database::query(const std::string& sql, const Values& values) {
  Rows rows;
  ORTVET_TRY(each(sql, values, [&](Row row) { rows.emplace_back(row.begin(), row.end()); }));
  return rows;
}

Result<std::int64_t> Database::number(const std::string& sql, const Values& values) {
  const auto rows = query(sql, values);
  ORTVET_TRY(rows);
  return rows->empty() ? 0 : number_in(rows->front().front());
}

Result<> Database::each_of(const std::string& sql, const Strings& keys,
                           const std::function<void(Row)>& visit) {
  // Each different text of a statement stays prepared, so a short list repeats its last key.
  const std::size_t size = keys.size() <= 8 ? 8 : 256;
  const std::string statement = replace_all(sql, "{}", join(Strings(size, "?"), ", "));
  for (std::size_t first = 0; first < keys.size(); first += size) {
    Values values;
    for (std::size_t i = first; i < first + size; ++i)
      values.emplace_back(keys[std::min(i, keys.size() - 1)]);
    ORTVET_TRY(each(statement, values, visit));
  }
  return {};
}

Result<> Database::transaction(const std::function<Result<>()>& work) {
  ORTVET_TRY(run(is_postgres() ? "BEGIN" : "BEGIN IMMEDIATE"));
  Result<> result = work();
  if (result) result = run("COMMIT");
  if (!result) static_cast<void>(script("ROLLBACK"));
  return result;
}

Result<> Database::advisory_lock() {
  // In SQLite, write transactions already run one at a time. The number is "ORTV" in ASCII.
  return is_postgres() ? run("SELECT pg_advisory_xact_lock(1330795606)") : Result<>();
}

}  // namespace ortvet
