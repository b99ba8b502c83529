// An install that upgrades whichever distribution of ONNX Runtime an environment has. In a mixed fleet,
// `install=onnxruntime==X` would put the CPU build over every other distribution.
#pragma once

#include "knowledge/knowledge.h"
#include "ortvet/goal.h"
#include "ortvet/snapshot.h"

namespace ortvet {

/// For "1.24.1", "1.24" or "latest". The request names onnxruntime until `keep_own_distribution` has run.
Result<InstallRequest> upgrade_request(const std::string& release);

/// The goal has such a request, and its environments are selected. If they have different distributions, the
/// goal keeps only those that have the first one.
void keep_own_distribution(const Facts& facts, const Knowledge& knowledge, Goal& goal);

}  // namespace ortvet
