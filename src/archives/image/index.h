// Lists the images in an OCI layout, or in what `docker save` wrote before Docker 25.
#pragma once

#include "formats/image/config.h"
#include "platform/file_system.h"

namespace ortvet {

struct ListedImage {
  /// Such as "app:1". There may be none.
  Strings names;
  ImageConfig config;
  /// The layers' files, the base first.
  Strings layer_paths;
};

bool has_image_index(const FileSystem& layout);
/// Leaves out attestations, and the platforms that the index names but the layout does not hold.
Result<std::vector<ListedImage>> list_images(const FileSystem& layout);
/// The name and the platform may be empty. Fails, and lists the choices, unless exactly one image fits.
Result<ListedImage> choose_image(std::vector<ListedImage> images, const std::string& name,
                                 const std::string& platform);

}  // namespace ortvet
