#include "archives/image/tar.h"

#include <mutex>

#include "archives/image/scratch_file.h"
#include "formats/binary/elf.h"

// Included last.
#include "archives/libarchive.h"

namespace ortvet {
namespace {

constexpr std::size_t kMaxTarPath = 4096;
constexpr std::uint64_t kMaxNameBytes = 512 * kMiB;
/// Real layers grow about threefold. A few hold a large file of zeros, such as /var/log/lastlog.
constexpr std::uint64_t kMaxGrowth = 100;
constexpr std::uint64_t kFreeGrowth = kGiB;
/// The start of each file is kept. It holds a file's kind, and all of most text files.
constexpr std::uint64_t kKeptStart = kMiB;
constexpr std::uint64_t kTarBlock = 512;

Result<std::string> tar_path(const char* name) {
  const std::string_view written = name != nullptr ? name : "";
  if (written.size() > kMaxTarPath) return fail("a path in it is longer than {} bytes", kMaxTarPath);
  std::string path;
  path.reserve(written.size() + 1);
  for (std::string_view rest = written; !rest.empty();) {
    const std::string_view part = rest.substr(0, rest.find('/'));
    rest.remove_prefix(std::min(part.size() + 1, rest.size()));
    if (part == "..") return fail("the path '{}' in it leads out of the archive", printable(written));
    if (!part.empty() && part != ".") path.append("/").append(part);
  }
  return path.empty() ? "/" : path;
}

Result<TarEntry> describe_entry(archive_entry* header, std::uint64_t offset) {
  const Libarchive& library = libarchive();
  auto path = tar_path(library.archive_entry_pathname(header));
  ORTVET_TRY(path);
  const auto mode = static_cast<unsigned>(library.archive_entry_mode(header));
  TarEntry entry{*std::move(path),
                 {.offset = offset,
                  .size = static_cast<std::uint64_t>(library.archive_entry_size(header)),
                  .uid = static_cast<std::uint32_t>(library.archive_entry_uid(header)),
                  .gid = static_cast<std::uint32_t>(library.archive_entry_gid(header)),
                  .mode = static_cast<std::uint16_t>(mode & 0777U),
                  .kind = TarFile::Kind::other}};
  TarFile& file = entry.file;
  const unsigned type = mode & static_cast<unsigned>(AE_IFMT);
  if (const char* existing = library.archive_entry_hardlink(header)) {
    auto target = tar_path(existing);
    ORTVET_TRY(target);
    file.kind = TarFile::Kind::hard_link;
    file.target = *std::move(target);
  } else if (const char* target = library.archive_entry_symlink(header);
             type == AE_IFLNK && target != nullptr) {
    file.kind = TarFile::Kind::link;
    file.target = target;
    if (file.target.size() > kMaxTarPath) return fail("a link in it is longer than {} bytes", kMaxTarPath);
  } else if (type == AE_IFDIR) {
    file.kind = TarFile::Kind::folder;
  } else if (type == AE_IFREG && library.archive_entry_sparse_count(header) == 0) {
    file.kind = TarFile::Kind::regular;
  }
  return entry;
}

/// The content of a compressed archive.
class KeptContent {
 public:
  KeptContent(ArchiveSource source, const std::string& folder)
      : source_(std::move(source)), folder_(folder), scratch_(folder) {}

  /// Copies the likely parts of the file that the reader is at.
  Result<> keep(ArchiveReader& reader, const TarEntry& entry, bool is_whole) {
    std::vector<FileSection> wanted{{0, is_whole ? entry.file.size : kKeptStart}};
    for (std::uint64_t at = 0; at < entry.file.size;) {
      const auto is_later = [&](const FileSection& part) { return part.offset + part.size > at; };
      if (std::ranges::none_of(wanted, is_later)) break;
      const auto block = reader.read();
      ORTVET_TRY(block);
      if (block->empty()) break;
      if (at == 0 && entry.file.size > kKeptStart && block->starts_with("\177ELF")) {
        // A program is searched for texts, and may have an archive appended.
        if (!contains(base_name(entry.path), ".so")) wanted.front().size = entry.file.size;
        std::ranges::copy(elf_linking_parts(*block), std::back_inserter(wanted));
      }
      const auto overlaps = [&](const FileSection& part) {
        return is_later(part) && part.offset < at + block->size();
      };
      if (std::ranges::any_of(wanted, overlaps)) ORTVET_TRY(add(entry.file.offset + at, *block));
      at += block->size();
    }
    return {};
  }

  Result<> finish() {
    auto kept = scratch_.finish();
    ORTVET_TRY(kept);
    kept_ = *std::move(kept);
    return {};
  }

