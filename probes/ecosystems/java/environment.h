// A Java project, a jar, or a directory of jars. ortvet takes the libraries out of the jars as the binding
// does, and probes them through the C API.
#pragma once

#include "probes/ecosystems/ecosystem.h"

namespace ortvet {

// The functions for Java's row in the table of ecosystems.

/// Takes a jar or a WAR, a build file, or a directory that has a jar of ONNX Runtime.
std::optional<std::string> recognise_java(const Host& host, const std::string& path);
Environment read_java(const Host& host, const Target& target, const Knowledge& knowledge);
Environment run_java(const ScanContext& scan, Target target);
Result<OpenRuntime> open_java(const Host& host, const Target& target, const Environment& environment,
                              const Knowledge& knowledge);
Strings java_watched_files(const FileSystem& files, const Environment& environment);

}  // namespace ortvet
