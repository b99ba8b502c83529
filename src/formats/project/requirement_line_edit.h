// Edits the files that have one requirement on each line: pip's requirements, and conda's environment.yml.
#pragma once

#include "core/result.h"
#include "ortvet/operation.h"

namespace ortvet {

Result<std::string> edit_requirements_file(const std::string& text, const EditRequirement& edit);
Result<std::string> edit_conda_environment(const std::string& text, const EditRequirement& edit);

}  // namespace ortvet
