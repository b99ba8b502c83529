#include "machine.h"

namespace ortvet {
namespace {

Machine asking_for(const std::string& text, const std::string& runtime = "") {
  Machine machine(runtime);
  if (runtime.empty()) machine.environment().packages = {{"pip", "25.0"}};
  machine.ask_to_install(text);
  return machine;
}

Strings lines_of(const std::string& typed) {
  InstallRequest request;
  if (const auto read = read_typed_requirements(typed, request); !read) return {read.error().message};
  Strings texts;
  for (const InstallCommand& command : request.commands) {
    for (const RequirementLine& entry : command.lines) texts.push_back(entry.text);
  }
  return texts;
}

TEST(TypedRequirements, AreSplitAsPeopleMeanThem) {
  EXPECT_THAT(lines_of("ONNX >= 1.16, <1.18 ML_dtypes,onnxruntime-gpu[cuda, cudnn]"),
              ElementsAre("onnx>=1.16,<1.18", "ml-dtypes", "onnxruntime-gpu[cuda,cudnn]"));
  EXPECT_THAT(lines_of("python -m pip install -U 'numpy<2' onnx"), ElementsAre("numpy<2", "onnx"));
  EXPECT_THAT(lines_of("onnx; python_version < '3.9' and os_name == 'nt'"), ElementsAre("onnx"));
  EXPECT_THAT(lines_of("onnx=1.16"), ElementsAre(HasSubstr("pip pins with '=='")));
  EXPECT_THAT(lines_of("-r /etc/passwd"), ElementsAre(HasSubstr("not read from here")));
}

TEST(TypedRequirements, KeepNoCredentials) {
  for (const char* text :
       {"https://me:secret@host/a.zip?token=secret", "x @ https://me:secret@host",
        "-e git+https://me:secret@host", "a b://me:secret@host ==", "--nonsense=https://me:secret@host"})
    EXPECT_THAT(join(lines_of(text), " "), Not(HasSubstr("secret"))) << text;
}

TEST(TypedRequirements, SurviveBeingCutAnywhere) {
  const std::string whole =
      "a[b]==1 ; os_name=='nt' --hash=sha256:1 \\\n -e ./x#egg=y\n-i u\n'b-1-py3-none-any.whl' # c";
  for (std::size_t size = 0; size <= whole.size(); ++size)
    EXPECT_THAT(lines_of(whole.substr(0, size)), Not(IsEmpty()));
}

TEST(Install, AHealthyRequestGetsNoFindingAndNoPlan) {
  const Machine machine = asking_for("onnxruntime==1.26.0 onnx==1.21.0 flask");
  EXPECT_THAT(machine.ids(), IsEmpty());
  EXPECT_THAT(machine.commands(), IsEmpty());
  EXPECT_THAT(machine.install_states(),
              ElementsAre("onnxruntime==1.26.0 wheel", "onnx==1.21.0 wheel", "flask not_judged"));
}

TEST(Install, WhatIsNewerThanKnowledgeIsUnknown) {
  for (const char* text :
       {"onnxruntime==9.0", "onnxruntime>=9", "onnxruntime==1.28.77", "torch==2.6.0+cu124", "flask"})
    EXPECT_EQ(asking_for(text).report().status, Status::unknown) << text;
  EXPECT_THAT(asking_for("onnxruntime-training-cpu==1.20.0").ids(), ElementsAre("install.no-wheel"));
  EXPECT_THAT(asking_for("onnxruntime==1.17.2").ids(), ElementsAre("install.no-wheel"));
}

TEST(Install, ANewPythonIsUnknownOnlyPastTheTablesDate) {
  Machine machine = asking_for("onnxruntime");
  machine.use_python(19);
  machine.snapshot.probed_at = built_in().wheels().date + "T12:00:00Z";
  EXPECT_EQ(machine.report().status, Status::error);
  machine.snapshot.probed_at = "2999-01-01T00:00:00Z";
  EXPECT_EQ(machine.report().status, Status::unknown);
}

TEST(Install, AnotherIndexMayHaveWhatOursLacks) {
  Machine machine = asking_for("onnxruntime-gpu --extra-index-url https://example.org/simple");
  machine.use_python(10, "manylinux_2_35_aarch64");
  EXPECT_THAT(machine.install_states(), ElementsAre("onnxruntime-gpu unknown"));
}

TEST(Install, SeesThatADependencyWouldBeCompiled) {
  Machine machine = asking_for("onnx==1.16.2");
  machine.use_python(11, "manylinux_2_17_x86_64");
  EXPECT_THAT(machine.report().findings.at(0).title, HasSubstr("pip would compile numpy"));
  EXPECT_THAT(machine.commands(), ElementsAre(HasSubstr("--only-binary :all: onnx==1.16.2")));
}

TEST(Install, LoosensTheFewestPinsAndLeavesThatToTheUser) {
  const Report report = asking_for("onnxruntime==1.17.3 numpy==2.2.6 onnx==1.15.0").report();
  const std::vector<Fix>& fixes = report.findings.at(0).fixes;
  EXPECT_THAT(fixes.at(0).summary, HasSubstr("ask for numpy==1.26.4 instead of numpy==2.2.6."));
  EXPECT_THAT(fixes.at(1).summary, HasSubstr("ask for onnxruntime==1.19.2 instead of onnxruntime==1.17.3."));
  EXPECT_FALSE(report.plan.at(0).automatic);
}

TEST(Install, NamesBothSidesOfAConflict) {
  const Finding finding = asking_for("onnx==1.23.2 protobuf<5").report().findings.at(0);
  EXPECT_EQ(finding.id, "install.dependency-conflict");
  EXPECT_THAT(finding.evidence, ElementsAre("you ask for protobuf<5", "onnx 1.23.2 needs protobuf>=6.31.1"));
}

TEST(Install, RespectsWhatIsThere) {
  Machine machine = asking_for("onnx==1.23.2", "1.32.0");
  machine.install("protobuf", "4.25.8");
  machine.install("tensorflow", "2.17.0", {"protobuf<5"});
  EXPECT_THAT(machine.ids(), ElementsAre("install.dependency-conflict"));
  EXPECT_THAT(machine.commands(), ElementsAre(HasSubstr("onnx==1.22.0")));
}

TEST(Install, KeepsTheGpuBuildWhenThePlainOneIsAskedFor) {
  Machine machine("1.26.0", "onnxruntime-gpu");
  machine.ask_to_install("onnxruntime");
  EXPECT_THAT(machine.ids(), ElementsAre("ort.conflicting-packages"));
  EXPECT_EQ(machine.report().plan.at(0).summary, "From now on, leave out onnxruntime.");
}

TEST(Install, MatchesCudaToTorchAndToTheDriver) {
  Machine machine = asking_for("onnxruntime-gpu torch==2.6.0");
  EXPECT_THAT(machine.ids(), ElementsAre("ep.library-mismatch"));
  EXPECT_THAT(machine.commands(), ElementsAre(HasSubstr("onnxruntime-gpu==1.26.0 torch==2.6.0")));
  machine.ask_to_install("onnxruntime-gpu");
  EXPECT_THAT(machine.ids(), IsEmpty());
  machine.snapshot.facts.devices.nvidia = {"550.54", "12.4"};
  EXPECT_THAT(machine.ids(), ElementsAre("ep.driver-too-old"));
  EXPECT_THAT(machine.commands(), ElementsAre(HasSubstr("onnxruntime-gpu==1.26.0")));
}

TEST(Install, AFixForWhatIsThereKeepsToTheRequest) {
  Machine machine = asking_for("numpy>=2", "1.17.3");
  machine.install("numpy", "2.2.6");
  machine.fail_import("_ARRAY_API not found");
  EXPECT_THAT(machine.commands(), ElementsAre(HasSubstr("install onnxruntime==1.19.2")));
}

TEST(Install, ARequirementIsPutToTheRuntimeThatIsToCome) {
  Machine machine = asking_for("onnxruntime==1.20.1");
  machine.goal.dlpack = true;
  EXPECT_THAT(machine.ids(), ElementsAre("ort.dlpack-missing"));
  machine.goal.dlpack = false;
  machine.goal.providers = {"OpenVINOExecutionProvider"};
  EXPECT_THAT(machine.commands(), ElementsAre(HasSubstr("onnxruntime-openvino==")));
}

TEST(Install, AWheelFileIsJudgedByItsTags) {
  EXPECT_THAT(asking_for("dist/onnxruntime_gpu-1.20.0-cp310-cp310-linux_aarch64.whl").ids(),
              ElementsAre("install.wrong-wheel"));
  EXPECT_THAT(asking_for("dist/onnxruntime_gpu-1.20.0-cp311-cp311-linux_x86_64.whl").ids(), IsEmpty());
  EXPECT_THAT(asking_for("dist/onnxruntime_gpu-1.20.0-cp311-cp311-linux_x86_64.whl", "1.26.0").ids(),
              ElementsAre("ort.conflicting-packages"));
}

}  // namespace
}  // namespace ortvet
