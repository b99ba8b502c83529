// pixi.lock, formats 4 to 7. Each environment lists the files of each platform, and these include Python
// itself.
#include <set>

#include "formats/project/readers.h"
#include "formats/project/spellings.h"

namespace ortvet {
namespace {

using PixiDetails = std::map<std::string_view, const Document*>;

/// A conda package's file is NAME-VERSION-BUILD.conda. A package that pixi builds has its name in the
/// details.
LockedPackage pixi_conda_package(const std::string& location, const Document& details) {
  Strings parts = split(file_name_in(location), "-");
  LockedPackage package{.name = details["name"].text,
                        .version = details["version"].text,
                        .source = LockedPackage::Source::conda};
  if (package.name.empty() && parts.size() > 2) {
    package.version = parts[parts.size() - 2];
    parts.resize(parts.size() - 2);
    package.name = join(parts, "-");
  }
  package.name = normalize_name(package.name);
  return package;
}

LockedPackage pixi_python_package(const std::string& location, const Document& details) {
  using Source = LockedPackage::Source;
  LockedPackage package{.name = normalize_name(details["name"].text), .version = details["version"].text};
  // The default index keeps its files below /packages.
  package.source = trim(location, "./").empty()       ? Source::project
                   : !location.starts_with("http")    ? Source::direct
                   : contains(location, "/packages/") ? Source::index
                                                      : Source::other_index;
  package.add_file(location);
  package.add_dependencies(details["requires_dist"].texts());
  return package;
}

Result<> add_pixi_platform(const Document& files, const std::string& platform, const PixiDetails& details,
                           Lock& lock) {
  const std::string marker = marker_of_conda_platform(platform);
  std::string python;
  std::set<std::string_view> seen;
  for (const Document& item : files.items) {
    const Document& location = item["pypi"] ? item["pypi"] : item["conda"];
    if (!location || !seen.insert(location.text).second) continue;
    const auto found = details.find(location.text);
    if (found == details.end()) return fail("line {}: this package is not in the list `packages`", item.line);
    LockedPackage package =
        (item["pypi"] ? pixi_python_package : pixi_conda_package)(location.text, *found->second);
    if (package.source == LockedPackage::Source::conda && !is_package_name(package.name)) continue;
    package.marker = marker;
    package.line = item.line;
    if (package.name == "python") python = version_or_zero(package.version).series();
    lock.packages.push_back(std::move(package));
  }
  lock.environments.emplace_back(
      both_markers(marker, python.empty() ? "" : "python_version == '" + python + "'"),
      python.empty() ? platform : "Python " + python + " on " + platform);
  return {};
}

}  // namespace

Result<Lock> read_pixi_lock(const LockInput& input) {
  constexpr std::size_t kMaxPlatforms = 20;
  const Document& file = input.file;
  if (!file["environments"].is_table())
    return fail("it has no `environments`; if pixi wrote it, run `pixi lock` to update its format");
  Lock lock{.manager = ProjectManager::pixi, .needs_glibc = true};
  if (input.selection.groups.size() > 1) return fail("one pixi environment can be judged at a time");
  const std::string wanted = input.selection.groups.empty() ? "default" : input.selection.groups.front();
  const Document* environment = nullptr;
  for (const Document& one : file["environments"].items) {
    if (lock.offered.groups.emplace_back(normalize_name(one.key)) == wanted) environment = &one;
  }
  ORTVET_TRY(check_selection({.groups = {wanted}}, lock.offered));
  PixiDetails details;
  for (const Document& package : file["packages"].items) {
    for (const char* key : {"conda", "pypi", "url", "path"}) {
      if (package[key]) details.emplace(package[key].text, &package);
    }
  }
  // Format 7 may give a platform its own name.
  std::map<std::string, std::string> subdirs;
  for (const Document& platform : file["platforms"].items) {
    if (platform["subdir"]) subdirs[platform["name"].text] = platform["subdir"].text;
  }
  Strings done;
  for (const Document& files : (*environment)["packages"].items) {
    const std::string& platform = subdirs.try_emplace(files.key, files.key).first->second;
    if (is_in(platform, done)) continue;
    if (done.size() == kMaxPlatforms) return fail("it has more than {} platforms", kMaxPlatforms);
    ORTVET_TRY(add_pixi_platform(files, done.emplace_back(platform), details, lock));
  }
  return lock;
}

}  // namespace ortvet
