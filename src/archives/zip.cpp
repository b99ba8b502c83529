#include "archives/zip.h"

#include "archives/libarchive.h"

namespace ortvet {

Result<> for_each_zip_member(const ArchiveSource& source,
                             const std::function<Result<>(const ZipMember&)>& visit) {
  ArchiveReader reader(source);
  ORTVET_TRY(reader.open(ArchiveReader::Format::zip));
  ZipMember member;
  member.unpack = [&](const ByteSink& sink) -> Result<> {
    for (std::uint64_t total = 0;;) {
      const auto block = reader.read();
      ORTVET_TRY(block);
      if (block->empty()) return {};
      total += block->size();
      if (total > member.size) return fail("it is damaged: a file in it is larger than its header says");
      ORTVET_TRY(sink(*block));
    }
  };
  for (std::size_t count = 0;; ++count) {
    const auto entry = reader.next();
    ORTVET_TRY(entry);
    if (*entry == nullptr) return {};
    if (count == kMaxArchiveMembers) return Error{fmt::format("it holds more than {} files", count), EFBIG};
    const char* name = libarchive().archive_entry_pathname(*entry);
    member.name = name != nullptr ? name : "";
    member.size = static_cast<std::uint64_t>(libarchive().archive_entry_size(*entry));
    member.offset = reader.position();
    ORTVET_TRY(visit(member));
  }
}

}  // namespace ortvet
