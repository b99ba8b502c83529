// Faults that a native file shows without being loaded.
#pragma once

#include "checks/check_context.h"

namespace ortvet {

/// The file is for another architecture or another libc.
std::optional<Issue> fault_in_platform(const CheckContext& context, const Linkage& linkage);

/// The file is damaged, or a library that it needs is missing or too old.
std::optional<Issue> fault_in_library(const CheckContext& context, const Linkage& linkage);
/// A wheel for another Python, missing files, or no NumPy.
std::optional<Issue> fault_in_package(const CheckContext& context, const Package& package);

}  // namespace ortvet
