// Finds runtimes that are used without Python. It loads nothing.
#pragma once

#include "probes/ecosystems/ecosystem.h"

namespace ortvet {

/// The directories in which a runtime is often installed, apart from the loader's own.
Strings library_folders(const Host& host, const Discovery& found);

/// Finds runtimes on the library search path, in conda environments, in NuGet's directory, and at
/// ORT_DYLIB_PATH.
Strings discover_libraries(const Host& host, Discovery& found);

}  // namespace ortvet
