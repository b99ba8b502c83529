// Text that breaks assumptions of toml++. Some of these faults show only under `scripts/sanitize address`.
#include "formats/text/toml.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "formats/text/document.h"

namespace ortvet {
namespace {

TEST(Toml, AnyLetterMayFollowALineThatEndsWithABackslash) {
  for (const std::string word : {"élan", "язык", "、", "ﻻ"}) {
    const std::string text = "about = \"\"\"a \\\n  " + word + "\"\"\"\n";
    const auto settings = parse_toml(text);
    const auto manifest = parse_toml_document(text);
    ASSERT_TRUE(settings && manifest) << word;
    EXPECT_EQ(settings->at("about"), "a " + word);
    EXPECT_EQ((*manifest)["about"].text, "a " + word);
  }
}

TEST(Toml, AMistakeNamesItsLine) {
  for (const std::string mistake : {"b = é", "b = 1é", "b = «x»", "[=", "b = [}"}) {
    const std::string text = "a = 1\n" + mistake + "\n";
    const auto settings = parse_toml(text);
    const auto manifest = parse_toml_document(text);
    ASSERT_FALSE(settings || manifest) << mistake;
    EXPECT_THAT(settings.error().message, testing::StartsWith("line 2: "));
    EXPECT_THAT(manifest.error().message, testing::StartsWith("line 2: "));
  }
}

}  // namespace
}  // namespace ortvet
