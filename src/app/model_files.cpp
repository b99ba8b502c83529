#include "app/model_files.h"

#include "core/bounded_cache.h"
#include "core/hash.h"
#include "platform/files.h"

namespace ortvet {
namespace {

constexpr std::size_t kMaxModels = 100;
constexpr int kMaxModelDepth = 4;
constexpr std::size_t kMaxFilesListed = 100'000;
constexpr std::size_t kHashedBlock = 4 * kMiB;

/// Installed packages bring models of their own, and onnx alone has a thousand.
bool holds_packages(const FileSystem& files, const std::string& directory) {
  return is_in(base_name(directory), {"node_modules", "site-packages"}) ||
         files.is_file(path_in(directory, "pyvenv.cfg"));
}

void find_models(const FileSystem& files, const std::string& root, Strings& paths, std::size_t& listed) {
  Strings directories{root};
  for (int depth = 0; depth <= kMaxModelDepth; ++depth) {
    for (const std::string& directory : std::exchange(directories, {})) {
      for (const std::string& name : listed > kMaxFilesListed ? Strings() : files.list(directory)) {
        ++listed;
        const std::string path = directory == "." ? name : path_in(directory, name);
        if (name.starts_with('.')) continue;
        if (files.is_folder(path)) {
          if (!holds_packages(files, path)) directories.push_back(path);
        } else if (lower(name).ends_with(".onnx") || lower(name).ends_with(".ort")) {
          paths.push_back(path);
        }
      }
    }
  }
}

std::string file_hash(const std::string& path) {
  static const BoundedCache<std::string> kHashes(1024);
  const FileInfo info = file_info(path).value_or({});
  return *kHashes.get(fmt::format("{} {} {} {}", info.size, info.inode, info.changed_ns, path), [&] {
    const auto read = random_access(path);
    std::string blocks;
    for (std::uint64_t at = 0; std::cmp_less(at, info.size); at += kHashedBlock)
      blocks += sha256_hex(read(at, kHashedBlock));
    return sha256_hex(blocks);
  });
}

Result<Strings> model_files_in(const FileSystem& system, const Strings& paths) {
  Strings files;
  std::size_t listed = 0;
  for (const std::string& path : paths) {
    const std::size_t before = files.size();
    if (system.is_folder(path)) {
      find_models(system, path, files, listed);
    } else {
      files.push_back(path);
    }
    if (listed > kMaxFilesListed)
      return fail("{} holds more than {} files; name the models", path, kMaxFilesListed);
    if (files.size() == before) return fail("{} is a directory with no .onnx or .ort file in it", path);
  }
  remove_repeats(files);
  if (files.size() > kMaxModels)
    return fail("there are {} models, and the limit is {}", files.size(), kMaxModels);
  return files;
}

}  // namespace

Result<std::vector<Model>> load_models(const Strings& paths, const Knowledge& knowledge,
                                       const Variables& variables) {
  const auto files = model_files_in(*real_file_system(), paths);
  ORTVET_TRY(files);
  std::vector<Model> models;
  for (const std::string& file : *files) {
    auto model = load_model(file, knowledge, variables);
    ORTVET_TRY(model);
    models.push_back(*std::move(model));
  }
  return models;
}

Result<std::vector<Model>> load_models_in(const FileSystem& files, const Strings& paths,
                                          const Knowledge& knowledge) {
  const auto found = model_files_in(files, paths);
  ORTVET_TRY(found);
  std::vector<Model> models;
  for (const std::string& path : *found) {
    ORTVET_TRY(files.read(path, 1));
    const auto size = static_cast<std::uint64_t>(files.stat(path).value_or({}).size);
    for (auto& [location, external] :
         models.emplace_back(summarize_model({files.read_at(path), size}, path, knowledge)).external_files) {
      external.checked = true;
      if (const auto info = files.stat(parent_of(path) + "/" + location); info && info->regular)
        external.size = info->size;
    }
  }
  return models;
}

Strings files_of(const Model& model) {
  Strings files{absolute_path(model.name, current_folder())};
  for (const auto& [location, file] : model.external_files)
    files.push_back(fmt::format("{}/{}", parent_of(files.front()), location));
  return files;
}

std::string model_hash(const Model& model) {
  std::string hashes;
  for (const std::string& path : files_of(model)) hashes += file_hash(path);
  return sha256_hex(hashes);
}

}  // namespace ortvet
