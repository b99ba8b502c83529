#pragma once

#include "archives/source.h"
#include "platform/descriptor.h"

namespace ortvet {

/// A temporary file with no name, which is made at the first write.
class ScratchFile {
 public:
  explicit ScratchFile(std::string folder) : folder_(std::move(folder)) {}

  Result<> append(std::string_view bytes);
  std::uint64_t size() const { return size_; }
  /// Ends the writing. The file exists for as long as the source does.
  Result<ArchiveSource> finish();

 private:
  Result<> flush();

  std::string folder_;
  std::shared_ptr<const Descriptor> file_;
  std::string pending_;
  std::uint64_t size_ = 0;
};

}  // namespace ortvet
