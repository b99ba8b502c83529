#include <libpq-fe.h>

#include <array>
#include <unordered_map>

#include "platform/os.h"
#include "platform/shared_library.h"
#include "store/database.h"

namespace ortvet {
namespace {

struct Libpq {
  SharedLibrary library{{kWindows ? "libpq.dll" : kMacos ? "libpq.5.dylib" : "libpq.so.5"}};
  ORTVET_IMPORT(PQconnectdbParams);
  ORTVET_IMPORT(PQfinish);
  ORTVET_IMPORT(PQstatus);
  ORTVET_IMPORT(PQerrorMessage);
  ORTVET_IMPORT(PQsetNoticeProcessor);
  ORTVET_IMPORT(PQconninfoParse);
  ORTVET_IMPORT(PQconninfoFree);
  ORTVET_IMPORT(PQexec);
  ORTVET_IMPORT(PQprepare);
  ORTVET_IMPORT(PQexecPrepared);
  ORTVET_IMPORT(PQresultStatus);
  ORTVET_IMPORT(PQntuples);
  ORTVET_IMPORT(PQnfields);
  ORTVET_IMPORT(PQgetvalue);
  ORTVET_IMPORT(PQclear);
};

const Libpq& pq() {
  static const Libpq kLibpq;
  return kLibpq;
}

/// "$1", "$2", ... for each "?".
std::string with_numbered_values(const std::string& sql) {
  std::string numbered;
  int count = 0;
  for (const char c : sql) numbered += c == '?' ? fmt::format("${}", ++count) : std::string(1, c);
  return numbered;
}

class Postgres : public Database {
 public:
  explicit Postgres(std::string url) : url_(std::move(url)) {}

  bool is_postgres() const override { return true; }

  Result<> connect() {
    prepared_.clear();
    // The URL comes last, so that it can change these.
    const std::array names{"connect_timeout",
                           "tcp_user_timeout",
                           "keepalives_idle",
                           "application_name",
                           "dbname",
                           "client_encoding",
                           static_cast<const char*>(nullptr)};
    const std::array values{
        "5", "20000", "10", "ortvet", url_.c_str(), "UTF8", static_cast<const char*>(nullptr)};
    connection_.reset(pq().PQconnectdbParams(names.data(), values.data(), 1));
    if (!is_connected()) return error();
    pq().PQsetNoticeProcessor(connection_.get(), [](void* /*context*/, const char* /*notice*/) {}, nullptr);
    // What is acknowledged must be durable. And a hub that dies in a transaction must not hold its rows.
    return script(
        "SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = "
        "'off';"
        "SET default_transaction_isolation = 'read committed'; SET idle_in_transaction_session_timeout = "
        "'60s'");
  }

  Result<> each(const std::string& sql, const Values& values,
                const std::function<void(Row)>& visit) override {
    Reply reply = execute(sql, values);
    // A restart of the server shows only when a connection is next used.
    if (!is_good(reply) && !is_connected() && !in_transaction_) {
      ORTVET_TRY(connect());
      reply = execute(sql, values);
    }
    if (!is_good(reply)) return error();
    in_transaction_ = sql == "BEGIN" || (in_transaction_ && sql != "COMMIT");
    std::vector<std::string_view> row(static_cast<std::size_t>(pq().PQnfields(reply.get())));
    for (int number = 0; number < pq().PQntuples(reply.get()); ++number) {
      for (std::size_t column = 0; column < row.size(); ++column)
        row[column] = pq().PQgetvalue(reply.get(), number, static_cast<int>(column));
      visit(row);
    }
    return {};
  }

  Result<> script(const std::string& sql) override {
    if (sql == "ROLLBACK") in_transaction_ = false;
    return is_good({pq().PQexec(connection_.get(), sql.c_str()), pq().PQclear}) ? Result<>() : error();
  }

 private:
  using Reply = std::unique_ptr<PGresult, void (*)(PGresult*)>;

  static bool is_good(const Reply& reply) {
    const auto status = pq().PQresultStatus(reply.get());
    return status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK;
  }
  bool is_connected() const { return pq().PQstatus(connection_.get()) == CONNECTION_OK; }
  Error error() const { return {text_after(pq().PQerrorMessage(connection_.get()), "", "\n")}; }

  Reply execute(const std::string& sql, const Values& values) {
    if (!prepared_.contains(sql)) {
      const std::string name = fmt::format("s{}", prepared_.size());
      Reply reply(
          pq().PQprepare(connection_.get(), name.c_str(), with_numbered_values(sql).c_str(), 0, nullptr),
          pq().PQclear);
      if (!is_good(reply)) return reply;
      prepared_[sql] = name;
    }
    Strings texts;
    std::vector<const char*> pointers;
    texts.reserve(values.size());
    pointers.reserve(values.size());
    for (const Value& value : values) {
      const auto* text = std::get_if<std::string_view>(&value);
      texts.push_back(text != nullptr ? std::string(*text) : std::to_string(std::get<std::int64_t>(value)));
      pointers.push_back(texts.back().c_str());
    }
    return {pq().PQexecPrepared(connection_.get(), prepared_[sql].c_str(), static_cast<int>(pointers.size()),
                                pointers.data(), nullptr, nullptr, 0),
            pq().PQclear};
  }

  std::string url_;
  std::unique_ptr<PGconn, void (*)(PGconn*)> connection_{nullptr, pq().PQfinish};
  /// The names of the statements, by their SQL.
  std::unordered_map<std::string, std::string> prepared_;
  bool in_transaction_ = false;
};

}  // namespace

Result<std::unique_ptr<Database>> open_postgres(const std::string& url) {
  if (const auto& loaded = pq().library.state(); !loaded)
    return fail("{}; {}", loaded.error().message,
                kWindows ? "put PostgreSQL's bin folder on PATH" : "on Debian, install libpq5");
  // libpq's own message would quote the password.
  PQconninfoOption* options = pq().PQconninfoParse(url.c_str(), nullptr);
  if (options == nullptr) return fail("that is not a URL such as postgresql://USER:PASSWORD@HOST:5432/NAME");
  pq().PQconninfoFree(options);
  auto database = std::make_unique<Postgres>(url);
  ORTVET_TRY(database->connect());
  return std::unique_ptr<Database>(std::move(database));
}

}  // namespace ortvet
