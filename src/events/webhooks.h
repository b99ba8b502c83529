// Sends the outbox's messages to the webhooks of the settings, in order and at least once.
//
// Each webhook has a thread, so a dead receiver delays nothing else. A message is sent again until its
// receiver answers with a status from 200 to 299.
#pragma once

#include "app/settings.h"
#include "net/http_client.h"
#include "store/lease.h"
#include "store/webhook_store.h"

namespace ortvet {

struct Webhook {
  /// As in WebhookState.
  std::string name;
  WebhookSettings settings;
  std::string secret;
  HttpClient client;
};

/// Checks the URLs and reads the secrets. An error never quotes a URL.
Result<std::vector<Webhook>> open_webhooks(const Settings& settings);

/// Safe to call from any thread.
class Webhooks {
 public:
  /// Sends only while this process holds the lease.
  Webhooks(std::vector<Webhook> webhooks, const SharedDatabase& database, Lease& lease);

  bool empty() const { return webhooks_.empty(); }
  /// Call this before any message is added, so that a new webhook gets that message.
  Result<> begin();
  /// The outbox has a new message.
  void wake();
  Result<std::vector<WebhookState>> states() const;
  void stop();

 private:
  void serve(const Webhook& webhook, const std::stop_token& stop);
  /// False if there was no message. `retry_after` is set if the receiver asks for a pause.
  Result<bool> send_next(const Webhook& webhook, const std::stop_token& stop,
                         std::chrono::seconds& retry_after);

  std::vector<Webhook> webhooks_;
  WebhookStore store_;
  Lease& lease_;
  std::mutex mutex_;
  SteadyCondition woken_;
  std::uint64_t wakes_ = 0;
  std::vector<std::jthread> threads_;
};

}  // namespace ortvet
