// A manifest as the install that a sync makes.
#pragma once

#include "formats/python/install_arguments.h"

namespace ortvet {

/// `path` is for the origins of the lines. `include` is called for each file that the manifest includes.
Result<> add_manifest(const Manifest& manifest, const std::string& path, const IncludeFile& include,
                      InstallCommand& command);

}  // namespace ortvet
