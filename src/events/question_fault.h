#pragma once

#include "knowledge/knowledge.h"
#include "ortvet/fleet.h"
#include "ortvet/goal.h"

namespace ortvet {

/// What is wrong with a goal itself, on whatever machine: a model that is no model, or only unknown packages.
std::optional<DeviceCause> fault_in_question(const Goal& goal, const Knowledge& knowledge);

}  // namespace ortvet
