#include "checks/packages/missing_wheel.h"

#include "packages/python_cap.h"

namespace ortvet {
namespace {

bool has_ended(const Knowledge& knowledge, const std::string& name) {
  const Distribution* distribution = find_by(knowledge.releases.distribution, &Distribution::name, name);
  return distribution != nullptr && distribution->ended;
}

/// The releases that ortvet may recommend and that have a wheel here, oldest first.
Strings versions_with_wheels(const Inventory& inventory, const std::string& name) {
  const EnvironmentView& view = inventory.view();
  Strings versions;
  for (const PackageVersion& one : inventory.installable_versions(name, inventory.slot_of(name)))
    versions.push_back(one.version.str());
  if (view.knowledge.app_package(name) == nullptr) return versions;
  versions.clear();
  const auto releases = view.knowledge.wheels_of(name).published(
      name, inventory.wheel_tag().value_or(WheelTag{}), view.python().version);
  for (const Published& one : *releases) {
    if (one.has_wheel && !one.release->yanked && !one.version.is_prerelease())
      versions.push_back(one.release->version);
  }
  return versions;
}

/// The newest one, or null.
const Release* capped_release(const Inventory& inventory, const Requirement& requirement) {
  const Release* found = nullptr;
  for (const Release& release : inventory.view().knowledge.wheels_of(requirement.name).of(requirement.name)) {
    if (requirement.specifier.allows(version_or_zero(release.version)) &&
        is_ruled_out_by_cap(inventory, release))
      found = &release;
  }
  return found;
}

}  // namespace

std::string why_a_wheel_may_exist(const Inventory& inventory, const InstallCommand& command,
                                  const Requirement& requirement) {
  const EnvironmentView& view = inventory.view();
  const auto pin = requirement.specifier.pin();
  if (pin && !pin->local.empty()) return "the package index has no builds such as +" + join(pin->local, ".");
  if (command.other_sources)
    return "the package index has no wheel for this Python, and the other source was not checked";
  const WheelsTable& wheels = view.knowledge.wheels_of(requirement.name);
  std::optional<Version> last;
  bool listed = false;
  for (const Release& release : wheels.of(requirement.name)) {
    const Version version = version_or_zero(release.version);
    listed = listed || requirement.specifier.allows(version);
    // Older series get late patches.
    if (!pin || version.series() == pin->series() || !last || last->series() != pin->series()) last = version;
  }
  if (has_ended(view.knowledge, requirement.name) || !last || !requirement.specifier.reaches_past(*last))
    return {};
  const std::string dated = fmt::format("ortvet's tables are from {}", wheels.date);
  if (!listed) return dated + ", when no such release was published";
  const Strings pythons =
      wheels.pythons_with_wheels(requirement.name, inventory.wheel_tag().value_or(WheelTag{}).platform);
  const bool python_is_new = !pythons.empty() && version_or_zero(pythons.back()).part(1) <
                                                     version_or_zero(view.python().version).part(1);
  return python_is_new && view.today > wheels.date
             ? dated + ", when the package had no wheel for this Python yet"
             : "";
}

std::string why_no_wheel(const Inventory& inventory, const Requirement& requirement) {
  const EnvironmentView& view = inventory.view();
  const WheelTag tag = inventory.wheel_tag().value_or(WheelTag{});
  const WheelsTable& wheels = view.knowledge.wheels_of(requirement.name);
  const auto& releases = wheels.of(requirement.name);
  const std::string ended = has_ended(view.knowledge, requirement.name)
                                ? "; the training packages ended at " + releases.back().version
                                : "";
  if (!have_a_common_release({{requirement}}, view.knowledge)) return "there is no such release" + ended;
  if (const Release* capped = capped_release(inventory, requirement))
    return fmt::format("{} requires Python {}; pip keeps to that upper bound, but uv ignores it",
                       capped->version, capped->python);
  const Strings pythons = wheels.pythons_with_wheels(requirement.name, tag.platform, requirement.specifier);
  const Strings others = versions_with_wheels(inventory, requirement.name);
  const std::string here = others.empty() ? ""
                                          : fmt::format("; for this Python, its wheels range from {} to {}",
                                                        others.front(), others.back());
  if (is_in(version_or_zero(view.python().version).series(), pythons) && !tag.abi.ends_with('t'))
    return "the request itself rules its wheels out";
  if (!pythons.empty())
    return fmt::format("the package has wheels on this platform for Python {}{}{}", describe_pythons(pythons),
                       here, ended);
  if (tag.platform == "win_arm64" &&
      !wheels.pythons_with_wheels(requirement.name, "win_amd64", requirement.specifier).empty())
    return "the package has wheels for an x64 Python only" + here + ended;
  return fmt::format("the package has no wheel for any Python on {}{}{}", tag.platform, here, ended);
}

bool have_a_common_release(const std::vector<Dependency>& dependencies, const Knowledge& knowledge) {
  const std::string& name = dependencies.front().requirement.name;
  return std::ranges::any_of(knowledge.wheels_of(name).of(name), [&](const Release& release) {
    const Version version = version_or_zero(release.version);
    return std::ranges::all_of(
        dependencies, [&](const Dependency& one) { return one.requirement.specifier.allows(version); });
  });
}

}  // namespace ortvet
