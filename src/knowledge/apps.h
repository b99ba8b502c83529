// Well-known apps that run on ONNX Runtime, and the dependencies that decide where they can be installed.
// scripts/update-knowledge writes the table, whose header explains the fields.
#pragma once

#include <future>

#include "knowledge/wheels.h"

namespace ortvet {

/// Releases that differ only in their version.
struct ReleaseGroup {
  std::string versions;
  std::string python;
  bool yanked = false;
  bool sdist = false;
  bool unread = false;
  std::string needs;
  std::string wheels;
  ORTVET_FIELDS(versions, python, yanked, sdist, unread, needs, wheels)
};

struct AppPackage {
  bool app = false;
  bool pure = false;
  Strings extras;
  Strings requirements;
  std::vector<ReleaseGroup> releases;
  ORTVET_FIELDS(app, pure, extras, requirements, releases)
};

struct AppsTable {
  std::string source;
  std::string date;
  Strings interpreters;
  Strings platforms;
  std::map<std::string, AppPackage> packages;
  ORTVET_FIELDS(source, date, interpreters, platforms, packages)

  /// One release of a group, without its version. Empty if a position is not in its list.
  std::optional<Release> release_of(const AppPackage& package, const ReleaseGroup& group) const;
};

class Apps {
 public:
  explicit Apps(AppsTable table);

  const AppsTable& table() const { return *table_; }
  /// A table with only this package, which must be in `table()`. It is made on first use.
  const WheelsTable& wheels_of(const std::string& package) const { return wheels_.at(package).get(); }

 private:
  std::shared_ptr<const AppsTable> table_;
  std::map<std::string, std::shared_future<WheelsTable>> wheels_;
};

}  // namespace ortvet
