#include "formats/binary/elf.h"

#include "core/units.h"

#include <vector>

// Layouts and numbers are those of the System V ABI and of glibc's elf.h.
namespace ortvet {
namespace {

constexpr std::size_t kMaxText = 4096;
constexpr std::size_t kMaxEntries = 4096;

constexpr std::uint64_t kLoadSegment = 1;
constexpr std::uint64_t kDynamicSegment = 2;
constexpr std::uint64_t kInterpreterSegment = 3;
constexpr std::uint64_t kStackSegment = 0x6474E551;

constexpr std::uint64_t kNeededTag = 1;
constexpr std::uint64_t kStringsTag = 5;
constexpr std::uint64_t kSonameTag = 14;
constexpr std::uint64_t kRpathTag = 15;
constexpr std::uint64_t kRunpathTag = 29;
constexpr std::uint64_t kVersionsDefinedTag = 0x6FFFFFFC;
constexpr std::uint64_t kVersionsNeededTag = 0x6FFFFFFE;
constexpr std::uint64_t kWeakVersion = 2;

struct Segment {
  std::uint64_t type = 0;
  std::uint64_t flags = 0;
  std::uint64_t offset = 0;
  std::uint64_t address = 0;
  std::uint64_t size = 0;
};

std::string architecture_name(std::uint64_t machine, bool wide, bool big_endian) {
  switch (machine) {
    case 3:
      return "i686";
    case 21:
      return big_endian ? "ppc64" : "ppc64le";
    case 22:
      return "s390x";
    case 40:
      return "armv7l";
    case 62:
      return "x86_64";
    case 183:
      return "aarch64";
    case 243:
      return wide ? "riscv64" : "riscv32";
    case 258:
      return "loongarch64";
    default:
      return fmt::format("machine{}", machine);
  }
}

class ElfReader {
 public:
  explicit ElfReader(const ReadAt& read)
      : read_(read),
        header_(read(0, 64)),
        wide_(number_at(header_, 4, 1) == 2),
        big_endian_(number_at(header_, 5, 1) == 2),
        word_(wide_ ? 8 : 4) {}

  Result<Elf> describe() {
    if (!header_.starts_with("\177ELF")) return fail("it is not an ELF file");
    ORTVET_TRY(read_segments());
    Elf elf{.architecture = architecture_name(number(header_, 18, 2), wide_, big_endian_)};
    // If the file does not specify the stack's permissions, the loader uses the architecture's default, which
    // is executable on x86.
    elf.executable_stack = elf.architecture == "x86_64" || elf.architecture == "i686";
    for (const Segment& segment : segments_) {
      if (segment.type == kInterpreterSegment) elf.interpreter = text(segment.offset);
      if (segment.type == kStackSegment) elf.executable_stack = (segment.flags & 1U) != 0;
      if (segment.type == kDynamicSegment && strings_ == 0) read_dynamic(segment, elf);
    }
    return elf;
  }

  /// For a reader that has only the start of the file.
  std::vector<FileSection> linking_parts() const {
    // The tables of names and versions are at the start of a segment.
    constexpr std::uint64_t kLargestTables = 16 * kMiB;
    constexpr std::size_t kMostParts = 64;
    std::vector<FileSection> parts;
    for (const Segment& segment : segment_table().value_or({})) {
      if (parts.size() >= kMostParts || (segment.type != kLoadSegment && segment.type != kDynamicSegment))
        continue;
      parts.push_back({segment.offset, std::min(segment.size, kLargestTables) + kMaxText});
      parts.push_back({segment.offset + segment.size - 1, 1});
    }
    return parts;
  }

  std::optional<FileSection> section(std::string_view name) const {
    const std::size_t entry_size = wide_ ? 64 : 40;
    const std::string table =
        read_(number(header_, 24 + (2 * word_), word_), number(header_, 36 + (3 * word_), 2) * entry_size);
    const auto place = [&](std::size_t at) {
      return FileSection{number(table, at + 8 + (2 * word_), word_),
                         number(table, at + 8 + (3 * word_), word_)};
    };
    const std::string names =
        read_(place(number(header_, 38 + (3 * word_), 2) * entry_size).offset, 16 * kMaxText);
    for (std::size_t at = 0; at < table.size(); at += entry_size) {
      if (text_at(names, number(table, at, 4)) == name) return place(at);
    }
    return std::nullopt;
  }

 private:
  std::uint64_t number(std::string_view bytes, std::size_t at, std::size_t size) const {
    return number_at(bytes, at, size, big_endian_);
  }
  std::string text(std::uint64_t offset) const { return std::string(text_at(read_(offset, kMaxText), 0)); }

