#include "hub/fleet_watcher.h"

#include <spdlog/spdlog.h>

#include <unordered_set>

#include "hub/fleet.h"
#include "store/policy_samples.h"

namespace ortvet {
namespace {

constexpr std::chrono::milliseconds kRoundInterval{250};
constexpr std::chrono::minutes kFullReadInterval{5};
constexpr std::chrono::seconds kSampleInterval{10};
/// A longer round, or a longer pause between two, means that the process was frozen, or that the clock
/// jumped.
constexpr std::int64_t kLongestRoundSeconds = 30;
constexpr std::int64_t kLongestPauseSeconds = 2;
/// A commit of events delays the agents' reports, which wait for the same connection.
constexpr std::size_t kDevicesPerCommit = 250;

}  // namespace

FleetWatcher::FleetWatcher(Hub& hub) : hub_(hub), next_full_read_(Clock::now() + kFullReadInterval) {
  thread_ = std::jthread([this](const std::stop_token& stop) {
    std::mutex mutex;
    SteadyCondition pause;
    bool was_failing = false;
    for (std::unique_lock lock(mutex); !stop.stop_requested();) {
      const Result<> done = watch_once(stop);
      if (!done && !was_failing && !stop.stop_requested())
        spdlog::warn("cannot judge the policies, and will keep trying: {}", printable(done.error().message));
      was_failing = !done;
      if (!done) writer_.reset();
      last_round_ended_ = unix_seconds_now();
      pause.wait_until(lock, stop, Clock::now() + kRoundInterval, [] { return false; });
    }
  });
}

bool FleetWatcher::update_policies() {
  const Policies::List current = hub_.events.policies.current();
  // A profile may name a provider that no device had listed before.
  const auto is_settled = [&](const PolicyQuestion& one) {
    return one.question || !one.policy->can_be_judged() || !hub_.question(*one.policy);
  };
  if (std::ranges::equal(current, policies_, {}, {}, &PolicyQuestion::policy) &&
      std::ranges::all_of(policies_, is_settled))
    return false;
  policies_.clear();
  for (const auto& policy : current) {
    auto question = hub_.question(*policy);
    if (!question && policy->can_be_judged())
      spdlog::warn("the profile {} raises no events for now: {}", policy->name,
                   printable(question.error().message));
    policies_.push_back({policy, LabelFilter(policy->labels),
                         question && !question->fault ? std::optional(*std::move(question)) : std::nullopt,
                         stable_hash(policy->name)});
  }
  return true;
}

Result<> FleetWatcher::watch_once(const std::stop_token& stop) {
  // While the hub could not take reports, no device could send one.
  const std::int64_t now = unix_seconds_now();
  if (now - std::exchange(last_round_began_, now) > kLongestRoundSeconds ||
      std::abs(now - last_round_ended_) > kLongestPauseSeconds || hub_.connections->is_failing())
    running_since_ = now;
  if (Clock::now() >= next_full_read_) {
    hub_.roster.distrust();
    next_full_read_ = Clock::now() + kFullReadInterval;
  }
  if (update_policies()) judged_ = 0;
  const auto term = hub_.events.lease.term();
  if (term && (!writer_ || writer_->term() != *term)) ORTVET_TRY(begin_term(*term));
  if (!term) writer_.reset();
  ORTVET_TRY(writer_ ? raise_events(*writer_, stop) : hub_.roster.use([](const Roster::View& /*roster*/) {}));
  if (Clock::now() < next_sample_) return {};
  ORTVET_TRY(sample_policies());
  next_sample_ = Clock::now() + kSampleInterval;
  return {};
}

Result<> FleetWatcher::begin_term(const std::string& term) {
  auto writer = EventWriter::load(hub_.events.store, hub_.events.webhooks, term);
  ORTVET_TRY(writer);
  marks_.clear();
  ORTVET_TRY(hub_.events.store.each_mark(
      [&](std::string_view device, const StandingMark& mark) { marks_.emplace(device, mark); }));
  writer_ = *std::move(writer);
  judged_ = 0;
  running_since_ = unix_seconds_now();
  return {};
}

Result<> FleetWatcher::raise_events(EventWriter& writer, const std::stop_token& stop) {
  std::vector<FleetDevice> due;
  Strings gone;
  Roster::View seen;
  ORTVET_TRY(hub_.roster.use([&](const Roster::View& roster) {
    seen = roster;
    if (roster.revision == judged_ && roster.now == silence_checked_at_) return;
    for (const FleetDevice& device : roster.devices) {
      const auto is_newly_silent = [&] {
        const auto mark = marks_.find(device.id);
        return mark != marks_.end() && !mark->second.is_silent;
      };
      if (device.revision > judged_ ||
          (DeviceJudge::has_gone_silent(device, running_since_, roster.now) && is_newly_silent()))
        due.push_back(device);
    }
    if (roster.last_removal <= judged_) return;
    std::unordered_set<std::string_view> present;
    for (const FleetDevice& device : roster.devices) present.insert(device.id);
    for (const auto& [id, mark] : marks_) {
      if (!present.contains(id)) gone.push_back(id);
    }
  }));
  DeviceJudge judge(hub_, writer, policies_, marks_, running_since_, seen.now);
  for (std::size_t first = 0; first < due.size(); first += kDevicesPerCommit) {
    if (stop.stop_requested()) return {};
    ORTVET_TRY(judge.judge(std::span(due).subspan(first, std::min(kDevicesPerCommit, due.size() - first))));
  }
  for (const std::string& id : gone) {
    marks_.erase(id);
    writer.keep(id, std::nullopt);
  }
  Policies::List policies;
  for (const PolicyQuestion& one : policies_) policies.push_back(one.policy);
  writer.note_all_judged(policies);
  judged_ = seen.revision;
  silence_checked_at_ = seen.now;
  return writer.commit();
}

Result<> FleetWatcher::sample_policies() {
  for (const PolicyQuestion& one : policies_) {
    if (!one.question) continue;
    // This also keeps the policy's verdicts and plans in the cache.
    const auto fleet = answer_fleet(hub_, *one.question, {.labels = one.policy->labels, .with_times = false});
    ORTVET_TRY(fleet);
    if (!writer_ || std::exchange(sampled_[one.policy->name], fleet->counts) == fleet->counts) continue;
    ORTVET_TRY(add_policy_sample(hub_.events.database, one.policy->name, fleet->counts));
  }
  return {};
}

}  // namespace ortvet
