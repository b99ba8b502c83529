#pragma once

#include <filesystem>

#include "platform/files.h"

namespace ortvet {

/// A UTF-8 path, for the functions of std::filesystem.
inline std::filesystem::path native_path(const std::string& path) {
  const std::string spelled = path_for_libraries(path);
  return std::u8string(spelled.begin(), spelled.end());
}

}  // namespace ortvet
