// All of these machines are constructed: no GPU was used. The messages are those of public bug reports.
#include "formats/binary/cuda_code.h"
#include "machine.h"
#include "probes/machine/devices.h"

namespace ortvet {
namespace {

constexpr const char* kCuda = "CUDAExecutionProvider";

/// A GPU wheel for CUDA 13 whose libraries all resolve, and whose proof failed with this message.
Machine with_gpu(const std::string& message, const std::string& capability = "8.9",
                 const std::string& driver_cuda = "13.0") {
  Machine machine("1.31.1", "onnxruntime-gpu");
  machine.goal.providers = {kCuda};
  machine.snapshot.facts.devices = {{{"nvidia", "10de:2684", "nvidia"}},
                                    {{"/dev/nvidiactl", "video"}},
                                    NvidiaDriver{"1", driver_cuda, {}, {{"A GPU", capability}}}};
  machine.runtime().providers.emplace_back(kCuda);
  machine.runtime().proofs.push_back(
      {.provider = kCuda,
       .failed_stage = "session",
       .failure = Failure{"exception", "RuntimeError", message},
       .linkage = Linkage{.resolved = {{"libcudart.so.13", "/lib/libcudart.so.13"}}},
       .cuda_architectures = {"sm_75", "sm_86", "sm_90a"}});
  return machine;
}

TEST(CudaCode, RunsWithinItsMajorAndPtxRunsOnLaterOnes) {
  EXPECT_TRUE(cuda_code_runs_on({"sm_86"}, "8.9"));
  EXPECT_FALSE(cuda_code_runs_on({"sm_86"}, "8.0"));
  EXPECT_FALSE(cuda_code_runs_on({"sm_86"}, "9.0"));
  EXPECT_TRUE(cuda_code_runs_on({"compute_90"}, "12.0"));
  EXPECT_FALSE(cuda_code_runs_on({"sm_120a", "compute_90a"}, "12.1"));
}

TEST(Accelerators, AProofThatPassedOutweighsEverySuspicionButAGpuWithNoCode) {
  for (const auto& [capability, status] :
       {std::pair("8.9", Status::ok), std::pair("12.1", Status::warning)}) {
    Machine machine = with_gpu("", capability, "12.2");
    machine.runtime().proofs.back().failed_stage.reset();
    machine.runtime().proofs.back().linkage.value().missing = {{"libcudnn.so.9"}};
    EXPECT_EQ(machine.report().status, status);
  }
}

TEST(Accelerators, AnOldDriverGetsTheBuildThatItRuns) {
  const Machine machine = with_gpu(
      "CUDA failure 35: CUDA driver version is insufficient for CUDA runtime version", "8.9", "12.4");
  EXPECT_THAT(machine.ids(), ElementsAre("ep.driver-too-old"));
  EXPECT_THAT(machine.commands(), ElementsAre(testing::AllOf(HasSubstr("onnxruntime-gpu==1.26.0"),
                                                             HasSubstr("nvidia-cublas-cu12")),
                                              HasSubstr("export LD_LIBRARY_PATH=")));
}

TEST(Accelerators, AGpuThatTheBuildLeavesOutGetsABuildWithCodeForIt) {
  EXPECT_THAT(with_gpu("", "6.1").ids(), ElementsAre("ep.device-unsupported"));
  EXPECT_THAT(with_gpu("", "6.1").commands().at(0),
              testing::AllOf(HasSubstr("onnxruntime-gpu==1.26.0"), HasSubstr("<9.11")));
  EXPECT_THAT(with_gpu("", "12.1").commands(), ElementsAre(HasSubstr("onnxruntime-gpu==1.28.0")));
}

TEST(Accelerators, AGpuThatNoWheelHasCodeForGetsASourceBuild) {
  const Report report = with_gpu("no kernel image is available", "3.5").report();
  EXPECT_THAT(report.plan.at(0).summary, HasSubstr("CMAKE_CUDA_ARCHITECTURES=35"));
  EXPECT_THAT(report.findings.at(0).evidence, Contains(HasSubstr("no wheel of onnxruntime-gpu")));
}

TEST(Accelerators, TheGpuWheelThatIsAdvisedFitsTheDriver) {
  Machine machine("1.31.1");
  machine.goal.providers = {kCuda};
  machine.snapshot.facts.devices.nvidia = {"550", "12.4"};
  EXPECT_THAT(machine.commands(), Contains(HasSubstr("onnxruntime-gpu==1.26.0")));
}

TEST(Accelerators, AGpuWheelAloneIsNotCalledEnoughWhereThereIsNoGpu) {
  // With the CPU's wheel, and with none.
  for (const char* installed : {"1.31.1", ""}) {
    Machine machine(installed);
    machine.goal.providers = {kCuda};
    const Report report = machine.report();
    EXPECT_EQ(report.findings.at(0).title, "No NVIDIA GPU was found");
    EXPECT_THAT(report.plan.front().resolves, ElementsAre("ep.no-device"));
    EXPECT_THAT(report.plan, testing::Each(testing::Field(&Step::automatic, false)));
    EXPECT_THAT(report.plan.back().summary, HasSubstr("not enough here"));

    const auto expect_no_caveat = [](const Machine& other) {
      EXPECT_THAT(other.commands(), Contains(HasSubstr("onnxruntime-gpu")));
      EXPECT_THAT(other.report().plan.back().summary, testing::Not(HasSubstr("not enough here")));
    };
    Machine unread = machine;
    unread.snapshot.facts.failures.push_back({"devices"});
    expect_no_caveat(unread);
    Machine is_target_platform = machine;
    is_target_platform.snapshot.facts.is_target_platform = true;
    expect_no_caveat(is_target_platform);
    machine.snapshot.facts.devices = with_gpu("").snapshot.facts.devices;
    expect_no_caveat(machine);
  }
}

TEST(Accelerators, FilesAloneDoNotCallACardsDriverMissing) {
  Machine machine("1.31.1", "onnxruntime-gpu");
  machine.goal.providers = {kCuda};
  machine.environment().runtime.reset();
  machine.environment().failure = Failure{.kind = "not-run"};
  EXPECT_EQ(machine.report().status, Status::error);
  machine.snapshot.facts.devices.pci = {{"nvidia", "10de:2684", "nvidia"}};
  EXPECT_EQ(machine.report().status, Status::unknown);
}

TEST(Accelerators, AVariableCanHideTheGpu) {
  for (const char* value : {"", "-1", "1", "none"}) {
    Machine machine = with_gpu("CUDA failure 100: no CUDA-capable device is detected");
    machine.environment().context.env["CUDA_VISIBLE_DEVICES"] = value;
    EXPECT_THAT(machine.commands(), ElementsAre("unset CUDA_VISIBLE_DEVICES")) << value;
  }
  Machine machine = with_gpu("CUBLAS_STATUS_ALLOC_FAILED");
  machine.environment().context.env["CUDA_VISIBLE_DEVICES"] = "0,7";
  EXPECT_THAT(machine.ids(), ElementsAre("ep.out-of-memory"));
}

TEST(Accelerators, ADeniedDeviceIsUnknownIfWeDroppedTheGroups) {
  Machine machine = with_gpu("");
  machine.environment().denied_devices = {"/dev/nvidiactl"};
  EXPECT_THAT(machine.commands(), ElementsAre("sudo usermod --append --groups video -- app"));
  machine.environment().context.groups_dropped = true;
  EXPECT_EQ(machine.report().status, Status::unknown);
  machine.goal.providers.clear();
  EXPECT_EQ(machine.report().status, Status::ok);
}

TEST(Accelerators, TensorRtIsNeverRequiredOfThoseWhoDidNotAsk) {
  Machine machine = with_gpu("");
  Proof tensorrt = machine.runtime().proofs.back();
  tensorrt.provider = "TensorrtExecutionProvider";
  tensorrt.linkage.value().missing = {{"libnvinfer.so.10"}};
  machine.runtime().proofs.back() = {kCuda};
  machine.runtime().proofs.push_back(tensorrt);
  EXPECT_THAT(machine.ids(), IsEmpty());
  machine.goal.providers.push_back(tensorrt.provider);
  EXPECT_THAT(machine.report().summary, HasSubstr("needs TensorRT 10"));
}

TEST(Accelerators, AJetsonIsNeverGivenNvidiasServerWheels) {
  Machine machine = with_gpu("");
  machine.snapshot.facts.system.board = {"jetson"};
  machine.runtime().proofs.back().linkage.value().missing = {{"libcudnn.so.9"}};
  EXPECT_THAT(machine.ids(), ElementsAre("ep.library-missing"));
  EXPECT_THAT(machine.commands(), IsEmpty());
}

TEST(Accelerators, AMissingCpuKernelIsUnknownWhereAGpuWorks) {
  Machine machine = with_gpu("");
  machine.runtime().proofs.back() = {kCuda};
  machine.goal.models = {{.ir_version = 8,
                          .opsets = {{kOnnxDomain, 17}},
                          .operators = {{kOnnxDomain, "Sin", 17, {"bfloat16"}}}}};
  EXPECT_EQ(machine.report().status, Status::unknown);
  machine.goal.providers = {"CPUExecutionProvider"};
  EXPECT_THAT(machine.ids(), ElementsAre("model.op-unsupported"));
}

TEST(Devices, AreReadFromSysfsAndDev) {
  if (!kLinux) GTEST_SKIP() << "only Linux has them";
  const Tree tree;
  for (const auto& [address, kind] : {std::pair("1", "0x030000"), std::pair("2", "0x040300")}) {
    const std::string folder = fmt::format("/sys/bus/pci/devices/{}/", address);
    tree.write(folder + "class", kind);
    tree.write(folder + "vendor", "0x1002\n");
    tree.write(folder + "device", "0x744c\n");
  }
  tree.write("/dev/dri/renderD128");
  std::filesystem::permissions(tree.write("/dev/kfd"), std::filesystem::perms::owner_all);
  std::filesystem::permissions(tree.root() + "/dev/dri/renderD128", std::filesystem::perms::all);
  const Devices devices = probe_devices(tree.host(), built_in().accelerators).devices;
  ASSERT_EQ(devices.pci.size(), 1);
  EXPECT_THAT((Strings{devices.pci[0].vendor, devices.pci[0].id}), ElementsAre("amd", "1002:744c"));
  EXPECT_EQ(devices.files.size(), 2);
  EXPECT_THAT(denied_devices(tree.host(), built_in().accelerators, User{"other", 54321, 54321}),
              ElementsAre("/dev/kfd"));
}

TEST(NativeCauses, EachGetsItsOwnFinding) {
  const std::map<std::string, std::string> cases{
      {"system.executable-stack",
       "cannot enable executable stack as shared object requires: Invalid argument"},
      {"system.libstdcxx-too-old", "libstdc++.so.6: version `GLIBCXX_3.4.29' not found"},
      {"system.os-too-old", "FATAL: kernel too old"},
      {"system.thread-affinity", "pthread_setaffinity_np failed"},
      {"cpu.info-unreadable", "failed to parse both lists of possible and present processors"},
      {"cpu.offline-cores",
       "[with _Tp = unsigned int; _Alloc = std::allocator<unsigned int>]: Assertion '__n < this->size()' "
       "failed."},
      {"cpu.arch-mismatch", "wrong ELF class: ELFCLASS32"}};
  for (const auto& [id, message] : cases) {
    Machine machine;
    machine.snapshot.facts.cpu.offline_cores = 4;
    machine.fail_import(message);
    EXPECT_THAT(machine.ids(), ElementsAre(id));
    EXPECT_THAT(machine.report().findings.at(0).fixes, Not(IsEmpty())) << id;
  }
}

TEST(NativeCauses, AGlibcWheelOnMusl) {
  Machine machine;
  machine.snapshot.facts.system.libc = "musl";
  machine.fail_import("Error loading shared library ld-linux-x86-64.so.2");
  machine.runtime().linkage = {.libc = "glibc"};
  EXPECT_THAT(machine.ids(), ElementsAre("system.musl"));
}

TEST(NativeCauses, APythonForAnotherCpuIsEmulated) {
  Machine machine;
  machine.python().architecture = "i686";
  EXPECT_THAT(machine.ids(), IsEmpty());
  machine.snapshot.facts.cpu.architecture = "aarch64";
  EXPECT_THAT(machine.ids(), ElementsAre("cpu.emulated"));
}

TEST(NativeCauses, AMinimalBuildIsNotBroken) {
  Machine machine;
  machine.runtime().proofs = {
      {"CPUExecutionProvider", "session",
       Failure{.kind = "error", .message = "ONNX format model is not supported in this build."}}};
  EXPECT_EQ(machine.report().status, Status::unknown);
  machine.goal.models.emplace_back();
  EXPECT_THAT(machine.ids(), Contains("model.format-unsupported"));
}

}  // namespace
}  // namespace ortvet
