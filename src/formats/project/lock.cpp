#include "formats/project/lock.h"

#include "formats/project/spellings.h"

namespace ortvet {
namespace {

/// Each dependency is compared with every entry of its name.
constexpr std::size_t kMaxEntriesOfOneName = 100;

}  // namespace

void LockedPackage::add_file(std::string_view location) {
  std::string file = file_name_in(location);
  if (file.ends_with(".whl")) {
    wheels.push_back(std::move(file));
  } else if (!file.empty() && !file.ends_with(".egg") && !file.ends_with(".exe")) {
    has_source_archive = true;
  }
}

void LockedPackage::add_dependencies(const Strings& requirements) {
  for (const std::string& text : requirements) {
    if (auto requirement = Requirement::parse(text))
      dependencies.push_back({requirement->name, requirement->marker, requirement->extras});
  }
}

std::vector<WheelTag> tags_of_locked_wheel(const std::string& file_name) {
  constexpr std::ptrdiff_t kMaxDots = 20;
  if (std::ranges::count(file_name, '.') > kMaxDots) return {};
  return WheelName::parse(file_name).value_or(WheelName{}).tags;
}

Result<> check_lock(const Lock& lock) {
  if (lock.packages.size() > kMaxLockedPackages)
    return fail("it has more than {} packages", kMaxLockedPackages);
  std::map<std::string_view, std::size_t> entries;
  for (const LockedPackage& package : lock.packages) {
    const std::string place = package.line == 0 ? "" : fmt::format("line {}: ", package.line);
    if (!is_package_name(package.name)) return fail("{}a package has no valid name", place);
    const bool is_from_index = package.source == LockedPackage::Source::index ||
                               package.source == LockedPackage::Source::other_index;
    if (is_from_index && !Version::parse(package.version))
      return fail("{}{} has no valid version", place, package.name);
    if (++entries[package.name] > kMaxEntriesOfOneName)
      return fail("it lists {} more than {} times", package.name, kMaxEntriesOfOneName);
  }
  return {};
}

}  // namespace ortvet
