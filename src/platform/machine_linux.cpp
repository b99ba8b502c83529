#include <sched.h>
#include <sys/utsname.h>

#include <array>

#include "platform/machine.h"

namespace ortvet {

Kernel kernel() {
  utsname names{};
  uname(&names);
  return {names.sysname, names.release, names.machine, names.nodename};
}

MachineDetails machine_details() { return {}; }

std::optional<int> allowed_cores() {
  std::array<cpu_set_t, 8> masks{};  // Room for 8,192 cores, the kernel's own limit.
  if (sched_getaffinity(0, sizeof(masks), masks.data()) != 0) return std::nullopt;
  return CPU_COUNT_S(sizeof(masks), masks.data());
}

std::string own_architecture() {
#ifdef __x86_64__
  return "x86_64";
#elif defined(__i386__)
  return "i686";
#elif defined(__aarch64__)
  return "aarch64";
#elif defined(__arm__)
  return "armv7l";
#else
  return kernel().machine;
#endif
}

std::optional<bool> has_arm_feature(const std::string& /*name*/) { return std::nullopt; }

}  // namespace ortvet
