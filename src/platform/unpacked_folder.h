// A temporary directory tree for libraries that are taken out of an archive, so that a child can load them.
//
// Unlike a ScratchFolder, it belongs to ortvet even if the child runs as another user, and it can be large.
// So the next ortvet removes a tree that an interrupted ortvet left behind.
#pragma once

#include <functional>
#include <memory>

#include "platform/scratch.h"

namespace ortvet {

/// Receives a file's bytes, one block after another.
using ByteSink = std::function<Result<>(std::string_view bytes)>;

/// The tree is removed with the last copy of this object.
class UnpackedFolder {
 public:
  /// Uses a temporary directory that has room for `bytes`, and from which libraries may be loaded.
  static Result<UnpackedFolder> make(const Variables& variables, const std::optional<User>& reader,
                                     std::uint64_t bytes);

  std::string path() const;

  // A name is relative, with "/" between its parts. A name that leads out of the tree is refused.

  Result<> add_file(const std::string& name, const std::function<Result<>(const ByteSink&)>& write) const;
  /// Gives a second name to a file that was added. Does nothing if there is no such file.
  Result<> add_link(const std::string& name, const std::string& existing) const;

 private:
  struct Tree;

  std::shared_ptr<const Tree> tree_;
};

}  // namespace ortvet
