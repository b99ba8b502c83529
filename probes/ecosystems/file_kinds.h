// Says what a sound file is, when a flag names a file of a kind that it does not take. Each answer follows
// the file's name in an error message, and says what to give instead.
#pragma once

#include "platform/file_system.h"

namespace ortvet {

/// "python3", "python3.12" or "pypy", in any directory.
bool has_python_name(const std::string& path);

/// Empty for a library of this system, and for a file that is nothing known, which may be a damaged library.
std::optional<std::string> advice_for_library(const FileSystem& files, const std::string& path);

/// Empty for an ELF or PE file that may be an application.
std::optional<std::string> advice_for_program(const FileSystem& files, const std::string& path);

/// Empty for a Python, and for a script that only passes its arguments to one. Any other file must not be
/// started to find out, because it may be the user's application.
std::optional<std::string> advice_for_python(const FileSystem& files, const std::string& path);

}  // namespace ortvet
