// Reads a zip archive.
#pragma once

#include "archives/source.h"

namespace ortvet {

/// A member, while it is visited. Its content can be read once.
struct ZipMember {
  /// Empty if the name is not ASCII.
  std::string name;
  std::uint64_t size = 0;
  /// Where its bytes start in the archive, as they are stored.
  std::uint64_t offset = 0;
  /// Fails if the content is larger than `size` says.
  std::function<Result<>(const ByteSink&)> unpack;
};

/// An error, which may be the visitor's, completes "cannot read FILE: ...".
Result<> for_each_zip_member(const ArchiveSource& source,
                             const std::function<Result<>(const ZipMember&)>& visit);

}  // namespace ortvet
