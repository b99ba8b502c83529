#pragma once

#include <memory>

#include "formats/binary/bytes.h"
#include "platform/file_system.h"
#include "platform/unpacked_folder.h"

namespace ortvet {

/// The most that ortvet unpacks from one application. A bundle with CUDA and cuDNN has about 4 GiB.
inline constexpr std::uint64_t kMaxUnpackedBytes = 12 * kGiB;
inline constexpr std::size_t kMaxArchiveMembers = 500'000;

/// The bytes of an archive: a file, a part of one, or memory.
struct ArchiveSource {
  ReadAt read;
  std::uint64_t size = 0;

  static ArchiveSource of_file(const FileSystem& files, const std::string& path) {
    return {files.read_at(path), static_cast<std::uint64_t>(files.stat(path).value_or({}).size)};
  }

  /// The bytes must outlive the source.
  static ArchiveSource of_bytes(std::string_view bytes) {
    return {[bytes](std::uint64_t offset, std::size_t count) {
              return std::string(bytes.substr(std::min<std::uint64_t>(offset, bytes.size()), count));
            },
            bytes.size()};
  }

  ArchiveSource part(std::uint64_t start, std::uint64_t length) const {
    start = std::min(start, size);
    length = std::min(length, size - start);
    return {[whole = read, start, length](std::uint64_t offset, std::size_t count) {
              return offset < length ? whole(start + offset, std::min<std::uint64_t>(count, length - offset))
                                     : std::string();
            },
            length};
  }
};

enum class Compression : unsigned char { none, gzip, zstd, other };

inline Compression compression_of(const ArchiveSource& source) {
  const std::string start = source.read(0, 10);
  if (start.starts_with("\x1F\x8B")) return Compression::gzip;
  // A zstd file may start with a frame that decoders skip.
  if (start.starts_with("\x28\xB5\x2F\xFD") || (number_at(start, 0, 4) >> 4U) == 0x184D2A5)
    return Compression::zstd;
  const bool is_bzip2 = start.starts_with("BZh") && start.ends_with("1AY&SY");
  return is_bzip2 || start.starts_with("\xFD\x37zXZ") ? Compression::other : Compression::none;
}

/// Collects what `write` gives, which may be at most `limit` bytes.
inline Result<std::string> collect_bytes(const std::function<Result<>(const ByteSink&)>& write,
                                         std::size_t limit) {
  std::string all;
  ORTVET_TRY(write([&](std::string_view bytes) -> Result<> {
    if (bytes.size() > limit - all.size()) return fail("a file in it is larger than {} MiB", limit / kMiB);
    all += bytes;
    return {};
  }));
  return all;
}

}  // namespace ortvet
