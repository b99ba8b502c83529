// Reads a zip archive with libarchive, which is loaded only now, so that it does not slow every start.
#pragma once

#include "core/result.h"
#include "core/strings.h"

namespace ortvet {

struct ZipMember {
  std::string name;
  std::string content;
};

/// `limit` is for the unpacked content of all members. An error completes "cannot read FILE: ...".
Result<std::vector<ZipMember>> read_zip(std::string_view bytes, std::size_t limit);

}  // namespace ortvet
