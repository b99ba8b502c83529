// The issues and the advice that manifests and locks share.
#pragma once

#include "checks/check_context.h"
#include "formats/project/project_file.h"

namespace ortvet {

Issue file_not_judged(std::string title, Strings evidence, std::string advice);

/// The file is not for the context's Python or platform.
Issue unsupported_target(const CheckContext& context, const std::string& file, const std::string& reason);

/// The sentence that tells how to choose among these extras and groups.
std::string how_to_select(const Selection& offered);

}  // namespace ortvet
