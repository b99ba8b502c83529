// The user, variables and working directory with which a container of an image starts.
#pragma once

#include "archives/image/image.h"
#include "probes/context.h"

namespace ortvet {

/// As a container runtime looks it up, in the image's own /etc/passwd and /etc/group.
User user_of_image(const OpenImage& image);

/// The image as a machine on which nothing can be run.
Host host_of_image(const OpenImage& image);

}  // namespace ortvet
