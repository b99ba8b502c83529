#include "hub/regressions.h"

#include <set>

#include "events/turn.h"
#include "platform/clock.h"

namespace ortvet {
namespace {

/// How far back the search goes, counted in snapshots of the whole fleet.
constexpr std::int64_t kRecentTransitions = 10'000;
/// Each comparison costs two full diagnoses. After this many, a move is grouped with an earlier move that has
/// the same verdicts before and after.
constexpr std::size_t kMaxCompared = 200;

/// The devices that went from one case to another.
struct Move {
  Regression latest;
  std::size_t from = 0;
  std::size_t to = 0;
  std::set<std::string> devices;
  std::set<std::string> recovered;
  /// As ConfigurationChange::key.
  std::string change;
};

class RegressionSearch {
 public:
  RegressionSearch(Hub& hub, const FleetQuestion& question)
      : hub_(hub), question_(question), cases_(hub.outlines, question) {}

  Result<std::vector<Regression>> run(const Labels& labels, std::size_t most) {
    ORTVET_TRY(read_moves(labels));
    ORTVET_TRY(hub_.roster.use([&](const Roster::View& roster) {
      for (const FleetDevice& device : roster.devices) {
        if (const auto moved = present_cases_.find(device.id);
            moved != present_cases_.end() && device.outline)
          moved->second = cases_.add(device.outline);
      }
    }));
    auto verdicts = hub_.evaluator.verdicts(question_, cases_);
    ORTVET_TRY(verdicts);
    verdicts_ = *std::move(verdicts);
    std::vector<Move> merged;
    for (Move& move : moves_) {
      if (!judge(move)) continue;
      const auto same = std::ranges::find(merged, move.change, &Move::change);
      if (same != merged.end()) {
        same->devices.merge(move.devices);
        same->recovered.merge(move.recovered);
      } else if (!move.change.empty() && merged.size() < most) {
        merged.push_back(std::move(move));
      }
    }
    std::vector<Regression> regressions;
    regressions.reserve(merged.size());
    for (Move& move : merged) {
      move.latest.devices = std::ssize(move.devices);
      move.latest.recovered = std::ssize(move.recovered);
      regressions.push_back(std::move(move.latest));
    }
    return regressions;
  }

 private:
  Result<> read_moves(const Labels& labels) {
    std::vector<Regression> transitions;
    // Two for each transition.
    Strings configurations;
    ORTVET_TRY(hub_.store.each_transition(labels, kRecentTransitions, [&](const Transition& one) {
      transitions.push_back({.at = timestamp_of(one.received_at),
                             .device = {std::string(one.device), std::string(one.name)},
                             .from = one.from,
                             .to = one.to});
      configurations.insert(configurations.end(),
                            {std::string(one.from_configuration), std::string(one.to_configuration)});
    }));
    const auto outlines = hub_.outlines.of(configurations);
    ORTVET_TRY(outlines);
    std::map<std::pair<std::size_t, std::size_t>, std::size_t> positions;
    for (std::size_t i = 0; i < transitions.size(); ++i) {
      const std::size_t from = cases_.add((*outlines)[2 * i]);
      const std::size_t to = cases_.add((*outlines)[(2 * i) + 1]);
      if (from == to) continue;
      const auto [entry, is_new] = positions.try_emplace({from, to}, moves_.size());
      if (is_new) moves_.push_back({transitions[i], from, to});
      moves_[entry->second].devices.insert(transitions[i].device.id);
      present_cases_.try_emplace(transitions[i].device.id, to);
    }
    return {};
  }

  /// False if the move is no regression.
  bool judge(Move& move) {
    const Verdict& before = *verdicts_[move.from];
    const Verdict& after = *verdicts_[move.to];
    const bool has_no_goal = question_.policy.value_or("").empty();
    PolicyStanding standing = first_standing(before, has_no_goal);
    Regression& regression = move.latest;
    regression.causes = advance(standing, after, has_no_goal).appeared;
    if (regression.causes.empty()) return false;
    standing.open.push_back({0, regression.causes});
    for (const std::string& device : move.devices) {
      PolicyStanding present = standing;
      if (!advance(present, *verdicts_[present_cases_.at(device)], has_no_goal).closed.empty())
        move.recovered.insert(device);
    }
    ConfigurationChange& change = changes_[{&before, &after}];
    if (compared_ < (change.key.empty() ? 2 * kMaxCompared : kMaxCompared)) {
      ++compared_;
      change = hub_.evaluator.change(question_, cases_, move.from, move.to, after);
    }
    move.change = change.key;
    regression.summary = change.summary;
    regression.change = change.change;
    regression.was = before.status;
    regression.became = after.status;
    if (!has_no_goal) regression.profile = question_.policy;
    return true;
  }

  Hub& hub_;
  const FleetQuestion& question_;
  Cases cases_;
  FleetEvaluator::Verdicts verdicts_;
  std::vector<Move> moves_;
  /// By the id of each device that has moved.
  std::unordered_map<std::string, std::size_t> present_cases_;
  std::map<std::pair<const Verdict*, const Verdict*>, ConfigurationChange> changes_;
  std::size_t compared_ = 0;
};

}  // namespace

Result<std::vector<Regression>> recent_regressions(Hub& hub, const FleetQuestion& question,
                                                   const Labels& labels, std::size_t most) {
  if (question.fault) return fail("the profile cannot be judged: {}", question.fault->title);
  return RegressionSearch(hub, question).run(labels, most);
}

}  // namespace ortvet
