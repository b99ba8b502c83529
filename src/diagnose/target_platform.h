// A machine that the user does not have, known only by `--platform` and `--python-version`.
#pragma once

#include "knowledge/knowledge.h"
#include "ortvet/goal.h"
#include "ortvet/snapshot.h"

namespace ortvet {

/// The platform tag for Docker's name of a platform, such as linux/arm64. Any other text is returned in the
/// spelling of a tag.
std::string platform_tag_of(const std::string& name);

/// The machine has one Python, with only pip installed. The platform and the version are spelled as for pip.
Result<Snapshot> target_platform_snapshot(const std::string& platform, const std::string& python_version,
                                          const std::string& now);

/// Nothing is installed on a target platform. So if a goal names no packages, ortvet checks the packages that
/// would meet the goal.
InstallRequest default_install(const Goal& goal, const Knowledge& knowledge);

}  // namespace ortvet
