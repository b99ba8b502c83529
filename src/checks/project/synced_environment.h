// A project's environment as a sync would leave it, for the checks that judge packages by the tables.
#pragma once

#include "checks/check_context.h"

namespace ortvet {

/// The environment's Python, or the one that is expected before the first sync, with no packages. It counts
/// as read and not run. Empty if no Python is known.
std::optional<Environment> empty_environment(const Environment& environment);

/// What happens to the installed packages that the lock does not have. `uv run` and `poetry install` keep
/// them, and `uv sync` removes them.
enum class UnlockedPackages : unsigned char { kept, removed };

/// The project must have a Python, as for `empty_environment`.
Environment synced_environment(const EnvironmentView& view, UnlockedPackages unlocked);

}  // namespace ortvet