  Result<std::string> read(std::uint64_t offset, std::size_t size) {
    if (const auto next = std::ranges::upper_bound(pieces_, offset, {}, &Piece::offset);
        next != pieces_.begin()) {
      const Piece& piece = *std::prev(next);
      if (offset + size <= piece.offset + piece.size)
        return kept_.read(piece.kept_at + (offset - piece.offset), size);
    }
    std::call_once(second_pass_, [&] { whole_ = decompressed(source_, folder_); });
    ORTVET_TRY(whole_);
    return whole_->read(offset, size);
  }

 private:
  struct Piece {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
    std::uint64_t kept_at = 0;
  };

  Result<> add(std::uint64_t offset, std::string_view bytes) {
    if (pieces_.empty() || pieces_.back().offset + pieces_.back().size != offset)
      pieces_.push_back({offset, 0, scratch_.size()});
    pieces_.back().size += bytes.size();
    return scratch_.append(bytes);
  }

  ArchiveSource source_;
  std::string folder_;
  ScratchFile scratch_;
  std::deque<Piece> pieces_;
  ArchiveSource kept_;
  std::once_flag second_pass_;
  Result<ArchiveSource> whole_;
};

}  // namespace

TarBudget::TarBudget(std::uint64_t stored)
    : most_bytes_(std::min(kMaxImageBytes, kFreeGrowth + (kMaxGrowth * std::min(stored, kMaxImageBytes)))) {}

Result<> TarBudget::take_bytes(std::uint64_t count) {
  if (count <= most_bytes_ && bytes_.fetch_add(count) + count <= most_bytes_) return {};
  return most_bytes_ == kMaxImageBytes ? fail("it unpacks to more than {} GiB", kMaxImageBytes / kGiB)
                                       : fail("it unpacks to more than {} GiB plus {} times its own size",
                                              kFreeGrowth / kGiB, kMaxGrowth);
}

Result<> TarBudget::take_entry(const TarEntry& entry) {
  if (++files_ > kMaxImageFiles) return fail("it holds more than {} files", kMaxImageFiles);
  name_bytes_ += entry.path.size() + entry.file.target.size();
  if (name_bytes_ > kMaxNameBytes) return fail("its paths take more than {} MiB", kMaxNameBytes / kMiB);
  return take_bytes(entry.file.size);
}

Result<Tar> read_tar(const ArchiveSource& source, const TarOptions& options, TarBudget& budget) {
  ArchiveReader reader(source);
  ORTVET_TRY(reader.open(ArchiveReader::Format::tar));
  const auto content = compression_of(source) == Compression::none
                           ? nullptr
                           : std::make_shared<KeptContent>(source, options.scratch_folder);
  Tar tar;
  for (std::uint64_t end = 0;;) {
    const auto header = reader.next();
    ORTVET_TRY(header);
    if (*header == nullptr) {
      tar.has_end_marker = reader.position() >= end + kTarBlock;
      break;
    }
    auto entry = describe_entry(*header, reader.position());
    ORTVET_TRY(entry);
    const TarFile& file = entry->file;
    // A header declares its file's size, so a bomb is refused before it is decompressed.
    ORTVET_TRY(budget.take_entry(*entry));
    ORTVET_TRY(budget.take_bytes(file.offset - std::min(end, file.offset)));
    end = file.offset + (file.kind == TarFile::Kind::regular ? file.size : 0);
    if (content == nullptr && end > source.size) return fail("it is cut short in {}", printable(entry->path));
    if (content != nullptr && file.kind == TarFile::Kind::regular)
      ORTVET_TRY(content->keep(reader, *entry, options.is_read_whole && options.is_read_whole(entry->path)));
    tar.entries.push_back(*std::move(entry));
  }
  if (content != nullptr) ORTVET_TRY(content->finish());
  tar.read = [content, source](std::uint64_t offset, std::size_t size) {
    return content != nullptr ? content->read(offset, size) : source.read(offset, size);
  };
  return tar;
}

Result<ArchiveSource> decompressed(const ArchiveSource& source, const std::string& scratch_folder) {
  ArchiveReader reader(source);
  ORTVET_TRY(reader.open(ArchiveReader::Format::raw));
  const auto member = reader.next();
  ORTVET_TRY(member);
  ScratchFile scratch(scratch_folder);
  TarBudget budget(source.size);
  while (*member != nullptr) {
    const auto block = reader.read();
    ORTVET_TRY(block);
    if (block->empty()) break;
    ORTVET_TRY(budget.take_bytes(block->size()));
    ORTVET_TRY(scratch.append(*block));
  }
  return scratch.finish();
}

}  // namespace ortvet
