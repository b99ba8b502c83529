#include "knowledge/wheels.h"

namespace ortvet {
namespace {

constexpr int kOldestMinor = 8;
/// No such Python exists, so only a wheel for the stable ABI or for any Python fits it.
constexpr int kNewestMinor = 20;

bool group_fits(const std::string& group, const WheelTag& target) {
  const auto fits_interpreter = [&](const std::string& tag) {
    const Strings parts = split(tag, "-");
    return parts.size() == 2 && target.accepts_interpreter(parts[0], parts[1]);
  };
  const auto fits_platform = [&](const std::string& tag) { return target.accepts_platform(tag); };
  const Strings halves = split(group, ":");
  return halves.size() == 2 && std::ranges::any_of(split(halves[0], " "), fits_interpreter) &&
         std::ranges::any_of(split(halves[1], " "), fits_platform);
}

}  // namespace

bool Release::accepts_python(std::string_view python_version) const {
  // Installers compare the release numbers alone, so 3.13.0rc1 counts as 3.13.0.
  return satisfies(version_or_zero(python_version).base().str(), python);
}

bool Release::has_wheel(const WheelTag& target, std::string_view python_version) const {
  return accepts_python(python_version) &&
         std::ranges::any_of(wheels, [&](const std::string& group) { return group_fits(group, target); });
}

const std::vector<Release>& WheelsTable::of(const std::string& package) const {
  static const std::vector<Release> kNone;
  const auto found = releases.find(package);
  return found == releases.end() ? kNone : found->second;
}

std::shared_ptr<const std::vector<Published>> WheelsTable::published(
    const std::string& package, const WheelTag& tag, const std::string& python_version) const {
  return known.get(package + " " + tag.str() + " " + python_version, [&] {
    // Most releases have the same wheels and Requires-Python as their neighbours.
    std::map<std::string_view, bool> groups;
    std::map<std::string_view, bool> pythons;
    const auto fits = [&](const std::string& group) {
      const auto [entry, is_new] = groups.try_emplace(group);
      if (is_new) entry->second = group_fits(group, tag);
      return entry->second;
    };
    std::vector<Published> all;
    for (const Release& release : of(package)) {
      const auto [accepts, is_new] = pythons.try_emplace(release.python);
      if (is_new) accepts->second = release.accepts_python(python_version);
      all.push_back({&release, version_or_zero(release.version), accepts->second,
                     accepts->second && std::ranges::any_of(release.wheels, fits)});
    }
    return all;
  });
}

Strings WheelsTable::pythons_with_wheels(const std::string& package, const std::string& platform,
                                         const Specifier& specifier) const {
  Strings pythons;
  for (int minor = kOldestMinor; minor <= kNewestMinor; ++minor) {
    const std::string python = "3." + std::to_string(minor);
    const WheelTag target = WheelTag::of_cpython(python, platform);
    if (std::ranges::any_of(*published(package, target, python + ".99"), [&](const Published& one) {
          return one.has_wheel && !one.release->old && !one.release->yanked && specifier.allows(one.version);
        })) {
      pythons.push_back(python);
    }
  }
  return pythons;
}

std::string describe_pythons(Strings pythons, std::string_view conjunction) {
  const auto minor_at = [&](std::size_t i) { return version_or_zero(pythons[i]).part(1); };
  if (pythons.empty() || minor_at(pythons.size() - 1) != kNewestMinor)
    return prose_list(pythons, conjunction);
  while (pythons.size() > 1 && minor_at(pythons.size() - 2) + 1 == minor_at(pythons.size() - 1))
    pythons.pop_back();
  return fmt::format("{} {} later", join(pythons, ", "), conjunction);
}

}  // namespace ortvet
