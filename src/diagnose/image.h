// What diagnosis adds for a container image.
#pragma once

#include "ortvet/report.h"

namespace ortvet {

/// The facts of an image as a container on that machine. Only the machine's CPU and devices are used.
Facts image_on_host(Facts image, const Facts& host);

/// Adds the layers, and the lines of the Dockerfile, that brought what the finding is about.
void add_layers(const Image& image, const Environment& environment, Finding& finding);

}  // namespace ortvet
