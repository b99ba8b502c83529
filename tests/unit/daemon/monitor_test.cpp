#include "daemon/monitor.h"

#include <latch>

#include "machine.h"

namespace ortvet {
namespace {

Snapshot named(const std::string& hostname, const std::string& time = "") {
  return {.probed_at = time, .facts = {.hostname = hostname}};
}

TEST(History, AddsARowOnlyWhenFactsChangeAndKeepsTheNewest) {
  const auto history = *History::open(":memory:", 2);
  EXPECT_TRUE(history->record(named("a", "t1"))->is_new);
  EXPECT_FALSE(history->record(named("a", "t2"))->is_new);
  const HistoryEntry first = history->list(99, 9)->front();
  EXPECT_THAT((Strings{first.first_probed_at, first.probed_at}), ElementsAre("t1", "t2"));
  EXPECT_EQ(history->record(named("b"))->id, 2);
  EXPECT_EQ(history->record(named("a"))->id, 3);
  EXPECT_EQ(history->list(99, 9)->size(), 2);
  EXPECT_EQ(*history->document(1), std::nullopt);
  EXPECT_EQ(to_json(*parse_snapshot(history->document(3)->value())), to_json(named("a")));
}

TEST(Monitor, CallersDuringAScanShareIt) {
  const auto history = *History::open(":memory:", 9);
  std::atomic<int> scans = 0;
  std::latch release(1);
  Monitor monitor(
      [&](Scanner::Depth /*depth*/, const std::stop_token& /*stop*/, const Scanner::Progress& /*progress*/) {
        ++scans;
        release.wait();
        return Scan{};
      },
      *history, {.request_wait = 1});
  // Each gives up after a second, while the first scan is still held.
  std::vector<std::jthread> callers;
  callers.reserve(8);
  for (int i = 0; i < 8; ++i)
    callers.emplace_back([&] { EXPECT_EQ(std::get<Monitor::Answer>(monitor.rescan()), nullptr); });
  callers.clear();
  release.count_down();
  while (!monitor.current()) {
  }
  EXPECT_EQ(scans, 1);
}

TEST(Monitor, ScansAgainOnlyWhenAFileHasChanged) {
  const Tree tree;
  const auto history = *History::open(":memory:", 9);
  const std::string file = tree.write("/state", "old");
  Monitor monitor(
      [&](Scanner::Depth /*depth*/, const std::stop_token& /*stop*/, const Scanner::Progress& /*progress*/) {
        return Scan{named(read_or_empty(file)),
                    Fingerprint::take(real_file_system(), {file}, wall_clock_ns() + 5'000'000'000)};
      },
      *history, {});
  EXPECT_EQ(monitor.current()->scan.snapshot.facts.hostname, "old");
  tree.write("/state", "newer");
  const auto answer = monitor.current();
  EXPECT_EQ(answer->scan.snapshot.facts.hostname, "newer");
  EXPECT_EQ(monitor.current(), answer);
}

}  // namespace
}  // namespace ortvet
