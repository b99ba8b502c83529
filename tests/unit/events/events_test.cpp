#include "events/slack_message.h"
#include "events/throttle.h"
#include "events/turn.h"
#include "support.h"

namespace ortvet {
namespace {

Verdict verdict_with(const Strings& providers, const std::string& id = "", Status status = Status::error) {
  Verdict verdict{.status = id.empty() ? Status::ok : status, .providers = providers};
  if (!id.empty()) verdict.causes = {{id, std::nullopt, status}};
  return verdict;
}

/// For each verdict after the first: "-" and what has gone, then "+" and what appeared.
Strings turns_of(const std::vector<Verdict>& verdicts) {
  PolicyStanding standing = first_standing(verdicts.front(), true);
  Strings told;
  for (const Verdict& verdict : std::span(verdicts).subspan(1)) {
    const Turn turn = advance(standing, verdict, true);
    if (!turn.appeared.empty()) standing.open.push_back({1, turn.appeared});
    std::string& text = told.emplace_back();
    for (const DeviceCause& cause : turn.gone) text += "-" + cause.id;
    for (const DeviceCause& cause : turn.appeared) text += "+" + cause.id;
  }
  return told;
}

TEST(Turn, AnotherFaultIsNoRecoveryAndAFaultThatReturnsIsNoNews) {
  const Verdict good = verdict_with({"CPU"});
  EXPECT_THAT(turns_of({good, verdict_with({}, "a"), verdict_with({}, "b"), verdict_with({}, "a"), good}),
              ElementsAre("+a", "+b", "", "-a-b"));
}

TEST(Turn, AWarningThatAFixUncoversIsNoRegression) {
  EXPECT_THAT(
      turns_of({verdict_with({}, "a"), verdict_with({"CPU"}, "w", Status::warning), verdict_with({"CPU"})}),
      ElementsAre("-a", ""));
}

TEST(Turn, AFixThatLosesAProviderIsBoth) {
  const Verdict both = verdict_with({"OpenVINO", "CPU"});
  EXPECT_THAT(turns_of({both, verdict_with({}, "a"), verdict_with({"CPU"}), verdict_with({"CPU"}), both}),
              ElementsAre("+a", "-a+device.provider-lost", "", "-device.provider-lost"));
}

TEST(Throttle, AFloodGivesOneSummaryAMinuteAndHoldsNoOtherCause) {
  Throttle throttle;
  const Clock::time_point start = Clock::now();
  std::int64_t at_once = 0;
  std::vector<std::int64_t> summed;
  for (std::int64_t id = 1; id <= 5000; ++id) {
    const auto now = start + std::chrono::milliseconds(30 * id);
    if (const auto summary = throttle.take_summary(now)) summed.push_back(summary->events);
    at_once +=
        throttle.lets_through({.id = id, .device = {std::to_string(id)}, .causes = {{"a"}}}, now) ? 1 : 0;
  }
  EXPECT_EQ(at_once, 5);
  EXPECT_THAT(summed, ElementsAre(2000, 2000));
  EXPECT_EQ(throttle.held().events, 995);
  EXPECT_TRUE(
      throttle.lets_through({.device = {"other"}, .causes = {{"b"}}}, start + std::chrono::seconds(151)));
  EXPECT_TRUE(
      throttle.lets_through({.device = {"late"}, .causes = {{"a"}}}, start + std::chrono::seconds(211)));
}

TEST(SlackMessage, StaysShortEnoughForEveryChatTool) {
  const EventGroup group{
      .causes = {{.title = std::string(999, 'x')}}, .events = 2, .examples = {{"1", "board"}}};
  const std::string message =
      slack_message(EventSummary{.id = 9, .events = 100, .devices = 2, .groups = {50, group}});
  EXPECT_THAT(message, HasSubstr("100 more events on 2 devices"));
  EXPECT_LT(message.size(), 2000);
}

}  // namespace
}  // namespace ortvet
