#include "hub/messages.h"

#include "core/json_codec.h"
#include "formats/text/encoding.h"
#include "hub/snapshot_split.h"

namespace ortvet {
namespace {

constexpr std::size_t kMaxNonce = 64;
constexpr std::size_t kShortestCredential = 32;
constexpr std::size_t kMaxCredential = 128;
/// A device's row is written for each heartbeat, and read for each question.
constexpr std::size_t kMaxReadings = 65536;
// Every answer about the fleet waits for the slowest diagnosis.
constexpr std::size_t kMaxEnvironments = 500;
constexpr std::size_t kMaxList = 3000;
/// JavaScript counts exactly up to here.
constexpr std::int64_t kMaxSequence = 9'007'199'254'740'991;

Result<Json> parse_message(std::string_view body) {
  auto json = parse_json(body);
  if (!json) return fail("cannot read the body: {}", json.error().message);
  if (!json->is_object()) return fail("the body must be a JSON object");
  return json;
}

template <class T>
Result<T> decoded(const Json& json) {
  T value;
  ORTVET_TRY(Decoder(Decoder::Unknown::skip).decode(json, value));
  return value;
}

Result<Envelope> read_envelope(const Json& message) {
  auto envelope = decoded<Envelope>(message);
  ORTVET_TRY(envelope);
  if (envelope->sequence < 1 || envelope->sequence > kMaxSequence)
    return fail("'sequence' must be from 1 to {}", kMaxSequence);
  const std::string& nonce = envelope->nonce;
  if (nonce.empty() || nonce.size() > kMaxNonce || !std::ranges::all_of(nonce, is_alnum))
    return fail("'nonce' must be 1 to {} letters and digits", kMaxNonce);
  if (envelope->interval < 1 || envelope->interval > kMaxInterval)
    return fail("'interval' must be from 1 to {} seconds", kMaxInterval);
  if (envelope->backlog < 0) return fail("'backlog' must not be negative");
  ORTVET_TRY(check_device_name(envelope->name));
  ORTVET_TRY(check_labels(envelope->labels));
  return envelope;
}

std::string readings_in(const Json& holder) {
  const auto readings = holder.find("readings");
  const std::string json = readings != holder.end() ? dump_json(*readings) : "";
  return json.empty() || json.size() > kMaxReadings ? "{}" : json;
}

Result<> check_counts(const Json& json, const std::string& name) {
  if (json.is_array() && json.size() > kMaxList)
    return fail("its '{}' has more than {} items", name, kMaxList);
  for (auto item = json.begin(); json.is_structured() && item != json.end(); ++item) {
    if (item->is_structured()) ORTVET_TRY(check_counts(*item, json.is_object() ? item.key() : name));
  }
  return {};
}

Result<Snapshot> decode_within_limits(const Json& document) {
  auto snapshot = decode_snapshot(document);
  ORTVET_TRY(snapshot);
  ORTVET_TRY(check_counts(document, "snapshot"));
  if (snapshot->facts.environments.size() > kMaxEnvironments)
    return fail("it has more than {} environments", kMaxEnvironments);
  return snapshot;
}

/// Returns no facts for a newer schema. Such a snapshot is stored without being decoded.
Result<std::optional<Facts>> check_snapshot(Json& snapshot, bool has_blobs) {
  if (!snapshot.is_object()) return fail("it is not a JSON object");
  if (const auto schema = snapshot.find("schema"); schema != snapshot.end() && schema->is_number_unsigned() &&
                                                   schema->get<std::uint64_t>() > kSnapshotSchema) {
    return std::optional<Facts>();
  }
  // The placeholder of an extracted text is not a string, so the decoder would reject it.
  Json bulk = has_blobs ? std::exchange(snapshot["facts"]["bulk"], Json::object()) : Json();
  auto read = decode_within_limits(snapshot);
  if (has_blobs) snapshot["facts"]["bulk"] = std::move(bulk);
  ORTVET_TRY(read);
  return std::optional(std::move(read->facts));
}

}  // namespace

Result<Enrolment> read_enrolment(std::string_view body) {
  const auto message = parse_message(body);
  ORTVET_TRY(message);
  auto enrolment = decoded<Enrolment>(*message);
  ORTVET_TRY(enrolment);
  ORTVET_TRY(check_device_name(enrolment->name));
  ORTVET_TRY(check_labels(enrolment->labels));
  const std::string& credential = enrolment->credential;
  if (message->contains("credential") &&
      (credential.size() < kShortestCredential || credential.size() > kMaxCredential ||
       credential.find_first_not_of("0123456789abcdefABCDEF") != std::string::npos))
    return fail("'credential' must be {} to {} random hexadecimal digits", kShortestCredential,
                kMaxCredential);
  return enrolment;
}

Result<Delivery> read_snapshot_message(std::string_view body) {
  MessageWithBlobs blobs = extract_blobs(body);
  auto message = parse_message(blobs.json);
  if (!blobs.texts.empty() && !(message && message->contains("snapshot") &&
                                holds_all_blobs((*message)["snapshot"], blobs.texts.size()))) {
    blobs.texts.clear();
    message = parse_message(body);
  }
  ORTVET_TRY(message);
  auto envelope = read_envelope(*message);
  ORTVET_TRY(envelope);
  if (!message->contains("snapshot")) return fail("the body has no 'snapshot'");
  Json& snapshot = (*message)["snapshot"];
  auto checked = check_snapshot(snapshot, !blobs.texts.empty());
  if (!checked) return fail("cannot use the snapshot: {}", checked.error().message);
  Delivery delivery{{"", *std::move(envelope), readings_in(snapshot)}, *std::move(checked)};
  std::map<std::string, std::string> hashes;
  auto stored = split_snapshot(std::move(snapshot), blobs.texts, hashes);
  if (!stored) return fail("cannot use the snapshot: {}", stored.error().message);
  delivery.incoming.snapshot = *std::move(stored);
  if (auto& facts = delivery.facts) {
    facts->hostname.clear();
    facts->bulk = std::move(hashes);
  }
  return delivery;
}

Result<Delivery> read_heartbeat(std::string_view body) {
  const auto message = parse_message(body);
  ORTVET_TRY(message);
  auto envelope = read_envelope(*message);
  ORTVET_TRY(envelope);
  if (message->contains("readings") && !(*message)["readings"].is_object())
    return fail("'readings' must be a JSON object");
  return Delivery{{"", *std::move(envelope), readings_in(*message)}};
}

Result<Snapshot> read_uploaded_snapshot(std::string_view bytes) {
  const auto text = decode_text(bytes);
  const auto document = text ? parse_json(*text) : text.error();
  return document ? decode_within_limits(*document) : document.error();
}

Result<Facts> read_configuration(std::string_view json) {
  auto snapshot = parse_snapshot(json);
  ORTVET_TRY(snapshot);
  return std::move(snapshot->facts);
}

Result<std::string> read_stored_text(std::string_view json) {
  const auto parsed = parse_json(json);
  ORTVET_TRY(parsed);
  return decoded<std::string>(*parsed);
}

Readings read_readings(std::string_view json) {
  const auto parsed = parse_json(json);
  return parsed ? decoded<Readings>(*parsed).value_or({}) : Readings{};
}

}  // namespace ortvet
