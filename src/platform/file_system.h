// The read-only interface through which probes see files. There are four implementations: the real one, a
// directory that stands for "/" (rooted_file_system.h), one in memory (memory_file_system.h), and the layers
// of an image (archives/image/layered_file_system.h).
//
// A prefix before each path would be simpler. It was rejected because the prefix shows in recorded paths, and
// because an absolute link leads out of it. Several threads may call one FileSystem at the same time.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "core/result.h"
#include "core/units.h"
#include "platform/os.h"
#include "platform/paths.h"
#include "platform/users.h"
#include "platform/variables.h"

namespace ortvet {

/// Enough to notice that a file or directory has changed.
struct FileInfo {
  bool folder = false;
  bool regular = false;
  std::int64_t size = 0;
  std::uint64_t inode = 0;
  /// The status-change time. Unlike the modification time, installers cannot set it back.
  std::int64_t changed_ns = 0;
  bool operator==(const FileInfo&) const = default;
};

struct DiskSpace {
  std::int64_t total = 0;
  std::int64_t free = 0;
  /// The disk is mounted with noexec, so no library on it can be loaded.
  bool refuses_code = false;
};

class FileSystem {
 public:
  /// Returns up to `size` bytes at an offset of one open file.
  using Reader = std::function<std::string(std::uint64_t offset, std::size_t size)>;

  virtual ~FileSystem() = default;

  // The methods that an implementation provides. Each follows links.

  /// The error's code is ENOENT or ENOTDIR if the path does not exist.
  virtual Result<FileInfo> stat(const std::string& path) const = 0;
  /// The first `limit` bytes of a regular file. Any other file is refused, so that a pipe cannot block a
  /// probe.
  virtual Result<std::string> read(const std::string& path, std::size_t limit) const = 0;
  /// A file that cannot be read appears empty.
  virtual Reader read_at(const std::string& path) const = 0;
  /// The names in a directory, sorted. Empty if the directory cannot be read.
  virtual Strings list(const std::string& path) const = 0;
  /// Resolves every link. Returns the path unchanged if that fails.
  virtual std::string real_path(const std::string& path) const = 0;
  virtual bool is_executable(const std::string& path) const = 0;

  /// Whether a child process sees the same files under the same paths.
  virtual bool is_real() const { return false; }
  /// On macOS too, files that are not the machine's own are those of a Linux image.
  bool is_linux() const { return kLinux || (kMacos && !is_real()); }

  // Built on the methods above.

  bool is_file(const std::string& path) const { return stat(path).value_or({}).regular; }
  bool is_folder(const std::string& path) const { return stat(path).value_or({}).folder; }
  /// Whether the path is known not to exist. A path that is only inaccessible is not absent.
  bool is_absent(const std::string& path) const;
  /// The trimmed start of a small text file that may not exist.
  std::string read_or_empty(const std::string& path) const;
  Result<bool> file_contains(const std::string& path, std::string_view needle) const;
  /// The paths below `base` that fit a pattern such as "nvidia/*/lib", sorted. `base` is not a pattern.
  Strings matching_paths(const std::string& base, std::string_view pattern) const;
  /// On Windows, the name need not end in ".exe".
  std::optional<std::string> find_on_path(const std::string& name, const Variables& variables) const;

  // Facts that only the operating system has. files.h describes each. A file that is not on a disk has no
  // owner, group or lock, and every user may open it.

  std::optional<User> owner_of(const std::string& path) const;
  std::string group_of(const std::string& path) const;
  bool may_read_and_write(const std::string& path, const std::optional<User>& user) const;
  bool is_locked(const std::string& path) const;
  std::optional<std::string> alias_target(const std::string& path) const;
  std::optional<DiskSpace> disk_space(const std::string& path) const;

 private:
  /// The path under which the operating system knows a file, if the file is on a disk.
  virtual std::optional<std::string> path_on_disk(const std::string& /*path*/) const { return std::nullopt; }
};

/// The files of the machine that ortvet runs on.
std::shared_ptr<const FileSystem> real_file_system();

}  // namespace ortvet
