#include "events/event_writer.h"

#include "core/json_codec.h"
#include "events/turn.h"
#include "knowledge/finding_id.h"

namespace ortvet {
namespace {

/// After each change of its environment, a device runs the profile's model again, and then reports again.
bool awaits_trial(const Policy& policy, const Verdict& verdict) {
  const auto is_open = [](const DeviceCause& cause) {
    return cause.status <= Status::warning || cause.id == "model.not-judged"_id;
  };
  return policy.words.try_ && verdict.status == Status::unknown &&
         std::ranges::all_of(verdict.causes, is_open);
}

}  // namespace

EventWriter::EventWriter(const EventStore& store, Webhooks& webhooks, std::string term,
                         EventWriterState state)
    : store_(&store),
      webhooks_(&webhooks),
      term_(std::move(term)),
      state_(std::move(state)),
      throttle_(state_.held) {}

Result<EventWriter> EventWriter::load(const EventStore& store, Webhooks& webhooks, std::string term) {
  ORTVET_TRY(webhooks.begin());
  auto state = store.writer_state();
  ORTVET_TRY(state);
  EventWriter writer(store, webhooks, std::move(term), *std::move(state));
  writer.send_summary_if_due();
  return writer;
}

std::int64_t EventWriter::add(Event event, const Moment& moment) {
  event.id = ++state_.last_id;
  event.at = timestamp_now();
  event.device = moment.device;
  event.labels = moment.labels;
  event.open = event.kind != EventKind::recovered;
  if (moment.from != moment.to) {
    event.from = moment.from;
    event.to = moment.to;
  }
  if (!webhooks_->empty() && throttle_.lets_through(event, Clock::now()))
    commit_.messages.push_back(dump_json(encode(event)));
  commit_.events.push_back(std::move(event));
  return state_.last_id;
}

std::string EventWriter::change_in(const Policy& policy) const {
  const auto known = state_.policies.find(policy.name);
  if (policy.name.empty() || known == state_.policies.end() || known->second == policy.hashes)
    return "ortvet or its knowledge tables changed";
  if (known->second.settings != policy.hashes.settings) return "the profile changed";
  return policy.words.model_paths().empty()  ? "the profile's requirements changed"
         : policy.words.requirements.empty() ? "the profile's model changed"
                                             : "the profile's model or requirements changed";
}

void EventWriter::judge(const Moment& moment, const Policy& policy, const Verdict& verdict,
                        const std::function<std::string()>& change, Standing& standing) {
  if (verdict.is_outdated || awaits_trial(policy, verdict)) return;
  const auto [entry, is_first] =
      standing.policies.try_emplace(policy.name, first_standing(verdict, policy.name.empty()));
  if (is_first) return;
  const Turn turn = advance(entry->second, verdict, policy.name.empty());
  if (turn.gone.empty() && turn.appeared.empty()) return;
  Event event{.kind = EventKind::recovered,
              .profile = policy.profile(),
              .causes = turn.gone,
              .was = turn.was,
              .became = verdict.status,
              .closes = turn.closed};
  const auto is_refusal = [](const DeviceCause& cause) { return cause.id == "device.unreadable"_id; };
  if (moment.from != moment.to) {
    if (std::string text = change(); !text.empty()) event.change = std::move(text);
  } else if (std::ranges::none_of(turn.appeared, is_refusal) && std::ranges::none_of(turn.gone, is_refusal)) {
    event.change = change_in(policy);
  }
  if (!turn.gone.empty()) add(event, moment);
  if (turn.appeared.empty()) return;
  event.kind = EventKind::regressed;
  event.causes = turn.appeared;
  event.closes.clear();
  entry->second.open.push_back({add(event, moment), turn.appeared});
}

void EventWriter::judge_silence(const Moment& moment, const std::optional<DeviceCause>& cause,
                                Standing& standing) {
  if (std::exchange(standing.mark.is_silent, cause.has_value()) == cause.has_value()) return;
  const auto plain = standing.policies.find("");
  const Status status = plain != standing.policies.end() ? plain->second.status : Status::unknown;
  if (cause) {
    standing.silence = {
        add({.kind = EventKind::silent, .causes = {*cause}, .was = status, .became = Status::unknown},
            moment),
        {*cause}};
  } else if (const auto open = std::exchange(standing.silence, std::nullopt)) {
    add({.kind = EventKind::recovered,
         .causes = open->causes,
         .was = Status::unknown,
         .became = status,
         .closes = {open->id}},
        moment);
  }
}

void EventWriter::keep_only(const Strings& policies, Standing& standing) {
  std::erase_if(standing.policies, [&](const auto& entry) {
    if (is_in(entry.first, policies)) return false;
    for (const OpenEvent& event : entry.second.open) commit_.withdrawn.push_back(event.id);
    return true;
  });
}

void EventWriter::keep(const std::string& device, std::optional<Standing> standing) {
  commit_.standings[device] = std::move(standing);
}

void EventWriter::note_all_judged(const Policies::List& policies) {
  std::map<std::string, PolicyHashes> hashes;
  for (const auto& policy : policies) {
    if (policy->can_be_judged()) {
      hashes[policy->name] = policy->hashes;
    } else if (state_.policies.contains(policy->name)) {
      hashes[policy->name] = state_.policies.at(policy->name);
    }
  }
  has_new_state_ = std::exchange(state_.policies, hashes) != hashes || has_new_state_;
}

void EventWriter::send_summary_if_due() {
  auto summary = throttle_.take_summary(Clock::now());
  if (!summary) return;
  summary->id = ++state_.last_id;
  summary->at = timestamp_now();
  commit_.messages.push_back(dump_json(encode(*summary)));
}

Result<> EventWriter::commit() {
  send_summary_if_due();
  if (!std::exchange(has_new_state_, false) && commit_.standings.empty() && commit_.messages.empty())
    return {};
  state_.held = throttle_.held();
  const EventCommit commit = std::exchange(commit_, {});
  ORTVET_TRY(store_->commit(term_, commit, state_));
  if (!commit.messages.empty()) webhooks_->wake();
  return {};
}

}  // namespace ortvet
