// Which releases have a wheel for which interpreter and platform. scripts/update-knowledge writes the table.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/bounded_cache.h"
#include "core/strings.h"
#include "formats/python/requirement.h"
#include "formats/python/wheel_tag.h"
#include "ortvet/fields.h"

namespace ortvet {

struct Release {
  std::string version;
  /// Requires-Python.
  std::string python;
  /// Too old to recommend. Its requirements are not known.
  bool old = false;
  /// Installers choose a yanked release only if it is pinned.
  bool yanked = false;
  bool sdist = false;
  /// The major versions of the NVIDIA packages that the Linux x86-64 wheel depends on, or 0.
  int cuda = 0;
  int cudnn = 0;
  /// wheels.toml has only the requirements on its own packages. apps.toml has all.
  Strings requirements;
  /// Each is "INTERPRETERS : PLATFORMS", and stands for every pairing of the two lists.
  Strings wheels;
  /// The release is from apps.toml, and its requirements are not known.
  bool unread = false;
  ORTVET_FIELDS(version, python, old, yanked, sdist, cuda, cudnn, requirements, wheels)

  bool accepts_python(std::string_view python_version) const;
  bool has_wheel(const WheelTag& target, std::string_view python_version) const;
};

/// A release as one interpreter sees it, parsed.
struct Published {
  const Release* release = nullptr;
  Version version;
  bool accepts_python = false;
  bool has_wheel = false;
};

struct WheelsTable {
  std::string source;
  std::string date;
  /// By package, oldest first.
  std::map<std::string, std::vector<Release>> releases;
  ORTVET_FIELDS(source, date, releases)

  /// Empty for a package that is not in the table.
  const std::vector<Release>& of(const std::string& package) const;

  /// Oldest first. The result is cached for each kind of interpreter, because a fleet has few kinds.
  std::shared_ptr<const std::vector<Published>> published(const std::string& package, const WheelTag& tag,
                                                          const std::string& python_version) const;

  /// The CPython versions, such as "3.12", for which a release that is not old has a wheel on a platform.
  Strings pythons_with_wheels(const std::string& package, const std::string& platform,
                              const Specifier& specifier = {}) const;

  BoundedCache<std::vector<Published>> known{2048};
};

/// The result of `pythons_with_wheels` in words: "3.9 and 3.10", or "3.11 and later".
std::string describe_pythons(Strings pythons, std::string_view conjunction = "and");

}  // namespace ortvet
