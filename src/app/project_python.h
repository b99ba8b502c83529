// The Python version to judge a manifest or a lock for, when `--platform` comes without `--python-version`.
#pragma once

#include "ortvet/install.h"

namespace ortvet {

/// The first version that the project's file supports, of these: the one in the .python-version beside
/// `path`, `own`, and then each from the oldest. Empty if the request has no project's file, or if that file
/// says nothing about Python. `own` may be empty.
std::optional<std::string> python_for_project(const InstallRequest& request, const std::string& path,
                                              const std::string& platform, const std::string& own);

}  // namespace ortvet
