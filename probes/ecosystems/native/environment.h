// A runtime without Python: a shared library, probed through its C API.
#pragma once

#include "probes/ecosystems/ecosystem.h"

namespace ortvet {

// The functions for the native row in the table of ecosystems.
Environment read_library(const Host& host, const Target& target, const Knowledge& knowledge);
Environment run_library(const ScanContext& scan, Target target);
Strings library_watched_files(const FileSystem& files, const Environment& environment);
InstallFolders library_install_folders(const FileSystem& files, const Environment& environment);

/// The path of the core library for a file or directory, whether or not the library exists.
std::string library_path(const Host& host, const std::string& given);

/// Like `library_path`, for the value of --library. Fails if the value is not an ONNX Runtime library.
Result<std::string> resolve_library(const Host& host, const std::string& given);

/// Reads the version from the symbol version VERS_1.22.1, or else from a name such as
/// libonnxruntime.1.22.1.dylib. A DLL's own version number is not used: in many releases its third part is a
/// year.
std::string version_from_files(const FileSystem& files, const std::string& path);

/// The core libraries in one directory, each once, under the shortest of its names that has a version.
Strings runtime_libraries_in(const FileSystem& files, const std::string& folder);

}  // namespace ortvet
