// Scans a whole machine that exists only in memory. Every file is constructed.
#include "probes/scanner.h"

#include "platform/memory_file_system.h"
#include "probes/ecosystems/python/layout.h"
#include "shared_object.h"
#include "support.h"

namespace ortvet {
namespace {

constexpr const char* kVenvSite = "/srv/app/.venv/lib/python3.11/site-packages";

/// Debian on a Raspberry Pi, with a virtual environment and a native runtime.
class FakeMachine : public testing::Test {
 protected:
  void SetUp() override {
    if (!kLinux) GTEST_SKIP() << "the probes follow the rules of the system that they run on";
    add_system();
    add_venv();
    files->add_file("/opt/onnxruntime/lib/libonnxruntime.so.1.22.1",
                    SharedObject{.soname = "libonnxruntime.so.1",
                                 .needed = {"libc.so.6", "libbeside.so", "liblisted.so", "libstdc++.so.6"},
                                 .rpath = "$ORIGIN/../deps"}
                        .bytes());
    files->add_file("/opt/onnxruntime/deps/libbeside.so", SharedObject{}.bytes());
    files->add_file("/srv/libs/liblisted.so", SharedObject{}.bytes());
  }

  void add_system() const {
    files->add_file("/etc/os-release", "PRETTY_NAME=\"Debian GNU/Linux 12 (bookworm)\"\n");
    files->add_file("/etc/passwd", "app:x:1000:1000::/srv/app:/bin/sh\n");
    files->add_file("/proc/meminfo", "MemTotal: 4096 kB\nMemAvailable: 1024 kB\n");
    files->add_file("/proc/cpuinfo", "CPU implementer\t: 0x41\nCPU part\t: 0xd0b\n");
    files->add_file("/proc/device-tree/model", "Raspberry Pi 5 Model B Rev 1.0");
    files->add_file("/proc/self/cgroup", "0::/\n");
    files->add_file("/sys/fs/cgroup/cpu.max", "150000 100000\n");
    files->add_link("/bin", "usr/bin");
    files->add_link("/lib", "usr/lib");
    files->add_link("/usr/lib/ld-linux-aarch64.so.1", "/lib/aarch64-linux-gnu/ld-linux-aarch64.so.1");
    const std::string folder = "/usr/lib/aarch64-linux-gnu/";
    for (const char* name : {"ld-linux-aarch64.so.1", "libcuda.so.1"})
      files->add_file(folder + name, SharedObject{name}.bytes());
    files->add_file(folder + "libc.so.6",
                    SharedObject{.constants = {"GNU C Library stable release version 2.29.\n"}}.bytes());
    const SharedObject program{.interpreter = "/lib/ld-linux-aarch64.so.1", .constants = {"3.11.9"}};
    for (const char* path : {"/usr/bin/sh", "/usr/bin/gcc", "/usr/bin/python3.11"})
      files->add_program(path, program.bytes());
    files->add_link("/usr/bin/python3", "python3.11");
    files->add_file("/usr/lib/python3.11/os.py");
  }

  void add_venv() const {
    files->add_link("/srv/app/.venv/bin/python", "/usr/bin/python3");
    files->add_file("/srv/app/.venv/pyvenv.cfg",
                    "home = /usr/bin\ninclude-system-site-packages = false\nversion = 3.11.2\n");
    const auto add = [&](const std::string& path, const std::string& content) {
      files->add_file(path_in(kVenvSite, path), content);
    };
    add("numpy-2.1.0.dist-info/METADATA", "Name: numpy\nVersion: 2.1.0\n");
    add("onnxruntime-1.17.3.dist-info/METADATA",
        "Name: onnxruntime\nVersion: 1.17.3\nRequires-Dist: numpy >=1.26.0\n");
    add("onnxruntime-1.17.3.dist-info/RECORD", "onnxruntime/__init__.py,,0\n");
    add("onnxruntime/__init__.py", "");
    add("project.pth", "/srv/app/src\n/usr/share\n");
    files->add_folder("/srv/app/src");
  }

  Scan scan() const {
    const Host host{
        .files = files,
        .variables = {{"PATH", "/usr/bin"}, {"HOME", "/srv/app"}, {"LD_LIBRARY_PATH", "/srv/libs"}},
        .cwd = "/srv/app",
        .kernel = [] { return Kernel{"Linux", "6.6.0", "aarch64", "pi"}; },
        .architecture = "aarch64"};
    return Scanner(host, {.discover = true}, std::make_shared<Knowledge>(built_in()))
        .scan(Scanner::Depth::everything);
  }

