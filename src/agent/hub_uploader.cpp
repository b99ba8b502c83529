#include "agent/hub_uploader.h"

#include <spdlog/spdlog.h>

#include "core/json_codec.h"
#include "core/units.h"
#include "net/token.h"

namespace ortvet {
namespace {

/// If a hub keeps rejecting this agent's credential, the agent must not fill the hub with new devices.
constexpr int kMaxEnrolments = 2;

/// The `detail` of a hub's problem document. Empty for a reply from a proxy or another server.
std::string detail_of(const HttpReply& reply) {
  const auto json = parse_json(reply.body);
  return json && json->contains("detail") && (*json)["detail"].is_string()
             ? printable((*json)["detail"].get<std::string>())
             : "";
}

template <class T>
std::optional<T> answer_in(const HttpReply& reply) {
  const auto json = parse_json(reply.body);
  T answer;
  return reply.status == 200 && json && Decoder(Decoder::Unknown::skip).decode(*json, answer)
             ? std::optional(answer)
             : std::nullopt;
}

UploadResult hub_is_away(const Result<HttpReply>& reply) {
  if (!reply) return {UploadResult::Outcome::retry_later, printable(reply.error().message)};
  const std::string detail = detail_of(*reply);
  return {UploadResult::Outcome::retry_later,
          fmt::format("the server answered {}{}", reply->status,
                      detail.empty() ? ", which is not a hub's reply" : ": " + detail),
          reply->retry_after};
}

/// A hub refuses a heartbeat of more than 64 KiB, and the times of a hundred trials would make it larger.
std::string heartbeat_readings(Readings readings) {
  constexpr std::size_t kRoom = 48 * kKiB;
  if (dump_json(encode(readings)).size() > kRoom) readings.trials.clear();
  return dump_json(encode(readings));
}

UploadResult was_revoked() {
  return {UploadResult::Outcome::refused, "this device was revoked; --rejoin enrols it as a new device"};
}

}  // namespace

Result<std::unique_ptr<HubUploader>> HubUploader::make(const Settings& settings, const Variables& variables,
                                                       const std::string& database, int default_interval,
                                                       bool rejoin) {
  auto client = HubClient::make({settings.hub, settings.ca_file, settings.allow_http});
  ORTVET_TRY(client);
  auto labels = parse_labels(settings.label);
  ORTVET_TRY(labels);
  if (!settings.name.empty()) ORTVET_TRY(check_device_name(settings.name));
  auto token = token_in_variable(variables, "ORTVET_JOIN_TOKEN");
  ORTVET_TRY(token);
  auto outbox = Outbox::open(database, settings.history_limit);
  ORTVET_TRY(outbox);

  auto uploader = std::make_unique<HubUploader>(*std::move(client), *std::move(outbox));
  uploader->join_token_ = *std::move(token);
  uploader->join_token_file_ = settings.join_token_file;
  uploader->name_ = settings.name;
  uploader->envelope_ = {.labels = *std::move(labels),
                         .interval = settings.interval.value_or(default_interval)};
  uploader->rejoin_ = rejoin;
  if (uploader->recall_membership() && uploader->membership_.device.empty())
    ORTVET_TRY(uploader->join_token());
  return uploader;
}

Result<> HubUploader::recall_membership() {
  if (has_recalled_) return {};
  auto membership = outbox_->membership(client_.url());
  ORTVET_TRY(membership);
  membership_ = *std::move(membership);
  has_recalled_ = true;
  return {};
}

Result<std::string> HubUploader::join_token() const {
  // The file is read each time, so that a new token needs no restart.
  if (!join_token_file_.empty()) return token_in_file(join_token_file_, false);
  if (join_token_.empty())
    return fail("joining {} needs its join token, in ORTVET_JOIN_TOKEN or --join-token-file", client_.url());
  return join_token_;
}

Result<std::optional<UploadResult>> HubUploader::enrol(const std::stop_token& stop) {
  const auto token = join_token();
  if (!token) return std::optional(UploadResult{UploadResult::Outcome::refused, token.error().message});
  if (++enrolments_ > kMaxEnrolments)
    return std::optional(UploadResult{UploadResult::Outcome::retry_later,
                                      "the hub enrols this device and then rejects its credential"});
  if (membership_.credential.empty()) {
    const auto credential = new_token();
    ORTVET_TRY(credential);
    ORTVET_TRY(outbox_->keep(client_.url(), {*credential}));
    membership_.credential = *credential;
  }
  const auto reply = client_.post(
      "/api/v1/enroll", *token,
      dump_json(encode(Enrolment{envelope_.name, envelope_.labels, membership_.credential})), stop);
  const auto enrolled = reply ? answer_in<Enrolled>(*reply) : std::nullopt;
  if (enrolled && !enrolled->device.empty() && std::ranges::all_of(enrolled->device, is_alnum)) {
    ORTVET_TRY(outbox_->keep(client_.url(), {membership_.credential, enrolled->device}));
    membership_.device = enrolled->device;
    spdlog::info("joined {} as device {}", client_.url(), membership_.device);
    return std::optional<UploadResult>();
  }
  const std::string detail = reply ? detail_of(*reply) : "";
  if (detail == kRevokedDetail) {
    membership_.revoked = true;
    return std::optional<UploadResult>();
  }
  if (detail.empty() || reply->status == 429 || reply->status / 100 != 4)
    return std::optional(hub_is_away(reply));
  return std::optional(
      UploadResult{UploadResult::Outcome::refused,
                   reply->status == 404 ? "that server is not a hub: it has no enrolment route"
                   : reply->status == 401 || reply->status == 403 ? "the join token is refused: " + detail
                                                                  : detail});
}

Result<std::optional<UploadResult>> HubUploader::send(const Queued& message, const Snapshot& current,
                                                      const std::stop_token& stop) {
  const bool is_heartbeat = message.snapshot.empty();
  Envelope envelope = envelope_;
  envelope.sequence = message.sequence;
  envelope.nonce = message.nonce;
  envelope.backlog = static_cast<int>(message.backlog);
  envelope.confirms = message.confirms;
  std::string body = dump_json(encode(envelope));
  // A queued snapshot is sent unchanged, whichever version of ortvet stored it.
  body.insert(body.size() - 1, is_heartbeat ? R"(,"readings":)" + heartbeat_readings(current.readings)
                                            : R"(,"snapshot":)" + message.snapshot);
  const auto reply = client_.post(
      fmt::format("/api/v1/devices/{}/{}", membership_.device, is_heartbeat ? "heartbeats" : "snapshots"),
      membership_.credential, body, stop);
  const auto receipt = reply ? answer_in<Receipt>(*reply) : std::nullopt;
  if (receipt && receipt->sequence == message.sequence) {
    if (receipt->wants_snapshot && message.backlog == 0 && !std::exchange(has_resent_, true))
      ORTVET_TRY(outbox_->queue_again(current));
    ORTVET_TRY(outbox_->remove(message.sequence));
    // The hub may have refused an earlier retry, and a repeat does not clear a refusal.
    if (receipt->repeat && !is_heartbeat) ORTVET_TRY(outbox_->add_heartbeat());
    spdlog::log(is_heartbeat ? spdlog::level::debug : spdlog::level::info, "delivered {} {} as device {}",
                is_heartbeat ? "heartbeat" : "snapshot", message.sequence, membership_.device);
    return std::optional<UploadResult>();
  }
  const std::string detail = reply ? detail_of(*reply) : "";
  const int status = detail.empty() ? 0 : reply->status;
  if (status == 400 || status == 413) {
    // The hub would never accept this message, and it would block all later messages.
    dropped_ = fmt::format("message {} is refused, and was dropped: {}", message.sequence, detail);
    has_resent_ = true;
    ORTVET_TRY(outbox_->remove(message.sequence));
    // If a proxy refused the snapshot, only a heartbeat tells the hub that it lacks the newest facts.
    if (!is_heartbeat) ORTVET_TRY(outbox_->add_heartbeat());
  } else if (detail == kRevokedDetail) {
    membership_.revoked = true;
  } else if (status == 401 || status == 409) {
    spdlog::warn("the hub does not accept this agent as device {}: {}", membership_.device, detail);
    // A hub that has lost this device can enrol it again under the same id. A cloned agent needs a new id.
    membership_ = {status == 401 ? membership_.credential : ""};
  } else {
    return std::optional(hub_is_away(reply));
  }
  return std::optional<UploadResult>();
}

Result<UploadResult> HubUploader::run_round(const Snapshot& current, const std::stop_token& stop) {
  ORTVET_TRY(recall_membership());
  ORTVET_TRY(outbox_->add_heartbeat());
  for (;;) {
    if (membership_.revoked && std::exchange(rejoin_, false)) membership_ = {};
    if (membership_.revoked) {
      ORTVET_TRY(outbox_->keep(client_.url(), membership_));
      return was_revoked();
    }
    const auto waiting = outbox_->oldest();
    ORTVET_TRY(waiting);
    const std::optional<Queued>& message = *waiting;
    if (!message)
      return dropped_.empty() ? UploadResult{} : UploadResult{UploadResult::Outcome::refused, dropped_};
    const auto step = membership_.device.empty() ? enrol(stop) : send(*message, current, stop);
    ORTVET_TRY(step);
    if (const std::optional<UploadResult>& end = *step) return *end;
  }
}

UploadResult HubUploader::deliver(const Snapshot& current, const std::stop_token& stop) {
  const std::string& hostname = current.facts.hostname;
  envelope_.name = !name_.empty() ? name_ : check_device_name(hostname) ? hostname : "unnamed";
  enrolments_ = 0;
  has_resent_ = false;
  dropped_.clear();
  const auto round = run_round(current, stop);
  if (round && round->outcome == UploadResult::Outcome::delivered) rejoin_ = false;
  return round ? *round
               : UploadResult{UploadResult::Outcome::retry_later,
                              "this agent's own database failed: " + round.error().message};
}

}  // namespace ortvet
