#include "events/webhooks.h"

#include <spdlog/spdlog.h>

#include "core/hash.h"
#include "core/json_codec.h"
#include "events/slack_message.h"
#include "net/backoff.h"
#include "net/token.h"

namespace ortvet {
namespace {

constexpr std::chrono::seconds kLongestRetry{60};
constexpr std::size_t kNameDigits = 8;

template <class Message>
std::string slack_form(const Json& json) {
  Message message;
  static_cast<void>(Decoder(Decoder::Unknown::skip).decode(json, message));
  return slack_message(message);
}

Result<HttpReply> post_message(const Webhook& webhook, const std::string& text, const std::stop_token& stop) {
  const Json json = parse_json(text).value_or(Json::object());
  const std::string body = webhook.settings.format != "slack" ? text
                           : json.contains("groups")          ? slack_form<EventSummary>(json)
                                                              : slack_form<Event>(json);
  Strings headers{"X-Ortvet-Event: " + dump_json(json.value("id", Json()))};
  if (!webhook.secret.empty())
    headers.push_back("X-Ortvet-Signature: sha256=" + hmac_sha256_hex(webhook.secret, body));
  return webhook.client.post(webhook.settings.url, headers, body, stop);
}

}  // namespace

Result<std::vector<Webhook>> open_webhooks(const Settings& settings) {
  std::vector<Webhook> webhooks;
  for (const WebhookSettings& given : settings.webhook) {
    const std::size_t number = webhooks.size() + 1;
    const auto parts = UrlParts::of(given.url);
    ORTVET_TRY(parts);
    if (!parts->is_http_or_https())
      return fail("the url of webhook {} is not a URL that starts with https:// or http://", number);
    const std::string name =
        parts->host + "-" + sha256_hex(given.url + " " + given.format).substr(0, kNameDigits);
    if (find_by(webhooks, &Webhook::name, name) != nullptr)
      return fail("webhook {} repeats an earlier one", number);
    const auto secret = given.secret_file.empty() ? std::string() : token_in_file(given.secret_file, false);
    const auto client = secret ? HttpClient::make(*parts, given.ca_file) : secret.error();
    if (!client) return fail("webhook {}: {}", number, client.error().message);
    webhooks.push_back({name, given, *secret, *client});
  }
  return webhooks;
}

Webhooks::Webhooks(std::vector<Webhook> webhooks, const SharedDatabase& database, Lease& lease)
    : webhooks_(std::move(webhooks)), store_(database), lease_(lease) {
  threads_.reserve(webhooks_.size());
  for (const Webhook& webhook : webhooks_)
    threads_.emplace_back([this, &webhook](const std::stop_token& stop) { serve(webhook, stop); });
}

Result<> Webhooks::begin() {
  for (const Webhook& webhook : webhooks_) ORTVET_TRY(store_.add(webhook.name));
  wake();
  return {};
}

void Webhooks::wake() {
  const std::scoped_lock lock(mutex_);
  ++wakes_;
  woken_.notify_all();
}

void Webhooks::stop() {
  for (std::jthread& thread : threads_) thread.request_stop();
}

Result<std::vector<WebhookState>> Webhooks::states() const {
  std::vector<WebhookState> states;
  for (const Webhook& webhook : webhooks_) {
    const auto state = store_.state(webhook.name);
    ORTVET_TRY(state);
    states.emplace_back(*state).format = webhook.settings.format;
  }
  return states;
}

Result<bool> Webhooks::send_next(const Webhook& webhook, const std::stop_token& stop,
                                 std::chrono::seconds& retry_after) {
  const auto found = store_.next_message(webhook.name);
  ORTVET_TRY(found);
  const std::optional<WebhookMessage>& message = *found;
  if (!message) return false;
  const auto reply = post_message(webhook, message->json, stop);
  if (reply && reply->status / 100 == 2) {
    ORTVET_TRY(store_.note_delivery(webhook.name, message->number));
    return true;
  }
  if (stop.stop_requested()) return false;
  if (reply) retry_after = reply->retry_after;
  const Error problem =
      reply ? fail("the receiver answered with the status {}", reply->status) : reply.error();
  ORTVET_TRY(store_.note_failure(webhook.name, problem.message));
  return problem;
}

void Webhooks::serve(const Webhook& webhook, const std::stop_token& stop) {
  Backoff backoff(kLongestRetry, std::random_device()());
  bool was_failing = false;
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    const std::uint64_t wakes = wakes_;
    lock.unlock();
    const bool has_lease = lease_.term().has_value();
    std::chrono::seconds retry_after{0};
    const auto sent = has_lease ? send_next(webhook, stop, retry_after) : false;
    if (!sent && !was_failing)
      spdlog::warn("cannot deliver to the webhook {}, and will keep trying: {}", webhook.name,
                   printable(sent.error().message));
    if (sent && *sent && was_failing) spdlog::info("delivering to the webhook {} again", webhook.name);
    was_failing = !sent;
    lock.lock();
    if (!sent) {
      woken_.wait_until(lock, stop, Clock::now() + backoff.after_failure(retry_after), [] { return false; });
    } else if (*sent) {
      backoff.after_success();
    } else {
      woken_.wait_until(lock, stop, Clock::now() + (has_lease ? kLongestRetry : std::chrono::seconds(1)),
                        [&] { return wakes_ != wakes; });
    }
  }
}

}  // namespace ortvet
