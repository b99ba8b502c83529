#include "archives/zip.h"

#include <array>
#include <cstdio>

#include "platform/shared_library.h"

// Included last, because on Windows these headers define macros such as `near`.
#include <archive.h>
#include <archive_entry.h>

namespace ortvet {

namespace {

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
  ORTVET_IMPORT(archive_read_support_format_zip_seekable);
  ORTVET_IMPORT(archive_read_set_seek_callback);
  ORTVET_IMPORT(archive_read_open);
  ORTVET_IMPORT(archive_read_next_header);
  ORTVET_IMPORT(archive_read_data);
  ORTVET_IMPORT(archive_filter_bytes);
  ORTVET_IMPORT(archive_entry_pathname);
  ORTVET_IMPORT(archive_entry_size);
  ORTVET_IMPORT(archive_error_string);
};

/// libarchive's view of a source.
struct Cursor {
  const ArchiveSource& source;
  std::uint64_t offset = 0;
  std::string block;
  /// A listing seeks from one small header to the next, so the blocks grow only while a member is read.
  std::size_t block_size = 0;

  static la_ssize_t read(archive* /*zip*/, void* self, const void** bytes) {
    Cursor& cursor = *static_cast<Cursor*>(self);
    cursor.block_size = std::clamp(2 * cursor.block_size, 4 * kKiB, 256 * kKiB);
    cursor.block = cursor.source.read(cursor.offset, cursor.block_size);
    cursor.offset += cursor.block.size();
    *bytes = cursor.block.data();
    return static_cast<la_ssize_t>(cursor.block.size());
  }

  static la_int64_t seek(archive* /*zip*/, void* self, la_int64_t distance, int from) {
    Cursor& cursor = *static_cast<Cursor*>(self);
    const std::uint64_t start = from == SEEK_SET ? 0 : from == SEEK_CUR ? cursor.offset : cursor.source.size;
    const std::uint64_t target = start + static_cast<std::uint64_t>(distance);
    if (target > cursor.source.size) return ARCHIVE_FATAL;
    cursor.offset = target;
    cursor.block_size = 0;
    return static_cast<la_int64_t>(target);
  }
};

}  // namespace

Result<> for_each_zip_member(const ArchiveSource& source,
                             const std::function<Result<>(const ZipMember&)>& visit) {
  static const Libarchive kLibrary;
  if (const auto loaded = kLibrary.library.state(); !loaded)
    return Error{"it needs libarchive, which Debian calls libarchive13: " + loaded.error().message, ENOSYS};
  Cursor cursor{source};
  const std::unique_ptr<archive, int (*)(archive*)> zip(kLibrary.archive_read_new(),
                                                        kLibrary.archive_read_free);
  const auto damaged = [&] {
    const char* reason = kLibrary.archive_error_string(zip.get());
    return fail("it is cut short or damaged ({})", trim(reason != nullptr ? reason : "no reason was given"));
  };
  kLibrary.archive_read_support_format_zip_seekable(zip.get());
  kLibrary.archive_read_set_seek_callback(zip.get(), Cursor::seek);
  if (kLibrary.archive_read_open(zip.get(), &cursor, nullptr, Cursor::read, nullptr) != ARCHIVE_OK)
    return damaged();

  ZipMember member;
  member.unpack = [&](const ByteSink& sink) -> Result<> {
    std::string block(64 * kKiB, '\0');
    for (std::uint64_t total = 0;;) {
      const la_ssize_t got = kLibrary.archive_read_data(zip.get(), block.data(), block.size());
      if (got <= 0) return got == 0 ? Result<>() : damaged();
      total += static_cast<std::uint64_t>(got);
      if (total > member.size) return fail("it is damaged: a file in it is larger than its header says");
      ORTVET_TRY(sink({block.data(), static_cast<std::size_t>(got)}));
    }
  };
  archive_entry* entry = nullptr;
  for (std::size_t count = 0;; ++count) {
    const int status = kLibrary.archive_read_next_header(zip.get(), &entry);
    if (status == ARCHIVE_EOF) return {};
    if (status < ARCHIVE_WARN) return damaged();
    if (count == kMaxArchiveMembers) return Error{fmt::format("it holds more than {} files", count), EFBIG};
    const char* name = kLibrary.archive_entry_pathname(entry);
    member.name = name != nullptr ? name : "";
    member.size = static_cast<std::uint64_t>(kLibrary.archive_entry_size(entry));
    member.offset = static_cast<std::uint64_t>(kLibrary.archive_filter_bytes(zip.get(), 0));
    ORTVET_TRY(visit(member));
  }
}

}  // namespace ortvet
