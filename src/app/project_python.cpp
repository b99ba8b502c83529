#include "app/project_python.h"

#include "formats/project/project_file.h"
#include "platform/files.h"

namespace ortvet {

std::optional<std::string> python_for_project(const InstallRequest& request, const std::string& path,
                                              const std::string& platform, const std::string& own) {
  constexpr int kOldestMinor = 6;
  constexpr int kNewestMinor = 30;
  const InstallCommand& command = request.commands.back();
  if (!command.lock && command.manifest_file.empty()) return std::nullopt;
  const auto supports = [&](const std::string& text) {
    const auto version = Version::parse(text);
    if (!version || version->release.size() < 2) return false;
    const std::string full = version->release.size() > 2 ? text : text + ".99";
    return command.lock ? static_cast<bool>(pinned_packages(
                              *command.lock, WheelTag::of_cpython(version->series(), platform), full))
                        : allows_python(command.requires_python, full);
  };
  const std::string pinned =
      text_after(read_or_empty(path_in(parent_of(path), ".python-version")), "", "\r\n");
  for (const std::string& version : {pinned, own}) {
    if (supports(version)) return version;
  }
  for (int minor = kOldestMinor; minor <= kNewestMinor; ++minor) {
    const std::string version = fmt::format("3.{}", minor);
    if (supports(version))
      return minor == kOldestMinor && own.empty() ? std::nullopt : std::optional(version);
  }
  return std::nullopt;
}

}  // namespace ortvet
