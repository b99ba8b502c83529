// Direct access to the files of the machine that ortvet runs on.
#pragma once

#ifdef ORTVET_FILES_THROUGH_INTERFACE
#error "This layer reads files through a FileSystem (platform/file_system.h)."
#endif

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "core/paths.h"
#include "core/result.h"
#include "core/units.h"
#include "platform/descriptor.h"
#include "platform/file_system.h"
#include "platform/links.h"

namespace ortvet {

/// An Error for the system call that just failed. On Windows too, its code is the nearest errno.
Error system_error(const std::string& doing);

/// Follows links.
Result<FileInfo> file_info(const std::string& path);
bool is_file(const std::string& path);
bool is_folder(const std::string& path);
bool is_executable(const std::string& path);
/// Whether the path is known not to exist. A path that is only inaccessible is not absent.
bool is_absent(const std::string& path);

/// The start of a regular file. Anything else is refused, so that a pipe left in a directory cannot block us.
Result<std::string> read_head(const std::string& path, std::size_t limit = kMiB);

/// Like `read_head`, but trimmed, for small system files that may not exist.
std::string read_or_empty(const std::string& path);

/// Reads all of a file that the user named, which may be a pipe, or "-" for standard input.
Result<std::string> read_input(const std::string& path, std::size_t limit);

/// Like `read_input`, but in blocks and with no size limit. An error from `take` stops the read.
Result<> stream_input(const std::string& path, const std::function<Result<>(std::string_view)>& take);

/// Returns up to `size` bytes at an offset of a regular file. An unreadable file appears empty.
std::function<std::string(std::uint64_t offset, std::size_t size)> random_access(const std::string& path);

/// The names in a directory, sorted. Empty if it cannot be read.
Strings list_folder(const std::string& path);

/// Does not follow a link. `path` starts with a slash, and is taken below `root`.
Result<DirectoryEntry> directory_entry(const std::string& root, const std::string& path);

/// The account that owns a file or directory. Nothing on Windows.
std::optional<User> owner_of(const std::string& path);

/// The name of a file's group.
std::string group_of(const std::string& path);

/// For another user, only the file's mode is checked. Without a user, the OS checks access for this process.
bool may_read_and_write(const std::string& path, const std::optional<User>& user);

/// Resolves every link. Returns the path unchanged if that fails.
std::string real_path(const std::string& path);

/// The program that a Windows app execution alias starts. The Microsoft Store's python.exe is such an alias.
std::optional<std::string> alias_target(const std::string& path);

/// The path in the form that a library such as SQLite needs. On Windows, a long path has another form.
std::string path_for_libraries(const std::string& path);
std::string current_folder();

/// Creates a directory and its parents. A new last directory is private to this user.
Result<> make_private_folder(const std::string& path);

/// Replaces a file in one step with one that only this user can read.
Result<> write_private_file(const std::string& path, std::string_view content);

/// Writes into the file itself, so that a user's file keeps its owner, its mode and its links.
Result<> overwrite_file(const std::string& path, std::string_view content);

/// Does nothing unless the directory is empty.
void remove_empty_folder(const std::string& path);

/// Removes a directory with all that is in it. Links are removed, and not followed.
Result<> remove_tree(const std::string& path);

/// A missing file is not an error.
Result<> remove_file(const std::string& path);

/// Creates the file if needed and locks it while the descriptor lives. The code is EWOULDBLOCK if the file is
/// already locked.
Result<Descriptor> lock_file(const std::string& path);

std::optional<DiskSpace> disk_space(const std::string& path);

}  // namespace ortvet
