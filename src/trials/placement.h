// Which provider ran each node, and where the time went.
//
// The profile is the source, because every release has one and it shows what really ran. But a compiled
// subgraph is one node in it, so the runtime's own list gives the number of nodes inside. That list is not
// used otherwise: for WebGPU before 1.31, it lacks most nodes.
#pragma once

#include "formats/onnx/profile.h"
#include "knowledge/knowledge.h"
#include "ortvet/trial.h"
#include "probes/runtime/child.h"

namespace ortvet {

/// Sets the result's nodes, fallbacks and copies.
void note_placement(const std::vector<ProfiledNode>& profile, const TrialAnswers& answers,
                    const Knowledge& knowledge, TrialResult& result);

std::vector<OperatorTime> slowest_operators(const std::vector<ProfiledNode>& profile);

}  // namespace ortvet
