// Reads an interpreter's facts from its files, without running it.
#pragma once

#include <optional>

#include "probes/runtime/child.h"

namespace ortvet {

/// Where a virtual environment has its interpreter.
inline constexpr const char* kVenvPython = kWindows ? "Scripts/python.exe" : "bin/python";

/// The interpreter of an environment's directory.
std::optional<std::string> interpreter_in(const FileSystem& files, const std::string& folder);

/// One spelling for the names of one interpreter: python, python3 and python3.12.
std::string canonical_interpreter(const FileSystem& files, const std::string& path);

/// Whether this is a version manager's shim, which picks the real interpreter each time it runs.
bool is_shim(const FileSystem& files, const std::string& path);

/// The version is empty if the files do not look like a Python's.
PythonFacts read_layout(const FileSystem& files, const std::string& executable);

/// conda, mamba or micromamba, for the environment in `prefix`.
std::optional<std::string> find_conda(const Host& host, const std::string& prefix);

/// The architecture of the interpreter's process.
std::string python_architecture(const Host& host, const PythonFacts& facts);

/// Adds the facts that come only from the files around an interpreter: its manager, headers, architecture and
/// wheel tag.
Interpreter describe_interpreter(const Host& host, const PythonFacts& facts);

}  // namespace ortvet
