// The names that Node.js, the Java binding and .NET have for a platform, and ortvet's own: "linux x86_64".
#pragma once

#include "probes/host.h"

namespace ortvet {

/// From any of their words for a system ("win32", "osx") and an architecture ("x64", "arm64").
std::string platform_name(std::string_view system, std::string_view architecture);

/// From a name such as "linux-x64" or "osx.10.14-arm64".
std::string platform_name(std::string_view joined);

/// The platform of a program on this machine. For a script, or for no program, it is ortvet's own.
std::string platform_of_program(const Host& host, const std::string& program);

inline std::string architecture_in(const std::string& platform) { return text_after(platform, " ", ""); }

/// A library's file name on this machine, from its name on Linux.
std::string own_library_name(const Host& host, const std::string& name);

/// "NAME does not exist", or another reason why this system's loader cannot read the library.
std::optional<std::string> damage_of_library(const FileSystem& files, const std::string& path);

}  // namespace ortvet
