// What uv and pip print when they are asked to resolve a set without installing it.
#pragma once

#include "formats/project/lock.h"

namespace ortvet {

/// Reads the JSON of `pip install --dry-run --report`.
Result<Lock> parse_pip_report(std::string_view bytes);

/// Sets the outcome, the package and the explanation from the standard error of a failed run.
void read_resolver_error(std::string_view text, ResolverRun& run);

}  // namespace ortvet
