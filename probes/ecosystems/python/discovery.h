// Finds Python environments by looking at directories. It runs nothing.
#pragma once

#include "probes/ecosystems/ecosystem.h"

namespace ortvet {

/// The installations of conda, mamba and micromamba in the usual places.
Strings conda_roots(const Host& host);

/// Looks on PATH, where environment managers keep theirs, and a few levels below each `search` directory.
Strings discover_pythons(const Host& host, Discovery& discovery);

/// The Pythons in the usual locations whose files show that ONNX Runtime is installed.
Strings pythons_with_runtime(const Host& host);

}  // namespace ortvet
