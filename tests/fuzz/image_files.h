// Container images.
#pragma once

#include "core/strings.h"

namespace ortvet {

/// An archive of an image, or of a root file system. A tar header has a checksum, which is corrected first.
bool check_image(std::string_view bytes);
Strings image_seeds();

}  // namespace ortvet
