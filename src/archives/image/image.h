// Opens a container image for reading. Nothing is unpacked by name: the only files that are written are
// scratch files that have no name.
#pragma once

#include "archives/image/layered_file_system.h"
#include "formats/image/config.h"

namespace ortvet {

struct ImageOptions {
  // Which image to take, if there are several. Either may be empty.
  std::string name;
  std::string platform;
  TarOptions layers;
};

struct OpenImage {
  /// Empty if the image has no tag.
  std::string name;
  /// Empty for a root file system, except for its `os`.
  ImageConfig config;
  std::shared_ptr<const FileSystem> files;
  /// The same files. Null for a directory that is a root file system.
  std::shared_ptr<const LayeredFileSystem> layers;
};

// An error completes "cannot read the image PATH: ...".

/// A tar archive, which may be compressed: an image, or a root file system as `docker export` writes it.
Result<OpenImage> open_image_archive(const ArchiveSource& source, const ImageOptions& options);
/// An OCI layout, what is unpacked from `docker save`, or a root file system.
Result<OpenImage> open_image_folder(const std::shared_ptr<const FileSystem>& folder,
                                    const ImageOptions& options);

/// Whether the first bytes of a file are those of a tar archive, or of a compressed file.
bool starts_like_image(std::string_view start);

}  // namespace ortvet
