#include "support.h"

namespace ortvet {
namespace {

TEST(Knowledge, EveryEmbeddedTableIsValid) {
  std::map<std::string, std::string> tables;
  for (const auto& [name, text] : embedded_knowledge()) tables.emplace(name, text);
  const auto loaded = Knowledge::load(tables);
  ASSERT_TRUE(loaded) << loaded.error().message;
  EXPECT_EQ(loaded->wheels().releases.size(), built_in().wheels().releases.size());
}

TEST(Knowledge, ListsThePackagesOfTheEmbeddedWheelsWithoutParsingThem) {
  for (const auto& [name, releases] : built_in().wheels().releases)
    EXPECT_TRUE(built_in().has_wheels_of(name)) << name;
  EXPECT_FALSE(built_in().has_wheels_of("pandas"));
}

TEST(Knowledge, KernelsAreKnownForEveryReleaseWithLimits) {
  for (const auto& [series, limits] : built_in().releases.runtime_reads) {
    EXPECT_THAT(built_in().operators().kernels_of(version_or_zero(series))->of({kOnnxDomain, "Conv"}),
                Not(IsEmpty()))
        << series;
    EXPECT_GE(built_in().operators().newest_opset(kOnnxDomain), limits.opset);
  }
}

TEST(Knowledge, EveryReleaseThatCanBeAdvisedHasLimits) {
  for (const Release& release : built_in().wheels().of("onnxruntime")) {
    EXPECT_TRUE(release.old || built_in().runtime_reads(version_or_zero(release.version))) << release.version;
  }
  for (const Release& release : built_in().wheels().of("onnx")) {
    EXPECT_TRUE(release.old || built_in().onnx_writes(version_or_zero(release.version))) << release.version;
  }
}

TEST(Knowledge, EveryPackageThatItNamesHasReleases) {
  for (const Provider& provider : built_in().providers.provider) {
    for (const std::string& name : provider.distributions)
      EXPECT_FALSE(built_in().wheels().of(name).empty()) << name;
    for (const Plugin& plugin : provider.plugins)
      EXPECT_FALSE(built_in().wheels().of(plugin.distribution).empty()) << plugin.distribution;
  }
}

TEST(Knowledge, AMistakeIsNamedWithItsFileAndLine) {
  EXPECT_THAT(Knowledge::load({{"boards.toml", "source = 'a'\ndate = 'b'\njetpak = {}"}}).error().message,
              HasSubstr("boards.toml: line 3: unknown setting 'jetpak'; did you mean 'jetpack'?"));
  EXPECT_THAT(Knowledge::load({{"boards.toml", ""}}).error().message, HasSubstr("source and date"));
}

TEST(Knowledge, QnnIsAWholeRuntimeOnlyBeforeVersion2) {
  EXPECT_NE(built_in().distribution("onnxruntime-qnn", "1.22.0"), nullptr);
  EXPECT_EQ(built_in().distribution("onnxruntime-qnn", "2.7.0"), nullptr);
}

}  // namespace
}  // namespace ortvet
