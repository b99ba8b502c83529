// Writes operations as the lines of a Dockerfile. Except for a FROM, they go at the end of its last stage.
#pragma once

#include "packages/environment_view.h"

namespace ortvet {

/// Only for an environment of an image.
Strings dockerfile_lines(const Operations& operations, const EnvironmentView& view);

/// False for an operation that needs a file of the machine that ortvet runs on.
bool fits_dockerfile(const Operation& operation);

}  // namespace ortvet
