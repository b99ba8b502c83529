#include "probes/changes/install_signs.h"

#include <atomic>
#include <thread>

#include "machine.h"
#include "platform/clock.h"
#include "platform/memory_file_system.h"

namespace ortvet {
namespace {

using namespace std::chrono_literals;

constexpr int kModules = 1000;

/// Constructed: a package that was installed a minute ago. Only a file named "new.py" is being written now.
class InstalledPackage : public MemoryFileSystem {
 public:
  explicit InstalledPackage(std::chrono::milliseconds delay) : delay_(delay) {
    for (int i = 0; i < kModules; ++i) add_file(fmt::format("/env/site-packages/big/{}.py", i));
  }

  Result<FileInfo> stat(const std::string& path) const override {
    std::this_thread::sleep_for(delay_);
    ++stat_calls;
    auto info = MemoryFileSystem::stat(path);
    const std::chrono::nanoseconds age = path.ends_with("new.py") ? 0s : 60s;
    if (info) info->changed_ns = wall_clock_ns() - age.count();
    return info;
  }

  mutable std::atomic<int> stat_calls = 0;

 private:
  std::chrono::milliseconds delay_;
};

InstallSigns signs_in(std::shared_ptr<const FileSystem> files) {
  return find_install_signs({.files = std::move(files)}, {"/env", {"/env/site-packages"}}, 600s);
}

TEST(InstallSigns, FindsOneNewFileAmongMany) {
  const auto files = std::make_shared<InstalledPackage>(0ms);
  EXPECT_FALSE(signs_in(files).recent_writes);
  files->add_file("/env/site-packages/big/sub/new.py");
  EXPECT_TRUE(signs_in(files).recent_writes);
}

TEST(InstallSigns, StopsTheSearchOnASlowDrive) {
  const auto files = std::make_shared<InstalledPackage>(10ms);
  EXPECT_FALSE(signs_in(files).recent_writes);
  EXPECT_LT(files->stat_calls, kModules);
}

}  // namespace
}  // namespace ortvet
