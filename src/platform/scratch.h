// Temporary directories and files. Each is removed when its object is destroyed.
#pragma once

#include <memory>
#include <optional>

#include "core/result.h"
#include "platform/descriptor.h"
#include "platform/users.h"
#include "platform/variables.h"

namespace ortvet {

/// TMPDIR or /tmp; on Windows, TMP or TEMP.
std::string temporary_folder(const Variables& variables);

/// A directory for a child to write files in. Subdirectories are not expected, and not entered.
class ScratchFolder {
 public:
  /// Uses the temporary directory. If that is full or read-only, uses another temporary directory.
  static Result<ScratchFolder> make(const Variables& variables, const std::optional<User>& owner);
  std::string path() const { return path_ ? *path_ : ""; }
  /// Writes a program that any child may run, and returns its path. Only for a directory that has no other
  /// owner.
  Result<std::string> add_program(const std::string& name, std::string_view image) const;
  /// Writes a new file that belongs to the directory's owner.
  Result<> add_file(const std::string& name, std::string_view content) const;
  /// The first `limit` bytes of a file that a child wrote. A link or another user's file is refused, because
  /// ortvet may have more rights than the child.
  Result<std::string> read_file(const std::string& name, std::size_t limit) const;

 private:
  friend class UnpackedFolder;

  /// Lets a user's group read the directory, which still only ortvet can change.
  Result<> share_with(const User& user) const;
  static Result<ScratchFolder> make_in(const std::string& parent, const std::optional<User>& owner);

  std::shared_ptr<const std::string> path_;
  /// The open directory. Null on Windows.
  std::shared_ptr<const Descriptor> held_;
};

/// A file with no name, so that not even a crash leaves it behind.
Result<Descriptor> anonymous_file(const std::string& folder);
Result<> write_all(const Descriptor& file, std::string_view bytes);

}  // namespace ortvet
