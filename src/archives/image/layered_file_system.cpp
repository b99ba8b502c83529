#include "archives/image/layered_file_system.h"

#include "platform/links.h"

namespace ortvet {
namespace {

constexpr std::string_view kWhiteout = ".wh.";
constexpr std::string_view kOpaque = ".wh..wh..opq";
/// For the directories that no entry names. One long path implies thousands.
constexpr std::size_t kMaxImpliedBytes = 64 * kMiB;

std::string with_slash(const std::string& folder) { return folder == "/" ? folder : folder + "/"; }

/// The first text that sorts after every path below a directory.
std::string after_tree(std::string with_its_slash) {
  ++with_its_slash.back();
  return with_its_slash;
}

bool user_may(const User& user, const TarFile& file, unsigned permission) {
  const bool in_group = file.gid == user.gid || std::ranges::count(user.groups, file.gid) > 0;
  return user.uid == 0 || (file.mode & (permission << (file.uid == user.uid ? 6U : in_group ? 3U : 0U))) != 0;
}

}  // namespace

void LayeredFileSystem::remove(Nodes::iterator first, Nodes::iterator last) {
  for (auto one = first; one != last; ++one) {
    const std::string& path = one->first;
    if (contains(path, ".so") || contains(path, "onnxruntime") || contains(path, "/bin/"))
      removed_[path] = static_cast<int>(contents_.size());
  }
  nodes_.erase(first, last);
  last_folder_ = {};
}

void LayeredFileSystem::remove_below(const std::string& folder) {
  const std::string start = with_slash(folder);
  remove(nodes_.upper_bound(start), nodes_.lower_bound(after_tree(start)));
}

Result<std::string> LayeredFileSystem::make_folders(const std::string& path) {
  Strings missing;
  std::string existing = path;
  auto resolved = resolve(existing);
  for (; !resolved && resolved.error().code == ENOENT; resolved = resolve(existing)) {
    missing.push_back(base_name(existing));
    existing = parent_of(existing);
    implied_bytes_ += existing.size() + sizeof(Node);
    if (implied_bytes_ > kMaxImpliedBytes)
      return fail("the directories that its paths imply take more than {} MiB", kMaxImpliedBytes / kMiB);
  }
  if (!resolved && resolved.error().code == ELOOP)
    return fail("the links on the way to {} form a loop", printable(path));
  if (!resolved || nodes_.at(*resolved).file.kind != TarFile::Kind::folder)
    return fail("it has a file below {}, which is not a directory", printable(path));
  std::string folder = *resolved;
  for (; !missing.empty(); missing.pop_back()) {
    folder = with_slash(folder) + missing.back();
    nodes_[folder] = {.layer = static_cast<std::uint16_t>(contents_.size())};
  }
  return folder;
}

Result<> LayeredFileSystem::add(TarEntry entry) {
  if (entry.path == "/") return {};
  if (const std::string written = parent_of(entry.path); written != last_folder_.first) {
    const auto folder = make_folders(written);
    ORTVET_TRY(folder);
    last_folder_ = {written, *folder};
  }
  if (last_folder_.first != last_folder_.second)
    entry.path = with_slash(last_folder_.second) + base_name(entry.path);
  const auto layer = static_cast<std::uint16_t>(contents_.size());
  Node node{std::move(entry.file), layer, layer};
  if (node.file.kind == TarFile::Kind::hard_link) {
    const std::string& target = node.file.target;
    const auto existing = nodes_.find(with_slash(real_path(parent_of(target))) + base_name(target));
    if (existing == nodes_.end() || existing->second.file.kind == TarFile::Kind::folder)
      return fail("{} is a hard link to {}, which is no file of the image", printable(entry.path),
                  printable(target));
    node = {existing->second.file, layer, existing->second.content_layer};
  }
  const auto [place, is_new] = nodes_.try_emplace(std::move(entry.path));
  // Two directories are merged. Anything else replaces what was there.
  if (!is_new &&
      (place->second.file.kind != TarFile::Kind::folder || node.file.kind != TarFile::Kind::folder))
    remove_below(place->first);
  place->second = std::move(node);
  return {};
}

Result<> LayeredFileSystem::add_layer(Tar layer) {
  contents_.push_back(std::move(layer.read));
  // A whiteout hides only the files of earlier layers, wherever it stands in its own.
  for (const TarEntry& entry : layer.entries) {
    const std::string name = base_name(entry.path);
    if (!name.starts_with(kWhiteout) || name == kWhiteout) continue;
    const std::string folder = parent_of(entry.path);
    const std::string path =
        name == kOpaque ? folder : with_slash(real_path(folder)) + name.substr(kWhiteout.size());
    remove_below(path);
    if (const auto hidden = nodes_.find(path); name != kOpaque && hidden != nodes_.end())
      remove(hidden, std::next(hidden));
  }
  for (; !layer.entries.empty(); layer.entries.pop_front()) {
    if (!contains(layer.entries.front().path, "/.wh.")) ORTVET_TRY(add(std::move(layer.entries.front())));
  }
  return {};
}

Result<std::string> LayeredFileSystem::resolve(
    const std::string& path, const std::function<void(const Nodes::value_type&)>& visit) const {
  // A key holds no link, except perhaps in its last part.
  if (const auto known = nodes_.find(path);
      !visit && known != nodes_.end() && known->second.file.kind != TarFile::Kind::link)
    return path;
  return resolve_links(path, [&](const std::string& inside) -> Result<DirectoryEntry> {
    const auto found = nodes_.find(inside);
    if (found == nodes_.end()) return Error{.code = ENOENT};
    if (visit) visit(*found);
    const TarFile& file = found->second.file;
    return DirectoryEntry{file.kind == TarFile::Kind::folder,
                          file.kind == TarFile::Kind::link ? std::optional(file.target) : std::nullopt};
  });
}

Result<const LayeredFileSystem::Node*> LayeredFileSystem::find(const std::string& path) const {
  const auto resolved = resolve(path);
  ORTVET_TRY(resolved);
  return &nodes_.at(*resolved);
}

Result<FileInfo> LayeredFileSystem::stat(const std::string& path) const {
  const auto found = find(path);
  ORTVET_TRY(found);
  const TarFile& file = (*found)->file;
  // Builds often set every time to the same value, so the layer tells what was written last.
  return FileInfo{.folder = file.kind == TarFile::Kind::folder,
                  .regular = file.kind == TarFile::Kind::regular,
                  .size = static_cast<std::int64_t>(file.size),
                  .changed_ns = (*found)->layer};
}

Result<std::string> LayeredFileSystem::read(const std::string& path, std::size_t limit) const {
  const auto info = stat(path);
  ORTVET_TRY(info);
  if (!info->regular) return fail("cannot read {}: it is not a regular file", path);
  return read_at(path)(0, limit);
}

FileSystem::Reader LayeredFileSystem::read_at(const std::string& path) const {
  return [this, node = find(path).value_or(nullptr)](std::uint64_t offset, std::size_t size) -> std::string {
    if (node == nullptr || node->file.kind != TarFile::Kind::regular || offset >= node->file.size) return {};
    auto bytes = contents_.at(node->content_layer - 1U)(
        node->file.offset + offset,
        static_cast<std::size_t>(std::min<std::uint64_t>(size, node->file.size - offset)));
    if (bytes) return *std::move(bytes);
    const std::scoped_lock lock(mutex_);
    if (state_) state_ = bytes.error();
    return {};
  };
}

Strings LayeredFileSystem::list(const std::string& path) const {
  const auto folder = resolve(path);
  if (!folder) return {};
  const std::string start = with_slash(*folder);
  Strings names;
  for (auto one = nodes_.upper_bound(start); one != nodes_.end() && one->first.starts_with(start);) {
    if (const auto slash = one->first.find('/', start.size()); slash != std::string::npos) {
      one = nodes_.lower_bound(after_tree(one->first.substr(0, slash + 1)));
    } else {
      names.push_back((one++)->first.substr(start.size()));
    }
  }
  return names;
}

std::string LayeredFileSystem::real_path(const std::string& path) const {
  return resolve(path).value_or(path);
}

bool LayeredFileSystem::is_executable(const std::string& path) const {
  const Node* node = find(path).value_or(nullptr);
  return node != nullptr && node->file.kind == TarFile::Kind::regular && (node->file.mode & 0111U) != 0;
}

int LayeredFileSystem::layer_of(const std::string& path) const {
  if (const auto node = find(path)) return (*node)->layer;
  const auto link = nodes_.find(with_slash(real_path(parent_of(path))) + base_name(path));
  return link != nodes_.end() ? link->second.layer : 0;
}

Strings LayeredFileSystem::denied_to(const User& user, const std::string& path) const {
  Strings denied;
  static_cast<void>(resolve(path, [&](const Nodes::value_type& one) {
    const TarFile& file = one.second.file;
    if (file.kind != TarFile::Kind::link &&
        !user_may(user, file, file.kind == TarFile::Kind::folder ? 1U : 4U))
      add_once(denied, one.first);
  }));
  return denied;
}

Result<> LayeredFileSystem::state() const {
  const std::scoped_lock lock(mutex_);
  return state_;
}

}  // namespace ortvet
