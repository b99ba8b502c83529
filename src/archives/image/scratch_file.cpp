#include "archives/image/scratch_file.h"

#include "platform/scratch.h"

namespace ortvet {

Result<> ScratchFile::append(std::string_view bytes) {
  pending_ += bytes;
  size_ += bytes.size();
  return pending_.size() < 256 * kKiB ? Result<>() : flush();
}

Result<> ScratchFile::flush() {
  if (pending_.empty()) return {};
  const auto written = [&]() -> Result<> {
    if (file_ == nullptr) {
      auto made = anonymous_file(folder_);
      ORTVET_TRY(made);
      file_ = std::make_shared<const Descriptor>(*std::move(made));
    }
    return write_all(*file_, pending_);
  }();
  pending_.clear();
  if (!written)
    return fail("{}; set TMPDIR to a directory with more room than {}", written.error().message, folder_);
  return {};
}

Result<ArchiveSource> ScratchFile::finish() {
  ORTVET_TRY(flush());
  const auto read = [file = file_](std::uint64_t offset, std::size_t count) {
    std::string bytes(count, '\0');
    bytes.resize(file != nullptr ? file->read_at(offset, bytes.data(), count).value_or(0) : 0);
    return bytes;
  };
  return ArchiveSource{read, size_}.part(0, size_);
}

}  // namespace ortvet
