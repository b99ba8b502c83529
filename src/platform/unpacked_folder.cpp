#include "platform/unpacked_folder.h"

#include <fstream>

#include "platform/clock.h"
#include "platform/native_path.h"

namespace ortvet {

namespace {

constexpr const char* kUnpackedLock = "unpacked.lock";
constexpr const char* kUnpackedFiles = "unpacked";
/// Another ortvet may be between making its lock file and locking it.
constexpr std::int64_t kLockGraceNs = 10'000'000'000;

/// Whatever ortvet's umask is. The directory above decides who gets in.
void open_to_readers(const std::filesystem::path& path) {
  using std::filesystem::perms;
  std::error_code ignored;
  std::filesystem::permissions(
      path,
      perms::owner_all | perms::group_read | perms::group_exec | perms::others_read | perms::others_exec,
      ignored);
}

void remove_abandoned_trees(const std::string& parent) {
  for (const std::string& name : list_folder(parent)) {
    if (!name.starts_with("ortvet-")) continue;
    const std::string folder = path_in(parent, name);
    const auto lock = file_info(path_in(folder, kUnpackedLock));
    std::error_code ignored;
    if (!lock || wall_clock_ns() - lock->changed_ns < kLockGraceNs ||
        std::filesystem::is_symlink(native_path(folder), ignored) ||
        owner_of(folder).value_or(current_user()).uid != current_user().uid ||
        !lock_file(path_in(folder, kUnpackedLock)))
      continue;
    static_cast<void>(remove_tree(folder));
  }
}

/// Also makes the directories above the file.
Result<std::filesystem::path> place_in(const std::string& root, const std::string& name) {
  const Strings parts = split(name, "/\\");
  if (parts.empty() || is_in("..", parts) || contains(name, ":") || name.starts_with('/'))
    return fail("the name '{}' leads out of the archive", printable(name));
  std::filesystem::path path = native_path(root);
  for (const std::string& part : parts) {
    std::error_code ignored;
    if (std::filesystem::create_directory(path, ignored)) open_to_readers(path);
    path /= std::u8string(part.begin(), part.end());
  }
  return path;
}

}  // namespace

struct UnpackedFolder::Tree {
  Tree(ScratchFolder its_folder, Descriptor its_lock)
      : folder(std::move(its_folder)), lock(std::move(its_lock)) {}
  Tree(const Tree&) = delete;
  Tree& operator=(const Tree&) = delete;
  ~Tree() { static_cast<void>(remove_tree(path_in(folder.path(), kUnpackedFiles))); }

  ScratchFolder folder;
  Descriptor lock;
};

Result<UnpackedFolder> UnpackedFolder::make(const Variables& variables, const std::optional<User>& reader,
                                            std::uint64_t bytes) {
  Strings parents{temporary_folder(variables)};
  if (!kWindows) parents.insert(parents.end(), {"/tmp", "/var/tmp", "/dev/shm"});
  if (const std::string cache = xdg_folder(variables, "XDG_CACHE_HOME", ".cache"); is_absolute(cache))
    parents.insert(parents.end(), {cache, home_folder(variables)});
  for (const std::string& parent : parents) {
    remove_abandoned_trees(parent);
    const auto disk = disk_space(parent);
    if (!disk || disk->refuses_code || (disk->total > 0 && std::cmp_less(disk->free, bytes + (16 * kMiB))))
      continue;
    const auto folder = ScratchFolder::make_in(parent, std::nullopt);
    if (!folder) continue;
    if (reader) ORTVET_TRY(folder->share_with(*reader));
    auto lock = lock_file(path_in(folder->path(), kUnpackedLock));
    ORTVET_TRY(lock);
    UnpackedFolder unpacked;
    unpacked.tree_ = std::make_shared<Tree>(*folder, *std::move(lock));
    return unpacked;
  }
  return fail("no temporary directory has room for {} MiB and allows libraries to be loaded; set TMPDIR",
              (bytes / kMiB) + 1);
}

std::string UnpackedFolder::path() const {
  return real_path(tree_->folder.path()) + (kWindows ? "\\" : "/") + kUnpackedFiles;
}

Result<> UnpackedFolder::add_file(const std::string& name,
                                  const std::function<Result<>(const ByteSink&)>& write) const {
  const auto place = place_in(path(), name);
  ORTVET_TRY(place);
  std::ofstream file(*place, std::ios::binary);
  const auto state = [&] { return file ? Result<>() : system_error("cannot write in " + path()); };
  ORTVET_TRY(write([&](std::string_view bytes) {
    file << bytes;
    return state();
  }));
  file.close();
  open_to_readers(*place);
  return state();
}

Result<> UnpackedFolder::add_link(const std::string& name, const std::string& existing) const {
  const auto place = place_in(path(), name);
  const auto target = place_in(path(), existing);
  ORTVET_TRY(place);
  ORTVET_TRY(target);
  // A hard link cannot lead anywhere else later, as a symbolic link could.
  std::error_code ignored;
  std::filesystem::create_hard_link(*target, *place, ignored);
  return {};
}

}  // namespace ortvet
