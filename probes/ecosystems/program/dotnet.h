// A directory that `dotnet publish` or `dotnet build` wrote. APP.deps.json says which library is for which
// platform.
#pragma once

#include "probes/ecosystems/ecosystem.h"

namespace ortvet {

/// The APP.deps.json for a program, for its DLL, or for a directory that has only one.
std::optional<std::string> deps_json_of(const FileSystem& files, const std::string& path);

/// Adds the application. Returns the runtime's library for this machine, if the program has a sound one.
std::optional<std::string> describe_dotnet(const Host& host, const std::string& deps_json,
                                           Environment& environment);

}  // namespace ortvet
