// The parts of a pasted command that ortvet cannot predict. Each gets a verdict, so that the report shows it.
#pragma once

#include "checks/check_context.h"

namespace ortvet {

/// For a RequirementLine that is not a requirement on the package index.
InstallVerdict verdict_on_unjudged(const RequirementLine& entry);

/// Empty if the command names no interpreter, or names this interpreter.
std::optional<InstallVerdict> verdict_on_interpreter(const InstallCommand& command,
                                                     const EnvironmentView& context);

/// For a package or an extra that was not looked into. `needed_by` is empty for the user's own requirement.
InstallVerdict unexamined(std::string requirement, std::string reason, const std::string& needed_by = {});

/// For a requirement on a package that is not in the tables.
InstallVerdict verdict_on_unknown_package(const std::string& requirement, const std::string& name,
                                          const WheelsTable& wheels);

}  // namespace ortvet
