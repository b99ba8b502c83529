// Constructed manifests and locks. tests/e2e/test_dependency_files.py has those that the real managers wrote.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "formats/project/resolver_output.h"
#include "formats/project/spellings.h"

namespace ortvet {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Each requirement as "text; marker flags", with a minus before one that a sync leaves out.
Strings declared_lines(std::string_view name, std::string_view text, const Selection& selection = {}) {
  const auto manifest = parse_manifest(name, text, selection);
  if (!manifest) return {manifest.error().message};
  Strings lines;
  for (const DeclaredRequirement& one : manifest->requirements) {
    lines.push_back((one.is_default ? "" : "-") + one.text + (one.marker.empty() ? "" : "; " + one.marker) +
                    (one.group ? " group=" + *one.group : "") + (one.extra ? " extra=" + *one.extra : "") +
                    (one.direct ? " direct" : "") + (one.conda ? " conda" : ""));
  }
  return lines;
}

/// Each package as "name version form".
Strings locked_lines(std::string_view name, std::string_view text,
                     const char* platform = "manylinux_2_28_x86_64", std::string_view pyproject = "",
                     const Selection& selection = {}) {
  const auto lock = parse_lock(name, text, pyproject, selection);
  const auto pinned =
      lock ? pinned_packages(**lock, WheelTag::of_cpython("3.11", platform), "3.11.99") : lock.error();
  if (!pinned) return {pinned.error().message};
  Strings lines;
  for (const PinnedPackage& one : *pinned)
    lines.push_back(one.name + " " + one.version + " " + one.form.text);
  return lines;
}

TEST(ProjectFiles, PoetrysConstraintsBecomeSpecifiers) {
  const std::map<std::string, std::string> expected{
      {"^1.2.3", ">=1.2.3,<2"},       {"^0.2.3", ">=0.2.3,<0.3"},
      {"^0.0.3", ">=0.0.3,<0.0.4"},   {"^0.0", ">=0.0,<0.1"},
      {"~1.2.3", ">=1.2.3,<1.3"},     {"~1", ">=1,<2"},
      {"1.2.*", "==1.2.*"},           {"*", ""},
      {">= 1.2 < 1.5", ">=1.2,<1.5"}, {"1.18.0", "==1.18.0"},
      {"^1.16 || ^2.1", ">=1.16,<3"}};
  for (const auto& [constraint, specifier] : expected) EXPECT_EQ(specifier_of_poetry(constraint), specifier);
  EXPECT_EQ(specifier_of_poetry("latest"), std::nullopt);
}

TEST(ProjectFiles, GroupsAndExtrasIncludeEachOther) {
  const char* text = R"([project]
name = "My_App"
dependencies = ["tool @ https://me:secret@files.example/tool.zip"]
[project.optional-dependencies]
gpu = ["onnxruntime-gpu", "my-app[all]"]
all = ["my.app[gpu]; os_name == 'posix'"]
cpu = ["onnxruntime"]
[dependency-groups]
test = ["my-app[all]", "pytest"]
dev = [{ include-group = "test" }]
docs = ["sphinx"])";
  EXPECT_THAT(declared_lines("pyproject.toml", text),
              ElementsAre("tool direct", "onnxruntime-gpu; os_name == 'posix' extra=gpu",
                          "-onnxruntime extra=cpu", "pytest group=test", "-sphinx group=docs"));
  EXPECT_EQ(declared_lines("pyproject.toml", text, {.extras = {"CPU"}})[2], "onnxruntime extra=cpu");
  EXPECT_THAT(declared_lines("pyproject.toml", text, {.extras = {"npu"}}),
              ElementsAre("it has no extra 'npu'; use all, cpu or gpu"));
}

TEST(ProjectFiles, EachManagerHasItsOwnTables) {
  EXPECT_THAT(declared_lines("pyproject.toml", R"([tool.poetry.dependencies]
python = "^3.9"
numpy = [{ version = "^1.24", python = "<3.12" }]
onnxruntime = { path = "stub/onnxruntime-1.24.1-py3-none-any.whl" }
[tool.poetry.group.gpu]
optional = true
dependencies = { torch = { version = "*", source = "cuda" } })"),
              ElementsAre("numpy>=1.24,<2; python_version < '3.12'", "onnxruntime direct",
                          "-torch group=gpu direct"));
  EXPECT_THAT(declared_lines("pixi.toml", R"(dependencies = { numpy = "1.26.*" }
target.win-64.pypi-dependencies = { onnxruntime-directml = "*" }
feature.gpu.pypi-dependencies = {
  onnxruntime-gpu = ">=1.18",
})"),
              ElementsAre("numpy==1.26.* conda",
                          "onnxruntime-directml; sys_platform == 'win32' and platform_machine == 'AMD64'",
                          "-onnxruntime-gpu>=1.18 group=gpu"));
  EXPECT_THAT(declared_lines("environment.yml",
                             "dependencies:\n- conda-forge::numpy=1.26=py_0\n- pip:\n  - onnx<2 # x"),
              ElementsAre("numpy==1.26.* conda", "onnx<2"));
  const auto pdm = parse_manifest("pyproject.toml", R"([tool.pdm.resolution]
excludes = ["ONNXRuntime"]
overrides = { numpy = "1.26.4" })");
  EXPECT_THAT(pdm->excluded, ElementsAre("onnxruntime"));
  EXPECT_EQ(pdm->overrides.at(0).text, "numpy==1.26.4");
}

