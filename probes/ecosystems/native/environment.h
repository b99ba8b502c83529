// A runtime without Python: a shared library, probed through its C API.
#pragma once

#include "platform/trust.h"
#include "probes/ecosystems/ecosystem.h"

namespace ortvet {

// The functions for the native row in the table of ecosystems.
Environment read_library(const Host& host, const Target& target, const Knowledge& knowledge);
Environment run_library(const ScanContext& scan, Target target);
Result<OpenRuntime> open_library(const Host& host, const Target& target, const Environment& environment,
                                 const Knowledge& knowledge);
Strings library_watched_files(const FileSystem& files, const Environment& environment);
InstallFolders library_install_folders(const FileSystem& files, const Environment& environment);

/// The path of the core library for a file or directory, whether or not the library exists.
std::string library_path(const Host& host, const std::string& given);

/// Like `library_path`, for the value of --library. Fails if the value is not an ONNX Runtime library.
Result<std::string> resolve_library(const Host& host, const std::string& given);

// These also serve the other ecosystems whose runtime is such a library.

LinkageScope library_scope(const Host& host, const Target& target, const Knowledge& knowledge);
OpenRuntime open_native(const Host& host, const Target& target, const std::string& library);
Runtime read_library_files(const LinkageScope& scope, const std::string& library);
/// Loads the library, and proves each of its providers.
Runtime prove_library(const OpenRuntime& opened, LinkageScope scope, const Target& target);

/// Covers the files that the loader would load, and the directories where another user could put a file that
/// loads first.
Result<> add_library_trust(const LinkageScope& scope, const std::string& path, TrustCheck& trust);

/// Reads the version from the symbol version VERS_1.22.1, or else from a name such as
/// libonnxruntime.1.22.1.dylib. A DLL's own version number is not used: in many releases its third part is a
/// year.
std::string version_from_files(const FileSystem& files, const std::string& path);

/// The core libraries in one directory, each once, under the shortest of its names that has a version.
Strings runtime_libraries_in(const FileSystem& files, const std::string& folder);

}  // namespace ortvet
