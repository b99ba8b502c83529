// Proves execution providers by running a model on them. Each gets a child of its own, so that one crash
// hides nothing else.
#pragma once

#include "probes/context.h"
#include "probes/loader/linkage.h"
#include "probes/runtime/child.h"

namespace ortvet {

/// Builds the CPU proof from a child that ran the steps "limits", "session" and "output".
Proof cpu_proof(const RuntimeChild& child, const ChildResults& results);

/// Builds the proof of a provider that has no library of its own, from a job that ran the steps "import",
/// "session", "placement" and "output".
Proof built_in_proof(const Provider& provider, const ChildResults& results);

/// Whether this build has telemetry. Empty if the file cannot be read.
std::optional<bool> has_telemetry(const FileSystem& files, const std::string& binary);

/// Adds the proofs of every other provider that is in the build, or installed as a plugin.
void prove_providers(const RuntimeChild& child, const LinkageScope& scope, const Target& target,
                     Runtime& runtime);

}  // namespace ortvet
