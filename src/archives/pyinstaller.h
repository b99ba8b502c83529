// Reads the archive that PyInstaller appends to a program. The layout is that of PyInstaller's
// archive/readers.py.
#pragma once

#include "archives/source.h"

namespace ortvet {

struct BundleEntry {
  /// `modules` is the archive of compiled Python modules. A link's content is its target.
  enum class Kind : unsigned char { binary, data, link, modules, other };
  Kind kind = Kind::other;
  /// With "/" between its parts.
  std::string name;
  /// Where its bytes are in the program.
  std::uint64_t offset = 0;
  std::uint64_t stored_size = 0;
  std::uint64_t size = 0;
  bool is_compressed = false;
};

struct Bundle {
  /// "3.11", and the file name of that Python's library.
  std::string python_version;
  std::string python_library;
  /// For a bundle that is a directory: the subdirectory that has its files. Empty before PyInstaller 6.
  std::string contents_directory;
  std::vector<BundleEntry> entries;

  /// The program holds the libraries too, and unpacks them each time it starts.
  bool is_one_file() const {
    return find_by(entries, &BundleEntry::kind, BundleEntry::Kind::binary) != nullptr;
  }
  const BundleEntry* modules() const {
    return find_by(entries, &BundleEntry::kind, BundleEntry::Kind::modules);
  }
};

/// Whether a program has such an archive, sound or not.
bool is_bundle(const ArchiveSource& program);
Result<Bundle> read_bundle(const ArchiveSource& program);

/// Fails if the content is larger than the entry says.
Result<> unpack_bundle_entry(const ArchiveSource& program, const BundleEntry& entry, const ByteSink& sink);

/// Whether the archive of modules lists this one.
bool bundle_has_module(const ArchiveSource& program, const Bundle& bundle, std::string_view name);

}  // namespace ortvet
