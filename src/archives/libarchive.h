// libarchive, which is loaded only when an archive is read, so that it does not slow every start.
//
// On Windows its headers define macros such as `near`. So include this header last, and only in a file that
// is compiled by itself.
#pragma once

#include "archives/source.h"
#include "platform/shared_library.h"

// clang-format off
#include <archive.h>
#include <archive_entry.h>
// clang-format on

namespace ortvet {

struct Libarchive {
#ifdef LIBARCHIVE_STATIC
  BuiltInLibrary library;
#undef ORTVET_IMPORT
#define ORTVET_IMPORT(name) decltype(&::name) const name = &::name
#else
  SharedLibrary library{{"libarchive.so.13", "libarchive.2.dylib"}};
#endif
  ORTVET_IMPORT(archive_read_new);
  ORTVET_IMPORT(archive_read_free);
  ORTVET_IMPORT(archive_read_support_filter_gzip);
  ORTVET_IMPORT(archive_read_support_filter_zstd);
  ORTVET_IMPORT(archive_read_support_format_empty);
  ORTVET_IMPORT(archive_read_support_format_raw);
  ORTVET_IMPORT(archive_read_support_format_tar);
  ORTVET_IMPORT(archive_read_support_format_zip_seekable);
  ORTVET_IMPORT(archive_read_set_seek_callback);
  ORTVET_IMPORT(archive_read_open);
  ORTVET_IMPORT(archive_read_next_header);
  ORTVET_IMPORT(archive_read_data);
  ORTVET_IMPORT(archive_filter_bytes);
  ORTVET_IMPORT(archive_entry_gid);
  ORTVET_IMPORT(archive_entry_hardlink);
  ORTVET_IMPORT(archive_entry_mode);
  ORTVET_IMPORT(archive_entry_pathname);
  ORTVET_IMPORT(archive_entry_size);
  ORTVET_IMPORT(archive_entry_sparse_count);
  ORTVET_IMPORT(archive_entry_symlink);
  ORTVET_IMPORT(archive_entry_uid);
  ORTVET_IMPORT(archive_error_string);
};

const Libarchive& libarchive();

/// One pass through an archive. An error completes "cannot read FILE: ...".
class ArchiveReader {
 public:
  /// `raw` is one member that holds all the decompressed bytes.
  enum class Format : unsigned char { zip, tar, raw };

  /// The source must outlive the reader.
  explicit ArchiveReader(const ArchiveSource& source) : source_(source) {}
  ArchiveReader(const ArchiveReader&) = delete;
  ArchiveReader& operator=(const ArchiveReader&) = delete;
  ~ArchiveReader();

  Result<> open(Format format);
  /// Null after the last member.
  Result<archive_entry*> next();
  /// The next part of the member's content, which is valid until the next call. Empty at its end.
  Result<std::string_view> read();
  /// In the decompressed archive. After `next`, this is where the member's content starts.
  std::uint64_t position() const;

 private:
  static la_ssize_t give_block(archive* handle, void* self, const void** bytes);
  static la_int64_t seek(archive* handle, void* self, la_int64_t distance, int from);
  Error damaged() const;

  const ArchiveSource& source_;
  archive* handle_ = nullptr;
  std::uint64_t offset_ = 0;
  std::string block_;
  /// A listing seeks from one small header to the next, so the blocks grow only while a member is read.
  std::size_t block_size_ = 0;
  std::string content_ = std::string(128 * kKiB, '\0');
};

}  // namespace ortvet
