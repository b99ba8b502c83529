// Plans for constructed projects. tests/lab/test_lasting_fixes.py runs such plans with the real managers.
#include "formats/project/project_file.h"
#include "machine.h"

namespace ortvet {
namespace {

/// The project's lock has what is installed.
void put_in_project(Machine& machine, ProjectManager::Known manager, const std::string& requirements,
                    const std::string& tables = "", const std::string& pythons = ">=3.11") {
  Project project{
      .directory = "/srv", .manager = manager, .manifest_file = "pyproject.toml", .lock_file = "a.lock"};
  project.manifest = *parse_manifest(
      "pyproject.toml",
      fmt::format("[project]\nname = 'service'\nrequires-python = '{}'\ndependencies = [{}]\n{}", pythons,
                  requirements, tables));
  for (const Package& package : machine.environment().packages)
    project.locked.push_back({package.name, package.version});
  machine.environment().project = project;
}

Machine old_runtime_with_numpy_2() {
  Machine machine("1.17.3");
  machine.install("numpy", "2.2.6");
  machine.fail_import("_ARRAY_API not found");
  return machine;
}

Machine app_that_needs_openvino() {
  Machine machine("1.23.2");
  machine.install("app", "1.0", {"onnxruntime>=1.20"});
  machine.goal.providers = {"OpenVINOExecutionProvider"};
  return machine;
}

TEST(LastingFixes, TheManagerRecordsABoundAndPlainApplyChangesOnlyTheEnvironment) {
  Machine machine = old_runtime_with_numpy_2();
  put_in_project(machine, ProjectManager::uv, "'onnxruntime==1.17.3', 'numpy>=1.20,!=1.25.0'");
  const Step step = machine.report().plan.at(0);
  EXPECT_THAT(step.commands, ElementsAre("uv add --no-sync 'numpy>=1.20,!=1.25.0,<2'", "uv sync --inexact"));
  EXPECT_TRUE(step.edits_project && step.is_automatic_with_edits && !step.automatic && !step.diff);
  EXPECT_EQ(std::get<InstallPackages>(step.environment_only.at(0)).packages.at(0).str(), "numpy==1.26.4");
}

TEST(LastingFixes, PrefersTheFixThatLoosensNoRequirement) {
  Machine machine = old_runtime_with_numpy_2();
  put_in_project(machine, ProjectManager::poetry, "'onnxruntime', 'numpy>=2'");
  EXPECT_THAT(machine.commands(),
              ElementsAre("poetry add --lock 'onnxruntime>=1.19.2,<1.20'", "poetry install --no-root"));
}

TEST(LastingFixes, TheProjectsOwnPackageDoesNotBlockALooserRequirement) {
  Machine machine = old_runtime_with_numpy_2();
  machine.install("service", "1.0", {"onnxruntime==1.17.3", "numpy==2.2.6"}).direct = true;
  put_in_project(machine, ProjectManager::pdm, "'onnxruntime==1.17.3', 'numpy==2.2.6'");
  EXPECT_THAT(machine.commands(), ElementsAre("pdm add --no-sync numpy==1.26.4", "pdm sync"));
  EXPECT_FALSE(machine.report().plan.at(0).caution);
}

TEST(LastingFixes, AnEnvironmentThatLeftAGoodLockReturnsToIt) {
  Machine machine("1.17.3");
  machine.install("numpy", "1.25.2");
  put_in_project(machine, ProjectManager::uv, "'onnxruntime==1.17.3'");
  machine.install("numpy", "2.2.6");
  machine.fail_import("_ARRAY_API not found");
  const Step step = machine.report().plan.at(0);
  EXPECT_THAT(step.commands, ElementsAre("/srv/env/bin/python -m pip install numpy==1.25.2"));
  EXPECT_TRUE(step.automatic && !step.edits_project);
}

TEST(LastingFixes, ARequirementInAGroupIsEditedInPlace) {
  Machine machine = old_runtime_with_numpy_2();
  put_in_project(machine, ProjectManager::uv, "'onnxruntime==1.17.3'",
                 "[dependency-groups]\nml = ['numpy']\n");
  machine.environment().context.cwd = "/srv/src";
  const Step step = machine.report().plan.at(0);
  EXPECT_EQ(step.diff, "--- pyproject.toml\n+++ pyproject.toml\n@@ line 6 @@\n-numpy\n+numpy<2");
  EXPECT_THAT(step.commands, ElementsAre("cd /srv", "uv lock", "uv sync --inexact --group ml"));
}

TEST(LastingFixes, EachManagerKeepsTheAppsRuntimeOutInItsOwnWay) {
  const std::vector<std::pair<ProjectManager::Known, const char*>> ways{
      {ProjectManager::uv,
       R"(+override-dependencies = ["onnxruntime; sys_platform != 'linux' or platform_machine != 'x86_64'"])"},
      {ProjectManager::pdm, "@@ [tool.pdm.resolution] @@\n+excludes = [\"onnxruntime\"]"},
      {ProjectManager::pixi, "@@ [tool.pixi.target.linux-64.pypi-dependencies] @@\n+onnxruntime = { path = "},
      {ProjectManager::poetry, "+onnxruntime = { path = \"./onnxruntime-stub/onnxruntime-1.2"}};
  for (const auto& [manager, way] : ways) {
    Machine machine = app_that_needs_openvino();
    put_in_project(machine, manager, "'app'");
    const Step step = machine.report().plan.at(0);
    EXPECT_THAT(step.diff.value_or(""), HasSubstr(way));
    const bool is_per_platform = manager == ProjectManager::uv || manager == ProjectManager::pixi;
    EXPECT_THAT(step.summary, HasSubstr(is_per_platform ? "Other platforms keep their runtime"
                                                        : "no wheel for Linux on ARM or macOS"));
  }
}

TEST(LastingFixes, SaysSoIfItCannotRecordTheFix) {
  Machine machine = app_that_needs_openvino();
  put_in_project(machine, ProjectManager::uv, "'app'",
                 "[project.optional-dependencies]\nintel = ['onnxruntime-openvino']\n");
  const Step step = machine.report().plan.at(0);
  EXPECT_FALSE(step.edits_project);
  EXPECT_THAT(step.summary,
              HasSubstr("The next `uv sync` may undo this. Record the change in pyproject.toml yourself"));
}

TEST(LastingFixes, AddsNothingToTheRootOfAWorkspaceThatIsNoProject) {
  Machine machine = old_runtime_with_numpy_2();
  put_in_project(machine, ProjectManager::uv, "");
  machine.environment().project.value().manifest.name.clear();
  const Step step = machine.report().plan.at(0);
  EXPECT_FALSE(step.edits_project);
  EXPECT_THAT(step.summary, HasSubstr("the requirements are in the members of the workspace"));
}

TEST(LastingFixes, ChoosesAReleaseForEveryPythonOfTheProject) {
  Machine machine("");
  put_in_project(machine, ProjectManager::poetry, "", "", ">=3.9");
  const Step step = machine.report().plan.at(0);
  EXPECT_FALSE(step.diff);
  EXPECT_THAT(step.commands, Contains(HasSubstr("poetry add --lock 'onnxruntime>=1.")));
  EXPECT_THAT(step.summary, Not(HasSubstr("Python")));
}

TEST(LastingFixes, RaisesTheProjectsPythonIfNoReleaseFitsThemAll) {
  Machine machine("1.26.0");
  machine.goal.providers = {"CUDAExecutionProvider"};
  put_in_project(machine, ProjectManager::poetry, "'onnxruntime'", "", ">=3.10");
  const Report report = machine.report();
  const Step* found = find_by(report.plan, &Step::edits_project, true);
  ASSERT_NE(found, nullptr);
  const Step& step = *found;
  EXPECT_THAT(step.diff.value_or(""), HasSubstr("+onnxruntime-gpu"));
  EXPECT_THAT(step.diff.value_or(""), HasSubstr("+requires-python = \">=3.11\""));
  EXPECT_THAT(step.summary, HasSubstr("The project then needs Python 3.11 or later."));
}

TEST(LastingFixes, OutsideAProjectAStubKeepsTheAppsRuntimeOut) {
  const Machine machine = app_that_needs_openvino();
  const Step step = machine.report().plan.at(0);
  ASSERT_EQ(step.operations.size(), 4);
  const auto& stub = std::get<MakeStubWheel>(step.operations[2]);
  EXPECT_EQ(stub.replacement, "onnxruntime-openvino");
  EXPECT_EQ(step.commands[3], "/srv/env/bin/python -m pip install --no-deps " + stub.path);
  EXPECT_TRUE(step.automatic);
}

}  // namespace
}  // namespace ortvet
