#include "app/zip_archive.h"

#include <array>
#include <memory>

#include "core/units.h"
#include "platform/shared_library.h"
// Included last, because on Windows these headers define macros such as `near`.
#include <archive.h>
#include <archive_entry.h>

namespace ortvet {
namespace {

constexpr std::size_t kMaxMembers = 4096;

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
  ORTVET_IMPORT(archive_read_open_memory);
  ORTVET_IMPORT(archive_read_next_header);
  ORTVET_IMPORT(archive_read_data);
  ORTVET_IMPORT(archive_entry_pathname);
  ORTVET_IMPORT(archive_error_string);
};

}  // namespace

Result<std::vector<ZipMember>> read_zip(std::string_view bytes, std::size_t limit) {
  static const Libarchive kLibrary;
  if (const auto loaded = kLibrary.library.state(); !loaded)
    return fail("it needs libarchive, which Debian calls libarchive13: {}", loaded.error().message);
  const std::unique_ptr<archive, int (*)(archive*)> zip(kLibrary.archive_read_new(),
                                                        kLibrary.archive_read_free);
  const auto damaged = [&] {
    const char* reason = kLibrary.archive_error_string(zip.get());
    return fail("it is cut short or damaged ({})", trim(reason != nullptr ? reason : "no reason was given"));
  };
  kLibrary.archive_read_support_format_zip_seekable(zip.get());
  if (kLibrary.archive_read_open_memory(zip.get(), bytes.data(), bytes.size()) != ARCHIVE_OK)
    return damaged();
  std::vector<ZipMember> members;
  std::size_t total = 0;
  std::array<char, 64 * kKiB> block{};
  archive_entry* entry = nullptr;
  for (int status = 0; (status = kLibrary.archive_read_next_header(zip.get(), &entry)) != ARCHIVE_EOF;) {
    if (status < ARCHIVE_WARN) return damaged();
    if (members.size() == kMaxMembers) return fail("it holds more than {} files", kMaxMembers);
    const char* name = kLibrary.archive_entry_pathname(entry);
    if (name == nullptr) return fail("a name in it is not ASCII; save that input as a .npy file");
    ZipMember& member = members.emplace_back(ZipMember{name});
    for (la_ssize_t got = 0;
         (got = kLibrary.archive_read_data(zip.get(), block.data(), block.size())) != 0;) {
      if (got < 0) return damaged();
      total += static_cast<std::size_t>(got);
      if (total > limit) return fail("it unpacks to more than {} MiB", limit / kMiB);
      member.content.append(block.data(), static_cast<std::size_t>(got));
    }
  }
  return members;
}

}  // namespace ortvet
