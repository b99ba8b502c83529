// Makes a plan's edits in the text of a project's file. An edit changes as little as it can, and fails if the
// file is not written as it expects.
#pragma once

#include "core/result.h"
#include "ortvet/operation.h"

namespace ortvet {

Result<std::string> edit_manifest(std::string_view bytes, const EditToml& edit);
Result<std::string> edit_manifest(std::string_view bytes, const EditRequirement& edit);

}  // namespace ortvet
