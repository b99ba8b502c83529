#include "platform/shared_files.h"

#include <filesystem>

#include "platform/files.h"
#include "platform/trust.h"

namespace ortvet {

Result<> publish_files(const std::string& folder, const EmbeddedFiles& files) {
  const auto let_all_read = [](const std::string& path) {
    std::error_code ignored;
    if (!kWindows) std::filesystem::permissions(path, std::filesystem::perms{0755}, ignored);
  };
  for (const std::string& path : {parent_of(folder), folder}) {
    if (is_folder(path)) continue;
    // Another ortvet may make it at the same time.
    if (const auto made = make_private_folder(path); !made && !is_folder(path)) return made;
    let_all_read(path);
  }
  TrustCheck trust;
  ORTVET_TRY(trust.add(folder));
  if (trust.run_as()) return fail("{} belongs to another user", folder);
  for (const auto& [name, content] : files) {
    const std::string path = path_in(folder, name);
    if (is_file(path) && (kWindows || is_executable(path))) continue;
    ORTVET_TRY(write_private_file(path, content));
    let_all_read(path);
    // This fails on a file system that is mounted with noexec.
    if (!kWindows && !is_executable(path)) return fail("programs cannot be loaded from {}", folder);
  }
  return {};
}

}  // namespace ortvet
