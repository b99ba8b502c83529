#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cerrno>

#include <filesystem>

#include "platform/files.h"

namespace ortvet {

Error system_error(const std::string& doing) {
  const int code = errno;
  return {doing + ": " + std::generic_category().message(code), code};
}

Result<FileInfo> file_info(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return system_error("cannot read " + path);
#ifdef __APPLE__
  const timespec changed = status.st_ctimespec;
#else
  const timespec changed = status.st_ctim;
#endif
  return FileInfo{.folder = S_ISDIR(status.st_mode),
                  .regular = S_ISREG(status.st_mode),
                  .size = status.st_size,
                  .inode = status.st_ino,
                  .changed_ns = (std::int64_t{changed.tv_sec} * 1'000'000'000) + changed.tv_nsec};
}

bool is_executable(const std::string& path) { return access(path.c_str(), X_OK) == 0 && is_file(path); }

Strings list_folder(const std::string& path) {
  Strings names;
  DIR* folder = opendir(path.c_str());
  if (folder == nullptr) return names;
  while (const dirent* entry = readdir(folder)) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
  closedir(folder);
  std::ranges::sort(names);
  return names;
}

Result<DirectoryEntry> directory_entry(const std::string& root, const std::string& path) {
  std::error_code error;
  const auto status = std::filesystem::symlink_status(root + path, error);
  DirectoryEntry entry{.folder = std::filesystem::is_directory(status)};
  if (std::filesystem::is_symlink(status))
    entry.link_target = std::filesystem::read_symlink(root + path, error).string();
  if (error) return cannot_read(path, error.value());
  return entry;
}

std::string real_path(const std::string& path) {
  std::error_code error;
  const auto resolved = std::filesystem::canonical(path, error);
  return error ? path : resolved.string();
}

std::optional<std::string> alias_target(const std::string& /*path*/) { return std::nullopt; }

std::string absolute_path(const std::string& path, const std::string& base) {
  std::string result = (std::filesystem::path(base) / path).lexically_normal().string();
  if (result.size() > 1 && result.ends_with('/')) result.pop_back();
  return result;
}

std::string path_for_libraries(const std::string& path) { return path; }

std::string current_folder() {
  std::error_code error;
  const auto folder = std::filesystem::current_path(error);
  return error ? "/" : folder.string();
}

std::string safe_cwd() { return "/"; }

Result<> make_private_folder(const std::string& path) {
  if (is_folder(path)) return {};
  std::error_code error;
  std::filesystem::create_directories(parent_of(path), error);
  if (error) errno = error.value();
  if (error || mkdir(path.c_str(), S_IRWXU) != 0) return system_error("cannot create the folder " + path);
  return {};
}

Result<> write_private_file(const std::string& path, std::string_view content) {
  std::string draft = path + ".XXXXXX";
  const Descriptor file(mkostemp(draft.data(), O_CLOEXEC));
  if (!file) return system_error("cannot write " + path);
  if (!file.write(content) || fsync(file.get()) != 0 || rename(draft.c_str(), path.c_str()) != 0) {
    Error error = system_error("cannot write " + path);
    unlink(draft.c_str());
    return error;
  }
  return {};
}

Result<> remove_file(const std::string& path) {
  return unlink(path.c_str()) == 0 || errno == ENOENT ? Result<>() : system_error("cannot remove " + path);
}

Result<Descriptor> lock_file(const std::string& path) {
  Descriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, S_IRUSR | S_IWUSR));
  // The kernel makes a failing disk read-only. Only NFS needs more than this for a lock.
  if (!file && errno == EROFS && is_file(path))
    file = Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW));
  if (!file || flock(file.get(), LOCK_EX | LOCK_NB) != 0) return system_error("cannot write " + path);
  return file;
}

std::optional<DiskSpace> disk_space(const std::string& path) {
  struct statvfs status{};
  if (statvfs(path.c_str(), &status) != 0) return std::nullopt;
  const auto unit = static_cast<std::int64_t>(status.f_frsize);
  // Linux's ST_NOEXEC. macOS has no such flag here.
  constexpr unsigned kNoExec = 8;
  return DiskSpace{unit * static_cast<std::int64_t>(status.f_blocks),
                   unit * static_cast<std::int64_t>(status.f_bavail),
                   kLinux && (status.f_flag & kNoExec) != 0};
}

}  // namespace ortvet
