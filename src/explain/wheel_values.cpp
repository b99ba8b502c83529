#include "explain/wheel_values.h"

#include <set>

namespace ortvet {
namespace {

std::vector<WheelTag> tags_of(const Release& release) {
  std::vector<WheelTag> tags;
  for (const std::string& group : release.wheels) {
    for (const std::string& interpreter : split(text_after(group, "", ":"), " ")) {
      for (const std::string& platform : split(text_after(group, ":", ""), " "))
        tags.push_back({text_after(interpreter, "", "-"), text_after(interpreter, "-", ""), platform});
    }
  }
  return tags;
}

/// Each part is empty if the log does not show it.
struct Wanted {
  std::string os;
  std::string python;
  std::string platform;

  bool accepts(const WheelTag& wheel) const {
    const WheelTag own = WheelTag::of_cpython(python.empty() ? "3.0" : python, platform);
    return (os.empty() || wheel.platform == "any" || wheel.os() == os) &&
           (python.empty() || own.accepts_interpreter(wheel.python, wheel.abi)) &&
           (platform.empty() || own.accepts_platform(wheel.platform));
  }
  bool has_wheel_in(const Release& release) const {
    return std::ranges::any_of(tags_of(release), [&](const WheelTag& wheel) { return accepts(wheel); });
  }
};

std::string pythons_of(const Release& release) {
  constexpr int kNewestMinor = 20;
  Strings pythons;
  for (int minor = 5; minor <= kNewestMinor; ++minor) {
    const std::string series = fmt::format("3.{}", minor);
    if (Wanted{.python = series}.has_wheel_in(release)) pythons.push_back(series);
  }
  return describe_pythons(pythons, "or");
}

/// "Linux (aarch64, x86_64; glibc 2.27 or later) and Windows (x86_64)".
std::string systems_of(const Release& release) {
  Strings systems;
  for (const auto& [os, name, level_name] :
       {std::tuple("linux", "Linux", "glibc"), std::tuple("darwin", "macOS", "macOS"),
        std::tuple("windows", "Windows", "")}) {
    std::set<std::string> architectures;
    std::set<Version> levels;
    for (const WheelTag& tag : tags_of(release)) {
      if (tag.platform == "any" || tag.os() != os || tag.platform.starts_with("musl")) continue;
      architectures.insert(tag.architecture());
      if (const auto level = Version::parse(tag.family_and_level().second)) levels.insert(*level);
    }
    if (architectures.empty()) continue;
    systems.push_back(fmt::format(
        "{} ({}{})", name, join({architectures.begin(), architectures.end()}, ", "),
        levels.empty() ? "" : fmt::format("; {} {} or later", level_name, levels.begin()->str())));
  }
  return prose_list(systems);
}

/// The first later release, or else the last earlier one.
const Release* nearest_with_wheel(const std::vector<Release>& releases, const Version& version,
                                  const Wanted& wanted) {
  const Release* nearest = nullptr;
  for (const Release& release : releases) {
    if (release.yanked || release.old || !wanted.has_wheel_in(release)) continue;
    nearest = &release;
    if (version_or_zero(release.version) > version) break;
  }
  return nearest;
}

}  // namespace

void add_wheel_values(const WheelsTable& wheels, LogValues& values) {
  // The newest release that pip sees is no answer if the requirement excludes it.
  const auto bounds = Specifier::parse(value_in(values, "bounds"));
  if (const auto seen = Version::parse(value_in(values, "newest"));
      seen && bounds && !bounds->allows(*seen)) {
    values["too_old"] = seen->str();
    values.erase("newest");
  }
  const std::vector<Release>& releases = wheels.of(value_in(values, "package"));
  if (releases.empty()) return;
  const Version newest = version_or_zero(releases.back().version);
  const Version version = Version::parse(value_in(values, "pin")).value_or(newest);
  // A release is not wrong for being newer than the table.
  if (version > newest) return;
  const Wanted wanted{value_in(values, "os"), value_in(values, "python"), value_in(values, "platform")};
  const auto release = std::ranges::find_if(
      releases, [&](const Release& one) { return version_or_zero(one.version) == version; });
  const auto has_system = [&](const Release& one) { return Wanted{.os = wanted.os}.has_wheel_in(one); };
  if (std::ranges::none_of(releases, has_system)) {
    values["wheel_lacks"] = "system";
  } else if (release == releases.end()) {
    values["wheel_lacks"] = "release";
  } else if (!wanted.has_wheel_in(*release)) {
    values["wheel_lacks"] = Wanted{.python = wanted.python}.has_wheel_in(*release) ? "platform" : "python";
  }
  if (const Release* nearest = values.contains("wheel_lacks") && !values.contains("none")
                                   ? nearest_with_wheel(releases, version, wanted)
                                   : nullptr)
    values["nearest"] = nearest->version;
  if (release == releases.end() || release->wheels.empty()) return;
  values["wheel_release"] = release->version;
  values["wheel_pythons"] = pythons_of(*release);
  values["wheel_systems"] = systems_of(*release);
}

}  // namespace ortvet
