// A PyInstaller bundle, as one file or as a directory.
//
// The bundle's program is never started. On Linux, ortvet's helper loads the bundle's own Python library, and
// the usual steps import the bundle's onnxruntime through it. Elsewhere, only the files are read.
#pragma once

#include "probes/ecosystems/ecosystem.h"

namespace ortvet {

/// Adds the application, and what the files show of the runtime if they are whole.
void describe_bundle(const LinkageScope& scope, Environment& environment);

/// Replaces those facts about the runtime with proofs. If the bundle's Python cannot run the probe, the
/// environment is marked as only read.
void prove_bundle(const LinkageScope& scope, const Target& target, Environment& environment);

Result<OpenRuntime> open_bundle(const Host& host, const Target& target, const Knowledge& knowledge);

}  // namespace ortvet