  std::uint64_t offset_of(std::uint64_t address) const {
    for (const Segment& segment : segments_) {
      if (segment.type == kLoadSegment && address >= segment.address &&
          address - segment.address < segment.size)
        return segment.offset + (address - segment.address);
    }
    return 0;
  }

  Result<std::vector<Segment>> segment_table() const {
    const std::size_t entry_size = wide_ ? 56 : 32;
    const std::size_t count = number(header_, 32 + (3 * word_), 2);
    const std::string table = read_(number(header_, 24 + word_, word_), count * entry_size);
    if (header_.size() < 64 || table.size() < count * entry_size) return fail("it is cut short");
    std::vector<Segment> segments;
    for (std::size_t at = 0; at < table.size(); at += entry_size)
      segments.push_back({number(table, at, 4), number(table, at + (wide_ ? 4 : 24), 4),
                          number(table, at + word_, word_), number(table, at + (2 * word_), word_),
                          number(table, at + (4 * word_), word_)});
    return segments;
  }

  Result<> read_segments() {
    auto table = segment_table();
    ORTVET_TRY(table);
    segments_ = *std::move(table);
    for (const Segment& segment : segments_) {
      if (segment.type == kLoadSegment && segment.size > 0 &&
          read_(segment.offset + segment.size - 1, 1).empty())
        return fail("it is cut short");
    }
    return {};
  }

  void read_dynamic(const Segment& segment, Elf& elf) {
    const std::string table =
        read_(segment.offset, std::min<std::uint64_t>(segment.size, kMaxEntries * 2 * word_));
    std::vector<std::pair<std::uint64_t, std::uint64_t>> entries;
    for (std::size_t at = 0; number(table, at, word_) != 0; at += 2 * word_) {
      entries.emplace_back(number(table, at, word_), number(table, at + word_, word_));
      if (entries.back().first == kStringsTag) strings_ = offset_of(entries.back().second);
    }
    if (strings_ == 0) return;
    for (const auto& [tag, value] : entries) {
      if (tag == kNeededTag) elf.needed.push_back(text(strings_ + value));
      if (tag == kSonameTag) elf.soname = text(strings_ + value);
      if (tag == kRpathTag) elf.rpath = text(strings_ + value);
      if (tag == kRunpathTag) elf.runpath = text(strings_ + value);
      if (tag == kVersionsNeededTag) read_versions_needed(offset_of(value), elf);
      if (tag == kVersionsDefinedTag) read_versions_defined(offset_of(value), elf);
    }
  }

  /// Visits a list of records, each of which gives the distance to the next at `link`.
  void follow(std::uint64_t offset, std::size_t link,
              const std::function<void(std::uint64_t, const std::string&)>& visit) {
    for (std::uint64_t step = offset; step != 0 && ++visited_ < kMaxEntries; offset += step) {
      const std::string record = read_(offset, link + 4);
      visit(offset, record);
      step = number(record, link, 4);
    }
  }

  void read_versions_needed(std::uint64_t start, Elf& elf) {
    follow(start, 12, [&](std::uint64_t offset, const std::string& file) {
      Strings& versions = elf.versions_needed[text(strings_ + number(file, 4, 4))];
      follow(offset + number(file, 8, 4), 12, [&](std::uint64_t /*at*/, const std::string& version) {
        if ((number(version, 4, 2) & kWeakVersion) == 0)
          versions.push_back(text(strings_ + number(version, 8, 4)));
      });
    });
  }

  void read_versions_defined(std::uint64_t start, Elf& elf) {
    follow(start, 16, [&](std::uint64_t offset, const std::string& version) {
      elf.versions_defined.push_back(
          text(strings_ + number(read_(offset + number(version, 12, 4), 4), 0, 4)));
    });
  }

  const ReadAt& read_;
  std::string header_;
  bool wide_;
  bool big_endian_;
  std::size_t word_;
  std::vector<Segment> segments_;
  std::uint64_t strings_ = 0;
  std::size_t visited_ = 0;
};

}  // namespace

Result<Elf> read_elf(const ReadAt& read) { return ElfReader(read).describe(); }

std::vector<FileSection> elf_linking_parts(std::string_view start) {
  const ReadAt read = [start](std::uint64_t offset, std::size_t size) {
    return std::string(start.substr(std::min<std::uint64_t>(offset, start.size()), size));
  };
  return ElfReader(read).linking_parts();
}

std::optional<FileSection> find_elf_section(const ReadAt& read, std::string_view name) {
  return ElfReader(read).section(name);
}

}  // namespace ortvet
