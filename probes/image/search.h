// Finds the environments of an image. A machine is too large to search, and an image is not.
#pragma once

#include "probes/context.h"

namespace ortvet {

struct ImageSearch {
  /// Some of them have no runtime.
  std::vector<Target> targets;
  /// As in Image.
  Strings runtime_folders;
};

ImageSearch search_image(const Host& host);

/// Whether a Python file in or shortly below one of the directories calls onnxruntime.preload_dlls().
bool calls_preload_dlls(const FileSystem& files, const Strings& folders);

}  // namespace ortvet
