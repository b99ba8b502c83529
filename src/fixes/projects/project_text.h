// Says in words, and as a diff, how a project's files change.
#pragma once

#include "fixes/projects/project_changes.h"

namespace ortvet {

/// The directory of a project that holds its stub wheels.
inline constexpr const char* kStubDirectory = "onnxruntime-stub";

std::string describe_project_changes(const Inventory& inventory, const Project& project,
                                     const ManagerTraits& traits, const ProjectChanges& changes,
                                     const Solution& solution);

/// The edits among these operations, for a person to read. A plan is made without the files' text, so the
/// diff has no lines of context, and writes each requirement as pip would. Empty if there are no edits.
std::optional<std::string> diff_of(const Operations& operations);

}  // namespace ortvet
