// Lists a tar archive, and gives random access to its content afterwards.
//
// A plain archive is read in place. A compressed one can only be read from its start, and unpacking it would
// take as much disk as the image is large. So the one pass that lists it also copies, into a scratch file,
// the parts that probes are likely to read. If a probe reads any other part, the archive is decompressed
// again, in full. A wrong guess therefore costs time, and never changes a result.
#pragma once

#include <atomic>
#include <deque>

#include "archives/source.h"

namespace ortvet {

inline constexpr std::uint64_t kMaxImageBytes = 256 * kGiB;
inline constexpr std::int64_t kMaxImageFiles = 2'000'000;

struct TarFile {
  /// `other` is a device or a pipe, or a sparse file, whose content is not in one piece.
  enum class Kind : unsigned char { regular, folder, link, hard_link, other };
  /// For a hard link, a path like that of an entry.
  std::string target;
  /// Where its content is in the decompressed archive.
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  std::uint32_t uid = 0;
  std::uint32_t gid = 0;
  std::uint16_t mode = 0755;
  Kind kind = Kind::folder;
};

struct TarEntry {
  /// Starts with "/", and holds no "." or "..".
  std::string path;
  TarFile file;
};

/// What all the archives of one image may take together. Several threads use it at once.
class TarBudget {
 public:
  /// For archives that are stored in this many bytes.
  explicit TarBudget(std::uint64_t stored);
  Result<> take_bytes(std::uint64_t count);
  Result<> take_entry(const TarEntry& entry);

 private:
  std::uint64_t most_bytes_;
  std::atomic<std::uint64_t> bytes_ = 0;
  std::atomic<std::uint64_t> name_bytes_ = 0;
  std::atomic<std::int64_t> files_ = 0;
};

struct TarOptions {
  std::string scratch_folder;
  /// Whether probes are likely to read all of the file at this path.
  std::function<bool(std::string_view path)> is_read_whole;
};

struct Tar {
  std::deque<TarEntry> entries;
  /// Reads the decompressed archive. Several threads may call it.
  std::function<Result<std::string>(std::uint64_t offset, std::size_t size)> read;
  /// Some tools leave the marker out of a layer.
  bool has_end_marker = false;
};

// An error completes "cannot read FILE: ...".
Result<Tar> read_tar(const ArchiveSource& source, const TarOptions& options, TarBudget& budget);
/// Decompresses into a scratch file.
Result<ArchiveSource> decompressed(const ArchiveSource& source, const std::string& scratch_folder);

}  // namespace ortvet
