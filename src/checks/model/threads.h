// The words that the findings about too many threads share.
#pragma once

#include "checks/check_context.h"

namespace ortvet {

/// "the CPU quota is 0.5", or "this process may use 2 cores".
std::string cpu_limit_text(const Cpu& cpu, int allowed_cores);

/// The ways to give a release this number of threads in place of its default.
std::vector<Remedy> thread_remedies(const Knowledge& knowledge, const std::string& version, int threads);

}  // namespace ortvet
