// How far each webhook has come in the outbox that EventStore fills.
#pragma once

#include "ortvet/events.h"
#include "store/shared_database.h"

namespace ortvet {

struct WebhookMessage {
  std::int64_t number = 0;
  std::string json;
};

/// Safe to call from any thread.
class WebhookStore {
 public:
  explicit WebhookStore(SharedDatabase database) : database_(std::move(database)) {}

  /// A new webhook gets only later messages. A known one is left as it is.
  Result<> add(const std::string& name) const;
  Result<std::optional<WebhookMessage>> next_message(const std::string& name) const;
  Result<> note_delivery(const std::string& name, std::int64_t number) const;
  Result<> note_failure(const std::string& name, const std::string& problem) const;
  /// Without its format.
  Result<WebhookState> state(const std::string& name) const;

 private:
  SharedDatabase database_;
};

}  // namespace ortvet
