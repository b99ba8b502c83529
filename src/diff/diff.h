#pragma once

#include "knowledge/knowledge.h"
#include "ortvet/diff.h"
#include "ortvet/goal.h"

namespace ortvet {

/// Compares one machine at two times, or two machines. Both are diagnosed for the same goal.
Diff compare(const Snapshot& from, const Snapshot& to, const Goal& goal, const Knowledge& knowledge);

/// The changes alone, without the id of any finding: those behind the first effect, or else the first few.
std::string what_changed(const Diff& diff);

}  // namespace ortvet
