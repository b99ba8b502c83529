// Some apps choose their runtime by an extra, as rembg[gpu] does, or by a second package, as fastembed-gpu
// does.
#pragma once

#include "packages/inventory.h"

namespace ortvet {

/// The same app in a form that brings this runtime, or else no runtime. Empty if it has no such form here.
std::optional<Requirement> variant_of_app(const Inventory& inventory, const Requirement& app,
                                          const std::string& runtime);

}  // namespace ortvet
