// The fuzzed readers of manifests and locks. They need only the formats layer.
#pragma once

#include "ortvet/install.h"

namespace ortvet {

// Each gives the install that an accepted input stands for, and throws if a property does not hold.
std::optional<InstallCommand> fuzzed_manifest(std::string_view bytes);
std::optional<InstallCommand> fuzzed_lock(std::string_view bytes);

Strings manifest_seeds();
Strings lock_seeds();

}  // namespace ortvet
