// The runtime that a program would load. The program is a native executable, a PyInstaller bundle or a .NET
// program, and each scan looks again at which of these it is.
#pragma once

#include "probes/ecosystems/ecosystem.h"

namespace ortvet {

// The functions for the programs' row in the table of ecosystems.

/// Takes an executable, a bundle's directory, or a .NET program.
std::optional<std::string> recognise_program(const Host& host, const std::string& path);
std::string program_path(const Host& host, const std::string& given);
Result<std::string> resolve_program(const Host& host, const std::string& given);
Environment read_program(const Host& host, const Target& target, const Knowledge& knowledge);
Environment run_program_runtime(const ScanContext& scan, Target target);
Result<OpenRuntime> open_program(const Host& host, const Target& target, const Environment& environment,
                                 const Knowledge& knowledge);
Strings program_watched_files(const FileSystem& files, const Environment& environment);

}  // namespace ortvet
