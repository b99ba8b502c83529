#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <memory>

#include "platform/files.h"

namespace ortvet {
namespace {

constexpr std::size_t kBlock = std::size_t{64} * 1024;

/// Appends up to `limit` bytes. False on an error.
bool append_from(int descriptor, std::string& content, std::size_t limit) {
  const std::size_t end = content.size() + limit;
  for (std::size_t step = 4096; content.size() < end; step = std::min(step * 4, kMiB)) {
    const std::size_t used = content.size();
    content.resize(std::min(end, used + step));
    const ssize_t got = read(descriptor, &content[used], content.size() - used);
    content.resize(used + static_cast<std::size_t>(std::max<ssize_t>(got, 0)));
    if (got == 0) break;
    if (got < 0 && errno != EINTR) return false;
  }
  return true;
}

Result<Descriptor> open_regular(const std::string& path) {
  const auto info = file_info(path);
  ORTVET_TRY(info);
  if (!info->regular) return fail("cannot read {}: it is not a regular file", path);
  Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
  if (!file) return system_error("cannot read " + path);
  return file;
}

}  // namespace

void Descriptor::close() {
  if (number_ >= 0) ::close(std::exchange(number_, -1));
}

Error system_error(const std::string& doing) {
  const int code = errno;
  return {doing + ": " + std::generic_category().message(code), code};
}

Result<FileInfo> file_info(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return system_error("cannot read " + path);
  return FileInfo{
      .folder = S_ISDIR(status.st_mode),
      .regular = S_ISREG(status.st_mode),
      .size = status.st_size,
      .inode = status.st_ino,
      .changed_ns = (std::int64_t{status.st_ctim.tv_sec} * 1'000'000'000) + status.st_ctim.tv_nsec};
}

bool is_file(const std::string& path) { return file_info(path).value_or({}).regular; }
bool is_folder(const std::string& path) { return file_info(path).value_or({}).folder; }
bool is_executable(const std::string& path) { return access(path.c_str(), X_OK) == 0 && is_file(path); }
bool is_absent(const std::string& path) {
  return access(path.c_str(), F_OK) != 0 && (errno == ENOENT || errno == ENOTDIR);
}

Result<std::string> read_head(const std::string& path, std::size_t limit) {
  const auto file = open_regular(path);
  ORTVET_TRY(file);
  std::string content;
  if (!append_from(file->get(), content, limit)) return system_error("cannot read " + path);
  return content;
}

std::string read_or_empty(const std::string& path) { return std::string(trim(read_head(path).value_or(""))); }

Result<> stream_input(const std::string& path, const std::function<Result<>(std::string_view)>& take) {
  const Descriptor file(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                    : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string block(kMiB / 16, '\0');
  while (file) {
    const ssize_t got = read(file.get(), block.data(), block.size());
    if (got == 0) return {};
    if (got < 0 && errno != EINTR) break;
    if (got > 0) ORTVET_TRY(take({block.data(), static_cast<std::size_t>(got)}));
  }
  return system_error("cannot read " + path);
}

Result<std::string> read_input(const std::string& path, std::size_t limit) {
  std::string content;
  ORTVET_TRY(stream_input(path, [&](std::string_view bytes) -> Result<> {
    if (content.append(bytes).size() > limit)
      return fail("cannot read {}: it is larger than {} MiB", path, limit / kMiB);
    return {};
  }));
  return content;
}

std::function<std::string(std::uint64_t, std::size_t)> random_access(const std::string& path) {
  const auto file = std::make_shared<Descriptor>(open_regular(path).value_or(Descriptor()));
  const auto length = static_cast<std::uint64_t>(file_info(path).value_or({}).size);
  return [file, length](std::uint64_t offset, std::size_t size) {
    std::string bytes(offset < length ? std::min<std::uint64_t>(size, length - offset) : 0, '\0');
    const ssize_t got = pread(file->get(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    bytes.resize(static_cast<std::size_t>(std::max<ssize_t>(got, 0)));
    return bytes;
  };
}

Result<bool> file_contains(const std::string& path, std::string_view needle) {
  const auto file = open_regular(path);
  ORTVET_TRY(file);
  std::string window(kBlock + needle.size(), '\0');
  std::size_t kept = 0;
  for (;;) {
    const ssize_t got = read(file->get(), &window[kept], kBlock);
    if (got < 0) return system_error("cannot read " + path);
    if (got == 0) return false;
    const std::size_t used = kept + static_cast<std::size_t>(got);
    if (memmem(window.data(), used, needle.data(), needle.size()) != nullptr) return true;
    kept = std::min(used, needle.size());
    std::memmove(window.data(), &window[used - kept], kept);
  }
}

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

Strings matching_paths(const std::string& base, std::string_view pattern) {
  Strings paths{base};
  for (const std::string& part : split(pattern, "/")) {
    Strings deeper;
    for (const std::string& folder : paths) {
      for (const std::string& name : contains(part, "*") ? list_folder(folder) : Strings{part}) {
        if (fnmatch(part.c_str(), name.c_str(), FNM_PERIOD) == 0 && !is_absent(absolute_path(name, folder)))
          deeper.push_back(absolute_path(name, folder));
      }
    }
    paths = std::move(deeper);
  }
  return paths;
}

std::string real_path(const std::string& path) {
  std::error_code error;
  const auto resolved = std::filesystem::canonical(path, error);
  return error ? path : resolved.string();
}

std::string absolute_path(const std::string& path, const std::string& base) {
  std::string result = (std::filesystem::path(base) / path).lexically_normal().string();
  if (result.size() > 1 && result.ends_with('/')) result.pop_back();
  return result;
}

std::string current_folder() {
  std::error_code error;
  const auto folder = std::filesystem::current_path(error);
  return error ? "/" : folder.string();
}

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
  if (write(file.get(), content.data(), content.size()) != std::ssize(content) || fsync(file.get()) != 0 ||
      rename(draft.c_str(), path.c_str()) != 0) {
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
  if (!file || flock(file.get(), LOCK_EX | LOCK_NB) != 0) return system_error("cannot write " + path);
  return file;
}

std::optional<DiskSpace> disk_space(const std::string& path) {
  struct statvfs status{};
  if (statvfs(path.c_str(), &status) != 0) return std::nullopt;
  const auto unit = static_cast<std::int64_t>(status.f_frsize);
  return DiskSpace{unit * static_cast<std::int64_t>(status.f_blocks),
                   unit * static_cast<std::int64_t>(status.f_bavail)};
}

}  // namespace ortvet