  std::shared_ptr<MemoryFileSystem> files = std::make_shared<MemoryFileSystem>();
};

TEST_F(FakeMachine, GivesTheMachinesFacts) {
  const Snapshot snapshot = scan().snapshot;
  const Facts& facts = snapshot.facts;
  EXPECT_THAT(facts.failures, IsEmpty());
  EXPECT_THAT((Strings{facts.hostname, facts.cpu.architecture, facts.system.kernel, facts.system.distribution,
                       facts.system.libc, facts.system.libc_version, facts.system.board.value().family}),
              ElementsAre("pi", "aarch64", "6.6.0", "Debian GNU/Linux 12 (bookworm)", "glibc", "2.29",
                          "raspberry-pi"));
  EXPECT_EQ(facts.cpu.quota_cores, 1.5);
  EXPECT_EQ(facts.system.memory_bytes, 4096 * 1024);
  EXPECT_EQ(snapshot.readings.memory_available_bytes, 1024 * 1024);
  EXPECT_THAT(facts.homes, ElementsAre(Home{"app", "/srv/app"}));
}

TEST_F(FakeMachine, FindsTheVersionOfAnInterpreterThatIsACopy) {
  const auto version = [&](const std::string& path) { return read_layout(*files, path).version; };
  for (const char* name : {"python3", "python", "python3.11"})
    files->add_program(path_in("/opt/py/bin", name), "an interpreter");
  files->add_program("/opt/py/bin/python3.13", "another interpreter");
  for (const char* path : {"python3/dist-packages/a.py", "python3.11/os.py", "python3.13/os.py",
                           "python3.14/lib2to3/a.py", "python/a.py"})
    files->add_file(path_in("/opt/py/lib", path));
  EXPECT_EQ(version("/opt/py/bin/python3"), "3.11");
  EXPECT_EQ(version("/opt/py/bin/python"), "3.11");
  files->add_program("/opt/py/bin/python-copy", "a copy with no original beside it");
  EXPECT_EQ(version("/opt/py/bin/python-copy"), "3.13");
}

TEST_F(FakeMachine, RecordsWhatNeedsAProgramAsNotKnown) {
  const Facts facts = scan().snapshot.facts;
  ASSERT_EQ(facts.toolchains.size(), 1);
  EXPECT_EQ(facts.toolchains[0].path, "/usr/bin/gcc");
  EXPECT_EQ(facts.toolchains[0].problem, kNotRun);
  EXPECT_EQ(facts.devices.nvidia.value().problem, kNotRun);
  Strings paths;
  for (const Environment& environment : facts.environments) {
    paths.push_back(environment.path);
    EXPECT_EQ(environment.failure.value().kind, "not-run");
  }
  EXPECT_THAT(paths, ElementsAre("/srv/app/.venv/bin/python", "/usr/bin/python3",
                                 "/opt/onnxruntime/lib/libonnxruntime.so.1.22.1"));
}

TEST_F(FakeMachine, GivesAVirtualEnvironmentsFacts) {
  const Environment venv = scan().snapshot.facts.environments.at(0);
  const Interpreter& python = venv.python.value();
  EXPECT_THAT((Strings{python.version, python.architecture, python.wheel_tag, python.manager}),
              ElementsAre("3.11.9", "aarch64", "cp311-cp311-manylinux_2_29_aarch64", "venv"));
  EXPECT_THAT(python.search_path, ElementsAre("/usr/lib/python311.zip", "/usr/lib/python3.11",
                                              "/usr/lib/python3.11/lib-dynload", kVenvSite, "/srv/app/src"));
  ASSERT_EQ(venv.packages.size(), 2);
  EXPECT_EQ(venv.package("numpy")->version, "2.1.0");
  const Package& runtime = *venv.runtime_packages().at(0);
  EXPECT_EQ(runtime.version, "1.17.3");
  EXPECT_THAT(runtime.requirements, ElementsAre("numpy >=1.26.0"));
  EXPECT_FALSE(runtime.damage);
}

TEST_F(FakeMachine, ResolvesALibrarysImportsInsideTheTree) {
  const Environment library = scan().snapshot.facts.environments.at(2);
  EXPECT_EQ(library.library.value().soname, "libonnxruntime.so.1");
  EXPECT_EQ(library.runtime.value().version, "1.22.1");
  const Linkage linkage = library.runtime.value().linkage.value();
  EXPECT_EQ(linkage.resolved,
            (std::map<std::string, std::string>{{"libc.so.6", "/lib/aarch64-linux-gnu/libc.so.6"},
                                                {"libbeside.so", "/opt/onnxruntime/deps/libbeside.so"},
                                                {"liblisted.so", "/srv/libs/liblisted.so"}}));
  ASSERT_EQ(linkage.missing.size(), 1);
  EXPECT_EQ(linkage.missing[0].name, "libstdc++.so.6");
}

TEST_F(FakeMachine, TakesTheWheelTagOfMuslFromItsLoader) {
  files->add_file("/usr/lib/ld-musl-aarch64.so.1", SharedObject{.constants = {"127.0.0.1", "1.2.4"}}.bytes());
  for (const char* path : {"/usr/bin/sh", "/usr/bin/python3.11"})
    files->add_program(path, SharedObject{.interpreter = "/lib/ld-musl-aarch64.so.1"}.bytes());
  EXPECT_EQ(scan().snapshot.facts.environments.at(0).python.value().wheel_tag,
            "cp311-cp311-musllinux_1_2_aarch64");
}

TEST_F(FakeMachine, NoticesAnInstallInTheTree) {
  const Fingerprint fingerprint = scan().fingerprint;
  EXPECT_TRUE(fingerprint.holds());
  files->add_folder(path_in(kVenvSite, "onnx-1.17.0.dist-info"));
  EXPECT_FALSE(fingerprint.holds());
}

}  // namespace
}  // namespace ortvet
