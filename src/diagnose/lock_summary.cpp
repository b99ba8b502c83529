#include "diagnose/lock_summary.h"

namespace ortvet {

std::string what_lock_installs(const Report& report, const Lock& lock) {
  if (report.environments.size() != 1)
    return fmt::format("{} fits {}", lock.file_name, counted(report.environments.size(), "environment"));
  const auto count = [&](InstallState state) {
    return static_cast<std::size_t>(
        std::ranges::count(report.environments.front().install, state, &InstallVerdict::state));
  };
  Strings parts{counted(count(InstallState::wheel), "package") + " from wheels"};
  if (count(InstallState::source) > 0)
    parts.push_back(fmt::format("{} from source", count(InstallState::source)));
  std::string text = fmt::format(
      "{} would install {}", lock.resolver ? lock.resolver->installer : lock.file_name, prose_list(parts));
  const bool is_all_conda =
      lock.manager == ProjectManager::pixi && parts.size() == 1 && count(InstallState::wheel) == 0;
  if (is_all_conda) text = lock.file_name + " has conda packages for this platform";
  if (report.status == Status::ok) text += ", and no conflict is known";
  if (count(InstallState::not_judged) > 0)
    text += fmt::format(" ({} not judged)", count(InstallState::not_judged));
  return text;
}

}  // namespace ortvet
