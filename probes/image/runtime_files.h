// On a machine, a proof shows whether the runtime and its providers find their libraries. In an image, each
// of them is resolved from the files instead.
#pragma once

#include "probes/context.h"

namespace ortvet {

/// Adds the runtime's linkage and its providers' files to an environment that was read. Libraries in a jar or
/// a bundle are unpacked below `scratch_folder`.
void add_runtime_files(const Host& host, const Target& target, const Knowledge& knowledge,
                       const std::string& scratch_folder, Environment& environment);

/// The file that the kernel starts for an environment. Empty for a library, and if its launcher was not
/// found.
std::string executable_of(const Environment& environment);

}  // namespace ortvet
