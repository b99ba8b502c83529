#include "archives/libarchive.h"

namespace ortvet {

const Libarchive& libarchive() {
  static const Libarchive kLibrary;
  return kLibrary;
}

ArchiveReader::~ArchiveReader() {
  if (handle_ != nullptr) libarchive().archive_read_free(handle_);
}

la_ssize_t ArchiveReader::give_block(archive* /*handle*/, void* self, const void** bytes) {
  ArchiveReader& reader = *static_cast<ArchiveReader*>(self);
  reader.block_size_ = std::clamp(2 * reader.block_size_, 4 * kKiB, 256 * kKiB);
  reader.block_ = reader.source_.read(reader.offset_, reader.block_size_);
  reader.offset_ += reader.block_.size();
  *bytes = reader.block_.data();
  return static_cast<la_ssize_t>(reader.block_.size());
}

la_int64_t ArchiveReader::seek(archive* /*handle*/, void* self, la_int64_t distance, int from) {
  ArchiveReader& reader = *static_cast<ArchiveReader*>(self);
  const std::uint64_t start = from == SEEK_SET ? 0 : from == SEEK_CUR ? reader.offset_ : reader.source_.size;
  const std::uint64_t target = start + static_cast<std::uint64_t>(distance);
  if (target > reader.source_.size) return ARCHIVE_FATAL;
  reader.offset_ = target;
  reader.block_size_ = 0;
  return static_cast<la_int64_t>(target);
}

Error ArchiveReader::damaged() const {
  const char* reason = libarchive().archive_error_string(handle_);
  return fail("it is cut short or damaged ({})", trim(reason != nullptr ? reason : "no reason was given"));
}

Result<> ArchiveReader::open(Format format) {
  const Libarchive& library = libarchive();
  if (const auto loaded = library.library.state(); !loaded)
    return Error{"it needs libarchive, which Debian calls libarchive13: " + loaded.error().message, ENOSYS};
  handle_ = library.archive_read_new();
  if (format == Format::zip) {
    library.archive_read_support_format_zip_seekable(handle_);
  } else {
    (format == Format::tar ? library.archive_read_support_format_tar
                           : library.archive_read_support_format_raw)(handle_);
    library.archive_read_support_format_empty(handle_);
    // Without its own decoder, libarchive would start a program.
    const Compression compression = compression_of(source_);
    if (compression == Compression::gzip) library.archive_read_support_filter_gzip(handle_);
    if (compression == Compression::zstd && library.archive_read_support_filter_zstd(handle_) != ARCHIVE_OK)
      return Error{"it is compressed with zstd, which this system's libarchive cannot read", ENOSYS};
    if (compression == Compression::other)
      return fail("it is compressed with xz or bzip2; use gzip, zstd or none");
  }
  library.archive_read_set_seek_callback(handle_, seek);
  if (library.archive_read_open(handle_, this, nullptr, give_block, nullptr) != ARCHIVE_OK) return damaged();
  return {};
}

Result<archive_entry*> ArchiveReader::next() {
  archive_entry* entry = nullptr;
  const int status = libarchive().archive_read_next_header(handle_, &entry);
  if (status != ARCHIVE_OK && status != ARCHIVE_WARN && status != ARCHIVE_EOF) return damaged();
  return status == ARCHIVE_EOF ? nullptr : entry;
}

Result<std::string_view> ArchiveReader::read() {
  const la_ssize_t got = libarchive().archive_read_data(handle_, content_.data(), content_.size());
  if (got < 0) return damaged();
  return std::string_view(content_.data(), static_cast<std::size_t>(got));
}

std::uint64_t ArchiveReader::position() const {
  return static_cast<std::uint64_t>(libarchive().archive_filter_bytes(handle_, 0));
}

}  // namespace ortvet
