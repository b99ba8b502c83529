// Takes the snapshot of a container image, with the probes that read a machine's files.
#pragma once

#include "archives/image/image.h"
#include "ortvet/snapshot.h"
#include "probes/context.h"

namespace ortvet {

struct ImageScope {
  /// The environments that the user named. Without any, the entry point chooses.
  std::vector<Target> named;
  /// Also the environments that are not chosen.
  bool all = false;
  bool preload_dlls = false;
  std::string scratch_folder;
};

/// `name` stands for an image that has no tag.
Result<Snapshot> scan_image(const OpenImage& image, const std::string& name, const ImageScope& scope,
                            const Knowledge& knowledge);

/// Whether probes are likely to read all of this file, and not only its start.
bool is_read_whole_in_image(std::string_view path);

}  // namespace ortvet
