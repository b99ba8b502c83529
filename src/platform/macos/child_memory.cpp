#include "platform/posix/child_memory.h"

#include <libproc.h>
#include <sys/resource.h>

namespace ortvet {

std::optional<std::int64_t> peak_memory_of(int pid) {
  rusage_info_v4 usage{};
  if (proc_pid_rusage(pid, RUSAGE_INFO_V4, reinterpret_cast<rusage_info_t*>(&usage)) != 0)
    return std::nullopt;
  return static_cast<std::int64_t>(usage.ri_lifetime_max_phys_footprint);
}

void offer_to_oom_killer(int /*pid*/) {}

}  // namespace ortvet
