#include "store/webhook_store.h"

#include "platform/clock.h"

namespace ortvet {

Result<> WebhookStore::add(const std::string& name) const {
  return database_.write([&](Database& database) {
    return database.run(
        "INSERT INTO webhooks VALUES (?, (SELECT last_message FROM event_writer), 0, 0, 0, 0, '') ON "
        "CONFLICT DO NOTHING",
        {name});
  });
}

Result<std::optional<WebhookMessage>> WebhookStore::next_message(const std::string& name) const {
  const auto rows = database_.query(
      "SELECT number, json FROM webhook_messages WHERE number > (SELECT last_message FROM webhooks WHERE "
      "name = ?) ORDER BY number LIMIT 1",
      {name});
  ORTVET_TRY(rows);
  if (rows->empty()) return std::optional<WebhookMessage>();
  return std::optional(WebhookMessage{number_in(rows->front()[0]), rows->front()[1]});
}

Result<> WebhookStore::note_delivery(const std::string& name, std::int64_t number) const {
  return database_.write([&](Database& database) {
    return database.run(
        "UPDATE webhooks SET dropped = dropped + ? - last_message, last_message = ?, delivered = delivered + "
        "1, "
        "delivered_at = ?, problem = '' WHERE name = ? AND last_message < ?",
        {number - 1, number, unix_seconds_now(), name, number});
  });
}

Result<> WebhookStore::note_failure(const std::string& name, const std::string& problem) const {
  return database_.write([&](Database& database) {
    return database.run("UPDATE webhooks SET failures = failures + 1, problem = ? WHERE name = ?",
                        {printable(problem), name});
  });
}

Result<WebhookState> WebhookStore::state(const std::string& name) const {
  const auto rows = database_.query(
      "SELECT delivered, dropped, failures, delivered_at, problem, w.last_message, e.last_message, "
      "(SELECT min(number) FROM webhook_messages) FROM webhooks w, event_writer e WHERE name = ?",
      {name});
  ORTVET_TRY(rows);
  WebhookState state{name};
  if (rows->empty()) return state;
  const Strings& row = rows->front();
  // The outbox may have lost its oldest messages since the last delivery.
  const std::int64_t passed = std::max(number_in(row[5]), number_in(row[7]) - 1);
  state.delivered = number_in(row[0]);
  state.pending = number_in(row[6]) - passed;
  state.dropped = number_in(row[1]) + passed - number_in(row[5]);
  state.failures = number_in(row[2]);
  if (number_in(row[3]) != 0) state.delivered_at = timestamp_of(number_in(row[3]));
  if (!row[4].empty()) state.problem = row[4];
  return state;
}

}  // namespace ortvet
