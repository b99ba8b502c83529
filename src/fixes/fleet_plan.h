// A device's plan in a form that holds for a group of devices.
//
// Someone will run the plan on many machines, so it must contain no text that a device supplied. Paths are
// replaced by variables. A step loses its commands if it names a package that is in neither the knowledge
// tables nor the goal.
#pragma once

#include "knowledge/knowledge.h"
#include "ortvet/fleet.h"
#include "ortvet/goal.h"
#include "packages/environment_view.h"

namespace ortvet {

GroupStep step_for_group(const Step& step, const Facts& facts, const Goal& goal, const Knowledge& knowledge);

/// The steps that change the environment's runtime to another release of the same distribution.
std::vector<GroupStep> upgrade_for_group(const EnvironmentView& view, const std::string& release);

}  // namespace ortvet
