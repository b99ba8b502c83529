// The code that is the same on every system.
#include "platform/files.h"

#include <cerrno>
#include <fstream>
#include <memory>

#include "platform/out_of_memory.h"

#include "platform/native_path.h"

namespace ortvet {
namespace {

constexpr std::size_t kBlock = std::size_t{64} * 1024;

Result<Descriptor> open_regular(const std::string& path) {
  const auto info = file_info(path);
  ORTVET_TRY(info);
  if (!info->regular) return fail("cannot read {}: it is not a regular file", path);
  Descriptor file = Descriptor::for_reading(path, false);
  if (!file) return system_error("cannot read " + path);
  return file;
}

}  // namespace

bool is_file(const std::string& path) { return file_info(path).value_or({}).regular; }
bool is_folder(const std::string& path) { return file_info(path).value_or({}).folder; }

bool is_absent(const std::string& path) {
  const auto info = file_info(path);
  return !info && (info.error().code == ENOENT || info.error().code == ENOTDIR);
}

Result<std::string> read_head(const std::string& path, std::size_t limit) {
  const FileInUse in_use(path);
  const auto file = open_regular(path);
  ORTVET_TRY(file);
  std::string content;
  for (std::size_t step = 4096; content.size() < limit; step = std::min(step * 4, kMiB)) {
    const std::size_t used = content.size();
    content.resize(std::min(limit, used + step));
    const auto got = file->read(&content[used], content.size() - used);
    if (!got) return system_error("cannot read " + path);
    content.resize(used + *got);
    if (*got == 0) break;
  }
  return content;
}

std::string read_or_empty(const std::string& path) { return std::string(trim(read_head(path).value_or(""))); }

Result<> stream_input(const std::string& path, const std::function<Result<>(std::string_view)>& take) {
  const FileInUse in_use(path);
  std::string block(kBlock, '\0');
  const Descriptor file = Descriptor::for_reading(path, true);
  while (const auto got = file ? file.read(block.data(), block.size()) : std::nullopt) {
    if (*got == 0) return {};
    ORTVET_TRY(take({block.data(), *got}));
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

Result<> overwrite_file(const std::string& path, std::string_view content) {
  std::ofstream file(native_path(path), std::ios::binary);
  file << content;
  file.close();
  return file ? Result<>() : system_error("cannot write " + path);
}

void remove_empty_folder(const std::string& path) {
  std::error_code ignored;
  if (is_folder(path)) std::filesystem::remove(native_path(path), ignored);
}

std::function<std::string(std::uint64_t, std::size_t)> random_access(const std::string& path) {
  const auto file = std::make_shared<Descriptor>(open_regular(path).value_or(Descriptor()));
  const auto length = static_cast<std::uint64_t>(file_info(path).value_or({}).size);
  return [file, length](std::uint64_t offset, std::size_t size) {
    std::string bytes(
        offset < length ? static_cast<std::size_t>(std::min<std::uint64_t>(size, length - offset)) : 0, '\0');
    bytes.resize(*file ? file->read_at(offset, bytes.data(), bytes.size()).value_or(0) : 0);
    return bytes;
  };
}

Result<> remove_tree(const std::string& path) {
  std::error_code error;
  std::filesystem::remove_all(native_path(path), error);
  return error ? fail("cannot remove {}: {}", path, error.message()) : Result<>();
}

}  // namespace ortvet
