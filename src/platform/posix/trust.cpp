#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/xattr.h>
#endif

#include <cerrno>
#include <filesystem>
#include <map>
#include <memory>

#include "platform/files.h"
#include "platform/trust.h"

namespace ortvet {
namespace {

constexpr int kMaxLinks = 40;
constexpr std::size_t kMaxEntries = 1'000'000;

/// With an access list, the group's mode bits stand for every user and group that the list names.
bool has_access_list([[maybe_unused]] const std::string& path) {
#ifdef __linux__
  return getxattr(path.c_str(), "system.posix_acl_access", nullptr, 0) > 0;
#else
  return false;
#endif
}

using Statuses = std::map<std::string, struct stat>;

/// Unlike `list_folder`, this fails where it cannot tell what a directory holds. A directory that we cannot
/// enter counts as empty.
Result<Statuses> statuses_in(const std::string& path) {
  Statuses statuses;
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(path.c_str()), closedir);
  if (!folder && errno != EACCES && errno != ENOENT) return system_error("cannot check " + path);
  if (!folder && access(path.c_str(), X_OK) == 0)
    return fail("cannot check {}: its files can be used but not listed", path);
  while (folder && statuses.size() <= kMaxEntries) {
    errno = 0;
    const dirent* entry = readdir(folder.get());
    if (entry == nullptr && errno == 0) break;
    if (entry == nullptr) return system_error("cannot check " + path);
    if (const std::string_view name = entry->d_name; name == "." || name == "..") continue;
    struct stat status{};
    if (fstatat(dirfd(folder.get()), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0) {
      statuses.emplace(entry->d_name, status);
    } else if (errno != EACCES && errno != ENOENT) {
      return system_error("cannot check " + path);
    }
  }
  return statuses;
}

}  // namespace

Result<> TrustCheck::add(const std::string& path) { return follow(path, kMaxLinks); }

Result<> TrustCheck::add_tree(const std::string& folder) {
  ORTVET_TRY(add(folder));
  return is_folder(folder) ? walk(real_path(folder)) : Result<>();
}

std::optional<User> TrustCheck::run_as() const { return is_root() ? owner_ : std::nullopt; }

Result<> TrustCheck::follow(const std::string& path, int links_left) {
  std::filesystem::path reached;
  const std::filesystem::path whole(path);
  for (auto part = whole.begin(); part != whole.end(); ++part) {
    const std::filesystem::path above = reached;
    reached = (reached / *part).lexically_normal();
    struct stat status{};
    if (lstat(reached.c_str(), &status) != 0) {
      if (errno != ENOENT && errno != ENOTDIR) return system_error("cannot check " + reached.string());
      return lstat(above.c_str(), &status) == 0 ? judge(above, status, false) : Result<>();
    }
    ORTVET_TRY(judge(reached, status, std::next(part) != whole.end()));
    if (S_ISLNK(status.st_mode)) {
      std::error_code error;
      auto target = above / std::filesystem::read_symlink(reached, error);
      if (error || links_left == 0) return fail("cannot follow the link {}", reached.string());
      while (++part != whole.end()) target /= *part;
      return follow(target, links_left - 1);
    }
  }
  return {};
}

Result<> TrustCheck::walk(const std::string& folder) {
  if (!walked_.insert(folder).second) return {};
  const auto statuses = statuses_in(folder);
  ORTVET_TRY(statuses);
  for (const auto& [name, status] : *statuses) {
    if (++entries_ > kMaxEntries) return fail("cannot check more than {} files, at {}", kMaxEntries, folder);
    // uv lets anyone write to this file in every environment. No program imports or loads it.
    if (name == ".lock" && S_ISREG(status.st_mode)) continue;
    const std::string path = fmt::format("{}/{}", folder, name);
    ORTVET_TRY(S_ISLNK(status.st_mode) ? add_tree(path) : judge(path, status, false));
    if (S_ISDIR(status.st_mode)) ORTVET_TRY(walk(path));
  }
  return {};
}

Result<> TrustCheck::judge(const std::string& path, const struct stat& status, bool passing_through) {
  if (status.st_uid != 0) {
    if (!owner_) owner_ = user_by_id(status.st_uid);
    if (owner_->uid != status.st_uid) return fail("{} belongs to {}", path, user_by_id(status.st_uid).name);
  }
  // In a sticky directory such as /tmp, other users can add entries but cannot replace the next entry on our
  // path.
  const bool sticky = S_ISDIR(status.st_mode) && (status.st_mode & S_ISVTX) != 0;
  if (S_ISLNK(status.st_mode) || S_ISCHR(status.st_mode) || (sticky && passing_through)) return {};
  if ((status.st_mode & S_IWOTH) != 0) return fail("anyone can write to {}", path);
  if ((status.st_mode & S_IWGRP) == 0) return {};
  if (has_access_list(path)) return fail("an access list lets others write to {}", path);
  if (!private_groups_.contains(status.st_gid)) {
    if (!is_private_group(status.st_gid, owner_.value_or(User{"root"})))
      return fail("a shared group can write to {}", path);
    private_groups_.insert(status.st_gid);
  }
  return {};
}

}  // namespace ortvet