TEST(ProjectFiles, AMistakeNamesItsLine) {
  EXPECT_THAT(declared_lines("pyproject.toml", "[project]\ndependencies = 'onnx'"),
              ElementsAre("line 2: 'dependencies' must be a list"));
  EXPECT_THAT(declared_lines("Pipfile", "[packages]\nonnx = 1.16"),
              ElementsAre("line 2: the version of 'onnx' must be in quotes"));
  EXPECT_THAT(declared_lines("environment.yml", "dependencies:\n\t- onnx"),
              ElementsAre(HasSubstr("not tabs")));
  EXPECT_THAT(declared_lines("environment.yml", "dependencies: [a]\ndependencies: [b]"),
              ElementsAre("line 2: a key is given twice"));
}

TEST(ProjectFiles, YamlHasLimits) {
  std::string bomb = "a0: &a0 [x, x]\n";
  for (int i = 1; i < 40; ++i) bomb += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", i, i - 1);
  EXPECT_THAT(declared_lines("environment.yml", bomb),
              ElementsAre(HasSubstr("aliases expand to more than 16 MiB")));
  EXPECT_THAT(declared_lines("environment.yml", std::string(100, '[')),
              ElementsAre(HasSubstr("more than 64 levels")));
  EXPECT_THAT(declared_lines("environment.yml", std::string(kMaxManifestSize + 1, ' ')),
              ElementsAre("it is larger than 1 MiB"));
}

TEST(ProjectFiles, AUvLockIsWalkedWithItsForksAndDefaultGroups) {
  const char* text = R"(version = 1
[[package]]
name = "demo"
source = { editable = "." }
dependencies = [{ name = "a", version = "1", marker = "os_name == 'nt'" },
                { name = "a", version = "2", marker = "os_name != 'nt'", extra = ["more"] }]
dev-dependencies = { dev = [{ name = "c" }], gpu = [] }
[[package]]
name = "a"
version = "1"
source = { registry = "https://index.example/simple" }
wheels = [{ url = "https://index.example/a-1-cp312-cp312-win_amd64.whl" }]
[[package]]
name = "a"
version = "2"
source = { registry = "https://index.example/simple" }
sdist = {}
optional-dependencies = { more = [{ name = "b" }] }
[[package]]
name = "b"
version = "3"
source = { path = "b-3-py3-none-any.whl" }
wheels = [{ filename = "b-3-py3-none-any.whl" }]
[[package]]
name = "c"
version = "4"
source = { registry = "https://index.example/simple" }
sdist = {}
wheels = [{ url = "https://index.example/c-4-cp39-abi3-manylinux2014_x86_64.whl" }])";
  EXPECT_THAT(locked_lines("uv.lock", text), ElementsAre("a 2 source_only", "b 3 direct", "c 4 wheel"));
  EXPECT_THAT(locked_lines("uv.lock", text, "win_amd64"), ElementsAre("a 1 none", "c 4 source"));
  EXPECT_THAT(locked_lines("uv.lock", text, "win_amd64", "tool.uv.default-groups = ['gpu']"),
              ElementsAre("a 1 none"));
}

TEST(ProjectFiles, AnOldPoetryLockTakesItsMarkersFromTheManifest) {
  const char* text =
      "package = [{ name = 'onnxruntime', version = '1' }, { name = 'onnxruntime-gpu', version = '2' }]";
  const char* pyproject = R"([tool.poetry.dependencies]
onnxruntime = { version = "*", platform = "darwin" }
onnxruntime-gpu = { version = "*", markers = "sys_platform != 'darwin'" })";
  EXPECT_THAT(locked_lines("poetry.lock", text, "win_amd64", pyproject),
              ElementsAre("onnxruntime-gpu 2 unlisted"));
}

TEST(ProjectFiles, APylockHasSetsInItsMarkers) {
  const char* text = R"(lock-version = "1.0"
extras = ["gpu", "gpu-old"]
default-groups = ["default"]
environments = ["os_name == 'posix'"]
packages = [{ name = "a", version = "1", marker = "'default' in dependency_groups" },
            { name = "b", version = "2", marker = "'gpu' in extras" }])";
  const char* platform = "manylinux_2_28_x86_64";
  EXPECT_THAT(locked_lines("pylock.dev.toml", text, platform, "", {.extras = {"gpu-old"}}),
              ElementsAre("a 1 unlisted"));
  EXPECT_THAT(locked_lines("pylock.toml", text, platform, "", {.extras = {"gpu-old", "gpu"}}),
              ElementsAre("a 1 unlisted", "b 2 unlisted"));
  EXPECT_THAT(locked_lines("pylock.toml", text, "win_amd64"),
              ElementsAre("it is only for os_name == 'posix'"));
}

TEST(ProjectFiles, AResolversErrorLosesItsCredentials) {
  ResolverRun run;
  read_resolver_error("error: Failed to fetch: `https://me:secret@index.example/simple/onnx/`", run);
  EXPECT_TRUE(run.is_offline);
  EXPECT_THAT(run.explanation, ElementsAre(testing::Not(HasSubstr("secret"))));
}

}  // namespace
}  // namespace ortvet
