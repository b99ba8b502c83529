// Imports onnxruntime and onnx as the user's program would, and measures them.
//
// One child does all the steps, since starting Python and importing NumPy is most of the cost. Only when
// something fails does onnx get a child of its own, so that neither package's fault hides or affects the
// other's facts.
#pragma once

#include "probes/runtime/proofs.h"

namespace ortvet {

/// The extension modules in an `onnxruntime` directory.
Strings bindings_in(const FileSystem& files, const std::string& package);

ChildResults run_main_steps(const RuntimeChild& child, const Target& target);

/// Empty if the onnxruntime module cannot be found. The caller adds `telemetry`.
std::optional<Runtime> runtime_facts(const RuntimeChild& child, const ChildResults& results,
                                     const LinkageScope& scope, const Target& target);
/// Some GPU builds need CUDA even to be imported. If the `plain` import failed, gives the facts for a program
/// that imports torch first, provided that the import then works.
std::optional<Runtime> runtime_after_torch(const RuntimeChild& child, const Runtime& plain,
                                           LinkageScope scope, const Target& target);
std::optional<Onnx> onnx_facts(const FileSystem& files, const RuntimeChild& child,
                               const ChildResults& results);

}  // namespace ortvet
