#include "core/strings.h"
#include "platform/files.h"
#include "platform/posix/child_memory.h"

namespace ortvet {

std::optional<std::int64_t> peak_memory_of(int pid) {
  const std::string status = read_or_empty(fmt::format("/proc/{}/status", pid));
  const auto kibibytes = parse_int(trim(text_after(status, "VmHWM:", "k")));
  return kibibytes ? std::optional(*kibibytes * std::int64_t{kKiB}) : std::nullopt;
}

void offer_to_oom_killer(int pid) {
  static_cast<void>(overwrite_file(fmt::format("/proc/{}/oom_score_adj", pid), "1000"));
}

}  // namespace ortvet
