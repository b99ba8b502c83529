// The files of a project that a step changes, held in memory so that a failed step can be taken back.
#pragma once

#include <map>

#include "core/result.h"
#include "ortvet/operation.h"

namespace ortvet {

class ProjectFiles {
 public:
  /// Reads the manifest, the lock, and every file that the operations write.
  static Result<ProjectFiles> read(const Project& project, const Operations& operations);

  /// Makes the edits among the operations. If one is refused, no file is written.
  Result<> edit(const Operations& operations) const;

  /// Puts back what `read` found. The error names the files that are still changed.
  Result<> restore() const;

 private:
  std::string directory_;
  /// By path in the project. Empty for a file that did not exist.
  std::map<std::string, std::optional<std::string>> originals_;
};

}  // namespace ortvet
