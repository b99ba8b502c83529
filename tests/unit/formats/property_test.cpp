#include "../fuzz/parsers.h"
#include "core/hash.h"
#include "support.h"

namespace ortvet {
namespace {

struct Properties : testing::TestWithParam<std::size_t> {};

TEST_P(Properties, HoldForSeededMutations) {
  const FuzzedParser& parser = fuzzed_parsers()[GetParam()];
  if (parser.name == "elf" && !kLinux) GTEST_SKIP() << "its seed is a program of this system";
  if (parser.name == "images" && kWindows) GTEST_SKIP() << "Windows reads no image";
  if (parser.name == "records" && kWindows) GTEST_SKIP() << "its paths are those of POSIX";
  const Strings seeds = parser.seeds();
  std::mt19937 random(static_cast<unsigned>(GetParam()));
  constexpr std::size_t kRounds = 400;
  std::size_t accepted = 0;
  for (std::size_t round = 0; round < kRounds; ++round) {
    const std::string& seed = seeds[round % seeds.size()];
    const std::string& other = seeds[random() % seeds.size()];
    const std::string input = round < seeds.size() ? seed : mutated(seed, other, random);
    ASSERT_NO_THROW(accepted += parser.check(input) ? 1 : 0) << "in hexadecimal: " << to_hex(input);
  }
  // Otherwise only the refusals would have been tried.
  EXPECT_GT(accepted, kRounds / 20);
}

INSTANTIATE_TEST_SUITE_P(Parsers, Properties, testing::Range<std::size_t>(0, fuzzed_parsers().size()),
                         [](const auto& one) { return fuzzed_parsers()[one.param].name; });

}  // namespace
}  // namespace ortvet
