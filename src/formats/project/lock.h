// Every format of lock in one form. Some formats give each package a marker that says where it is installed.
// Others give a graph, in which the markers are on the dependencies.
#pragma once

#include <map>

#include "formats/project/project_file.h"
#include "formats/python/requirement.h"
#include "formats/text/document.h"
#include "ortvet/install.h"
#include "ortvet/project.h"

namespace ortvet {

inline constexpr std::size_t kMaxLockedPackages = 20000;

struct LockedDependency {
  std::string name;
  std::string marker;
  Strings extras;
  // These choose between several entries of one name. Either may be empty.
  std::string specifier;
  std::string source_id;
};

using LockedDependencies = std::vector<LockedDependency>;

struct LockedPackage {
  /// `project`: the project itself, or a member of its workspace.
  enum class Source : unsigned char { index, other_index, direct, conda, project };
  std::string name;
  std::string version;
  Source source = Source::index;
  /// A hash of the source's address, where the lock may have one release from two sources.
  std::string source_id;
  std::string marker;
  std::string requires_python;
  /// The names of the files.
  Strings wheels;
  bool has_source_archive = false;
  LockedDependencies dependencies;
  std::map<std::string, LockedDependencies> extras;
  int line = 0;

  /// Adds a wheel or a source archive by its name, path or URL.
  void add_file(std::string_view location);
  /// Adds dependencies that are written as in PEP 508.
  void add_dependencies(const Strings& requirements);
};

/// What `--resolve` adds to the lock that it makes from an installer's answer.
struct ResolverRun {
  /// `not_asked`: the index could not be reached, or the installer failed for a reason of its own.
  enum class Outcome : unsigned char { resolved, no_wheel, conflict, not_asked };
  /// "uv" or "pip".
  std::string installer;
  Outcome outcome = Outcome::resolved;
  /// The package that stops the set. It may be empty.
  std::string package;
  bool is_offline = false;
  /// The installer's own words, without credentials.
  Strings explanation;
  /// The lines that the installer was not asked about, such as a directory, which it would have to build.
  std::vector<RequirementLine> left_out;
};

struct Lock {
  std::string file_name;
  /// `pip` for a lock that belongs to no manager, as pylock.toml.
  ProjectManager manager;
  std::string requires_python;
  /// If there are any, one of these markers must be true. Each has a description, such as "linux-64".
  std::vector<std::pair<std::string, std::string>> environments;
  /// The packages need glibc, if they are for Linux.
  bool needs_glibc = false;
  std::vector<LockedPackage> packages;
  /// Where the graph starts. Absent if the packages' own markers decide.
  std::optional<LockedDependencies> roots;
  /// The values of `extra` and `dependency_groups` in markers.
  Selection in_markers;
  /// The extras and groups that the lock has, and those that were asked for.
  Selection offered;
  Selection selected;
  /// What had to be assumed, because there was no pyproject.toml. Usually empty.
  std::string assumption;
  /// Such a lock is added to an environment. Any other lock replaces the environment's packages.
  std::optional<ResolverRun> resolver;
};

/// Empty for a name that is malformed, or has so many parts that their product would be huge.
std::vector<WheelTag> tags_of_locked_wheel(const std::string& file_name);

/// Fails for a package without a valid name or version, and for a lock that is over a limit.
Result<> check_lock(const Lock& lock);

}  // namespace ortvet
