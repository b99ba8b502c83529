#include <random>

#include "machine.h"
#include "packages/pip_simulator.h"

namespace ortvet {
namespace {

Machine installing(const std::string& text, const Strings& overrides = {}, const Strings& excluded = {}) {
  Machine machine("");
  machine.environment().packages = {{"pip", "25.0"}};
  machine.ask_to_install(text);
  InstallCommand& command = machine.goal.install.value().commands.back();
  for (const std::string& line : overrides)
    command.overrides.push_back({.text = text_after(line, "", ";"), .marker = text_after(line, ";", "")});
  command.excluded = excluded;
  return machine;
}

TEST(Apps, AnExclusionOrAFalseOverrideKeepsTheSecondRuntimeOut) {
  const std::string request = "magika onnxruntime-openvino";
  EXPECT_THAT(installing(request).ids(), ElementsAre("ort.conflicting-packages"));
  EXPECT_THAT(installing(request, {}, {"onnxruntime"}).ids(), IsEmpty());
  EXPECT_THAT(installing(request, {"onnxruntime; sys_platform == 'never'"}).ids(), IsEmpty());
  EXPECT_THAT(installing(request, {"onnxruntime; sys_platform == 'linux'"}).ids(),
              ElementsAre("ort.conflicting-packages"));
  EXPECT_EQ(installing("magika", {}, {"onnxruntime"}).report().status, Status::unknown);
}

TEST(Apps, AnOverrideReplacesAnAppsBound) {
  const std::string request = "rembg[cpu]==2.0.72 onnxruntime==1.22.1";
  EXPECT_THAT(installing(request).ids(), ElementsAre("install.dependency-conflict"));
  EXPECT_THAT(installing(request, {"onnxruntime==1.22.1"}).ids(), IsEmpty());
}

TEST(Apps, AWheelFileStandsForTheRuntimeThatAnAppNeeds) {
  Machine machine =
      installing("magika onnxruntime-1.22.0-cp311-cp311-linux_riscv64.whl --only-binary magika");
  machine.use_python(11, "manylinux_2_39_riscv64");
  EXPECT_THAT(machine.ids(), Not(Contains("install.no-wheel")));
  EXPECT_THAT(installing("magika onnxruntime-openvino onnxruntime-1.24.1-py3-none-any.whl").ids(), IsEmpty());
}

TEST(Apps, AnInstalledAppStillNeedsWhatItsExtraAdds) {
  Machine machine("1.26.0", "onnxruntime-gpu");
  machine.install("rembg", "2.0.72");
  machine.ask_to_install("rembg[cpu]");
  EXPECT_THAT(machine.ids(), Contains("ort.conflicting-packages"));
}

TEST(Apps, OnlyUvIgnoresAnUpperBoundOnPython) {
  Machine machine = installing("rapidocr-onnxruntime==1.4.4");
  machine.use_python(13);
  EXPECT_THAT(machine.ids(), ElementsAre("install.no-wheel"));
  machine.python().manager = "uv";
  machine.uninstall("pip");
  EXPECT_THAT(machine.ids(), IsEmpty());
}

TEST(Apps, ATableWithAWrongPositionIsRefused) {
  const auto loaded = Knowledge::load({{"apps.toml", R"(source = "a test"
date = "2026-01-01"
packages.a.releases = [{ versions = "1", needs = "0" }])"}});
  ASSERT_FALSE(loaded);
  EXPECT_THAT(loaded.error().message, HasSubstr("a 1 has a position that is not in its list"));
}

constexpr std::size_t kGraphs = 150;
constexpr std::size_t kPackages = 4;
constexpr std::size_t kVersions = 3;

/// A constructed graph: the requirements of each release of each package. Cycles and extras are common.
struct Graph {
  Strings names;
  std::map<std::string, std::vector<std::vector<Requirement>>> needs;
  std::vector<Requirement> requested;

  Graph(std::size_t number, std::mt19937& random) {
    for (std::size_t i = 0; i < kPackages; ++i) names.push_back(fmt::format("g{}p{}", number, i));
    const auto any = [&](bool may_be_for_extra) {
      const Strings bounds{"", "<2", "<3", ">=2", ">=3", "!=2"};
      std::string text = names[random() % kPackages];
      if (random() % 3 == 0) text += "[x]";
      text += bounds[random() % bounds.size()];
      if (may_be_for_extra && random() % 3 == 0) text += "; extra == 'x'";
      return Requirement::parse(text).value();
    };
    for (const std::string& name : names) {
      for (std::size_t i = 0; i < kVersions; ++i) needs[name].push_back({any(true), any(true)});
    }
    requested = {any(false), any(false)};
  }

  std::string table() const {
    std::string text;
    for (const auto& [name, releases] : needs) {
      Strings requirements;
      Strings rows;
      for (const auto& release : releases) {
        rows.push_back(fmt::format(R"({{ versions = "{}", needs = "{} {}", wheels = "0:0" }})",
                                   rows.size() + 1, requirements.size(), requirements.size() + 1));
        for (const Requirement& one : release)
          requirements.push_back('"' + one.str() + (one.marker.empty() ? "" : "; " + one.marker) + '"');
      }
      text += fmt::format("[packages.{}]\napp = true\nrequirements = [{}]\nreleases = [{}]\n", name,
                          join(requirements, ", "), join(rows, ", "));
    }
    return text;
  }

  bool is_solved_by(const std::map<std::string, std::int64_t>& versions) const {
    std::vector<Requirement> open = requested;
    std::set<std::string> seen;
    while (!open.empty()) {
      const Requirement one = open.back();
      open.pop_back();
      if (!versions.contains(one.name) || !one.specifier.allows({.release = {versions.at(one.name)}}))
        return false;
      if (!seen.insert(one.name + one.bracketed_extras()).second) continue;
      for (const Requirement& next :
           needs.at(one.name).at(static_cast<std::size_t>(versions.at(one.name) - 1))) {
        if (next.marker.empty() || !one.extras.empty()) open.push_back(next);
      }
    }
    return true;
  }

  bool has_solution(std::map<std::string, std::int64_t> versions = {}) const {
    if (versions.size() == kPackages) return is_solved_by(versions);
    const std::string& name = names[versions.size()];
    for (std::int64_t version = 1; version <= std::int64_t{kVersions}; ++version) {
      versions[name] = version;
      if (has_solution(versions)) return true;
    }
    return false;
  }
};

TEST(Resolver, FindsASolutionExactlyIfTryingEveryCombinationDoes) {
  // NOLINTNEXTLINE(bugprone-random-generator-seed,cert-msc32-c,cert-msc51-cpp): the test must be repeatable
  std::mt19937 random(1);
  std::vector<Graph> graphs;
  std::string table =
      "source = 'a test'\ndate = '2026-01-01'\ninterpreters = ['py3-none']\nplatforms = ['any']\n";
  for (std::size_t i = 0; i < kGraphs; ++i) table += graphs.emplace_back(i, random).table();
  const auto knowledge = Knowledge::load({{"apps.toml", table}});
  ASSERT_TRUE(knowledge) << knowledge.error().message;
  Machine machine("");
  const EnvironmentView view{machine.snapshot.facts, machine.environment(), machine.goal, *knowledge,
                             machine.snapshot.readings};
  const Inventory inventory(view);
  const InstallCommand command;
  std::size_t solved = 0;
  for (const Graph& graph : graphs) {
    PipSimulator simulator(inventory);
    simulator.begin(command, {});
    const Resolution resolution = simulator.resolve(graph.requested);
    ASSERT_EQ(resolution.unmet.empty(), graph.has_solution()) << graph.table();
    if (!resolution.unmet.empty()) continue;
    std::map<std::string, std::int64_t> versions;
    for (const auto& [name, candidate] : resolution.chosen) versions[name] = candidate.version->part(0);
    EXPECT_TRUE(graph.is_solved_by(versions)) << graph.table();
    ++solved;
  }
  EXPECT_GT(solved, kGraphs / 5);
  EXPECT_LT(solved, kGraphs * 4 / 5);
}

}  // namespace
}  // namespace ortvet
