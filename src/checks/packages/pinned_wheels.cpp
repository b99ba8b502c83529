// The packages of a lock that have no wheel for this interpreter.
#include <set>

#include "checks/packages/pinned_set.h"
#include "formats/project/lock.h"

namespace ortvet {
namespace {

constexpr std::size_t kPinnedInTitle = 3;
constexpr std::size_t kPinnedInEvidence = 30;
constexpr std::size_t kPlatformsShown = 6;

using PinnedList = std::vector<const PinnedPackage*>;

std::string first_few(Strings names, std::size_t count) {
  if (names.size() > count + 1) {
    const std::size_t more = names.size() - count;
    names.resize(count);
    names.push_back(fmt::format("{} more", more));
  }
  return prose_list(names);
}

/// Where a locked release does have wheels.
std::string where_wheels_are(const CheckContext& context, const LockedPackage& package) {
  const WheelTag own = context.wheel_tag().value_or(WheelTag{});
  if (!allows_python(package.requires_python, context.python().version))
    return "it requires Python " + package.requires_python;
  std::set<std::int64_t> minors;
  Strings platforms;
  for (const std::string& file : package.wheels) {
    for (const WheelTag& tag : tags_of_locked_wheel(file)) {
      if (own.accepts_platform(tag.platform) && tag.python.starts_with("cp3"))
        minors.insert(parse_int(tag.python.substr(3)).value_or(0));
      if (own.accepts_interpreter(tag.python, tag.abi) && !tag.platform.starts_with("manylinux20"))
        platforms.push_back(tag.platform);
    }
  }
  Strings pythons;
  for (const std::int64_t minor : minors) pythons.push_back(fmt::format("3.{}", minor));
  if (!pythons.empty() && !own.abi.ends_with('t'))
    return "on this platform it has wheels for Python " + first_few(pythons, kPlatformsShown);
  remove_repeats(platforms);
  std::ranges::stable_partition(platforms,
                                [&](const std::string& one) { return one.ends_with(own.architecture()); });
  return platforms.empty() ? ""
                           : "for this Python it has wheels for " + first_few(platforms, kPlatformsShown);
}

std::string describe_lacking(const CheckContext& context, const PinnedPackage& package, const Lock& lock) {
  std::string line =
      fmt::format("{} {} {}", context.prediction().installed_by, package.name, package.version);
  if (!package.needed_by.empty()) line += ", for " + first_few(package.needed_by, kPinnedInTitle);
  const auto entry = std::ranges::find_if(lock.packages, [&](const LockedPackage& one) {
    return one.name == package.name && version_or_zero(one.version) == version_or_zero(package.version);
  });
  const std::string where = entry == lock.packages.end() ? "" : where_wheels_are(context, *entry);
  return where.empty() ? line : line + "; " + where;
}

/// The release with a wheel here that is nearest to the locked one, for a package that the tables list.
std::optional<std::string> nearest_with_wheel(const Inventory& inventory, const PinnedPackage& package) {
  if (!inventory.view().knowledge.has_wheels_of(package.name) || package.other_index) return std::nullopt;
  const auto& versions = inventory.installable_versions(package.name, inventory.slot_of(package.name));
  if (versions.empty()) return std::nullopt;
  const auto newer =
      std::ranges::upper_bound(versions, version_or_zero(package.version), {}, &PackageVersion::version);
  return package.name +
         (newer != versions.end() ? ">=" + newer->version.str() : "<=" + versions.back().version.str());
}

Issue lacking_issue(const CheckContext& context, const std::string& id, const PinnedList& packages,
                    const Lock& lock) {
  Issue issue{.finding = {.id = id}, .needs_working_set = true};
  Remedy nearest;
  Strings labels;
  Strings others;
  for (const PinnedPackage* package : packages) {
    labels.push_back(package->name + " " + package->version);
    issue.finding.subjects.push_back(Subject::package(package->name));
    if (labels.size() <= kPinnedInEvidence)
      issue.finding.evidence.push_back(describe_lacking(context, *package, lock));
    if (const auto bound = nearest_with_wheel(context.inventory(), *package)) {
      nearest.needs.packages.push_back(*bound);
    } else {
      others.push_back(package->name);
    }
  }
  issue.finding.subjects.push_back(Subject::python(Subject::kVersion));
  issue.finding.title = fmt::format("{} {} no wheel for {}", first_few(labels, kPinnedInTitle),
                                    labels.size() == 1 ? "has" : "have", python_and_platform(context));
  if (!others.empty())
    nearest.text = fmt::format(
        "Use a Python version and a platform that the lock has wheels for, or lock another "
        "release of {}, if one has a wheel here.",
        first_few(others, kPinnedInTitle));
  nearest.manual = !others.empty();
  issue.remedies = {nearest};
  return issue;
}

}  // namespace

void check_pinned_wheels(const CheckContext& context, const Lock& lock, Issues& found) {
  const auto in_form = [&](const PinnedForm& form) {
    PinnedList packages;
    for (const PinnedPackage& package : context.prediction().pinned.value()) {
      if (package.form == form) packages.push_back(&package);
    }
    std::ranges::stable_partition(packages,
                                  [](const PinnedPackage* one) { return one->name.starts_with("onnx"); });
    return packages;
  };
  if (const PinnedList lacking = in_form(PinnedForm::none); !lacking.empty()) {
    found.push_back(lacking_issue(context, "install.no-wheel"_id, lacking, lock));
    found.back().required = true;
  }
  const Remedy accept{.text = "If you want to build from source, add --ignore install.source-fallback."};
  if (const PinnedList compiled = in_form(PinnedForm::source); !compiled.empty()) {
    Issue& issue = found.emplace_back(lacking_issue(context, "install.source-fallback"_id, compiled, lock));
    issue.finding.title += ", and would be compiled";
    issue.finding.evidence.emplace_back("compiling needs a toolchain, and often fails");
    issue.remedies.push_back(accept);
  }
  if (const PinnedList built = in_form(PinnedForm::source_only); !built.empty()) {
    Issue& issue = found.emplace_back(lacking_issue(context, "install.source-fallback"_id, built, lock));
    const auto is_known_pure = [&](const PinnedPackage* package) {
      const AppPackage* known = context.knowledge.app_package(package->name);
      return known != nullptr && known->pure;
    };
    issue.finding.severity = std::ranges::all_of(built, is_known_pure) ? Severity::info : Severity::warning;
    issue.finding.title += ", and would be built from source";
    issue.finding.evidence.emplace_back(
        "the lock has no wheel for any platform; the build needs a compiler, unless the package is pure "
        "Python");
    issue.remedies = {accept};
    if (issue.finding.severity == Severity::info) issue = {.finding = issue.finding};
  }
}

}  // namespace ortvet
