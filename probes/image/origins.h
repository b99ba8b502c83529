#pragma once

#include "archives/image/image.h"
#include "knowledge/knowledge.h"
#include "ortvet/snapshot.h"

namespace ortvet {

/// Records which layer or ENV line brought each file, package and variable that a finding may be about.
void add_origins(const OpenImage& image, const Knowledge& knowledge, Facts& facts);

}  // namespace ortvet
