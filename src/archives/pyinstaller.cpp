#include "archives/pyinstaller.h"

#include <zlib.h>

#include "formats/binary/elf.h"

namespace ortvet {

namespace {

constexpr std::string_view kCookieStart = "MEI\014\013\012\013\016";
constexpr std::size_t kCookieSize = 88;
constexpr std::size_t kEntryHeaderSize = 18;
/// A code signature may follow the archive.
constexpr std::size_t kCookieSearch = 256 * kKiB;
constexpr std::size_t kMaxContents = 64 * kMiB;

std::uint64_t big_endian_at(std::string_view bytes, std::size_t at) { return number_at(bytes, at, 4, true); }

/// The position just after the cookie, which ends the archive.
std::optional<std::uint64_t> archive_end(const ArchiveSource& program) {
  const auto section =
      program.read(0, 4) == "\177ELF" ? find_elf_section(program.read, "pydata") : std::nullopt;
  const std::uint64_t end = section ? section->offset + section->size : program.size;
  const std::uint64_t start = end - std::min<std::uint64_t>(end, kCookieSearch);
  const std::string tail = program.read(start, end - start);
  const auto at = tail.rfind(kCookieStart);
  if (at == std::string::npos || tail.size() - at < kCookieSize) return std::nullopt;
  // Any program that reads bundles has these bytes among its constants.
  const bool names_python = contains(lower(text_at(tail.substr(at + 24, 64), 0)), "python");
  return names_python ? std::optional(start + at + kCookieSize) : std::nullopt;
}

BundleEntry::Kind entry_kind(char code) {
  switch (code) {
    case 'b':
      return BundleEntry::Kind::binary;
    case 'x':
      return BundleEntry::Kind::data;
    case 'n':
      return BundleEntry::Kind::link;
    case 'z':
      return BundleEntry::Kind::modules;
    default:
      return BundleEntry::Kind::other;
  }
}

}  // namespace

bool is_bundle(const ArchiveSource& program) { return archive_end(program).has_value(); }

Result<Bundle> read_bundle(const ArchiveSource& program) {
  const Error damaged = fail("its PyInstaller archive is cut short or damaged");
  const auto end = archive_end(program);
  if (!end) return damaged;
  const std::string cookie = program.read(*end - kCookieSize, kCookieSize);
  const std::uint64_t length = big_endian_at(cookie, 8);
  const std::uint64_t contents_size = big_endian_at(cookie, 16);
  if (length > *end || contents_size > kMaxContents) return damaged;
  const std::uint64_t start = *end - length;
  const std::string contents = program.read(start + big_endian_at(cookie, 12), contents_size);
  if (contents.size() < contents_size) return damaged;

  // Python 3.9 is 39 in old releases, and 309 in new ones.
  const std::uint64_t python = big_endian_at(cookie, 20);
  const std::uint64_t base = python < 100 ? 10 : 100;
  Bundle bundle{fmt::format("{}.{}", python / base, python % base), std::string(text_at(cookie, 24))};
  for (std::string_view rest = contents; !rest.empty();) {
    const std::uint64_t size = big_endian_at(rest, 0);
    if (size <= kEntryHeaderSize || size > rest.size()) return damaged;
    if (bundle.entries.size() == kMaxArchiveMembers)
      return fail("it holds more than {} files", kMaxArchiveMembers);
    const std::string name(text_at(rest.substr(0, size), kEntryHeaderSize));
    const BundleEntry entry{entry_kind(rest[17]),           replace_all(name, "\\", "/"),
                            start + big_endian_at(rest, 4), big_endian_at(rest, 8),
                            big_endian_at(rest, 12),        rest[16] != 0};
    if (entry.offset + entry.stored_size > *end) return damaged;
    if (constexpr std::string_view kOption = "pyi-contents-directory ";
        rest[17] == 'o' && name.starts_with(kOption))
      bundle.contents_directory = name.substr(kOption.size());
    bundle.entries.push_back(entry);
    rest.remove_prefix(size);
  }
  return bundle;
}

Result<> unpack_bundle_entry(const ArchiveSource& program, const BundleEntry& entry, const ByteSink& sink) {
  constexpr std::size_t kBlock = 256 * kKiB;
  const Error damaged = fail("{} in it is damaged", printable(entry.name));
  const ArchiveSource stored = program.part(entry.offset, entry.stored_size);
  if (!entry.is_compressed) {
    if (stored.size != entry.size) return damaged;
    for (std::uint64_t at = 0; at < stored.size; at += kBlock) ORTVET_TRY(sink(stored.read(at, kBlock)));
    return {};
  }
  z_stream stream{};
  if (inflateInit(&stream) != Z_OK) return fail("there is not enough memory");
  const std::unique_ptr<z_stream, int (*)(z_stream*)> owner(&stream, inflateEnd);
  std::string input;
  std::string output(kBlock, '\0');
  std::uint64_t offset = 0;
  std::uint64_t total = 0;
  for (int status = Z_OK; status != Z_STREAM_END;) {
    if (stream.avail_in == 0) {
      input = stored.read(offset, kBlock);
      offset += input.size();
      stream.next_in = reinterpret_cast<Bytef*>(input.data());
      stream.avail_in = static_cast<uInt>(input.size());
    }
    stream.next_out = reinterpret_cast<Bytef*>(output.data());
    stream.avail_out = kBlock;
    status = inflate(&stream, Z_NO_FLUSH);
    const std::size_t got = kBlock - stream.avail_out;
    total += got;
    if ((status != Z_OK && status != Z_STREAM_END) || total > entry.size) return damaged;
    ORTVET_TRY(sink({output.data(), got}));
  }
  return {};
}

bool bundle_has_module(const ArchiveSource& program, const Bundle& bundle, std::string_view name) {
  const BundleEntry* modules = bundle.modules();
  if (modules == nullptr) return false;
  const ArchiveSource archive = program.part(modules->offset, modules->stored_size);
  // Python's marshal writes a short name after its length.
  return contains(archive.read(big_endian_at(archive.read(8, 4), 0), kMaxContents),
                  static_cast<char>(name.size()) + std::string(name));
}

}  // namespace ortvet
