// What a check finds.
#pragma once

#include "checks/remedy.h"
#include "ortvet/report.h"

namespace ortvet {

struct Issue {
  Finding finding;
  /// Alternatives, the recommended one first.
  std::vector<Remedy> remedies;
  /// What to do if no set of wheels satisfies any remedy.
  std::string last_resort;
  /// Something that the goal needs could not be checked.
  bool unknown = false;
  /// The issue blocks a requirement, so it cannot be ignored.
  bool required = false;
  /// The flags of a source build that fixes the issue if no wheel does.
  std::optional<Strings> build_flags;
  /// The goal's install causes the issue. The first remedies are the working sets nearest to that request.
  bool needs_working_set = false;
  /// The goal needs a device that this machine lacks. No change of packages reaches that goal, so the issue's
  /// step comes first, and no step of the environment's plan is automatic.
  bool lacks_required_device = false;
  /// Nothing else about the environment is known until this is fixed, so the later checks are skipped.
  bool ends_checks = false;

  /// The status that this issue gives the report. With `strict`, a warning counts as an error.
  Status status(bool strict) const {
    if (unknown) return Status::unknown;
    if (finding.severity == Severity::info) return Status::ok;
    return finding.severity == Severity::error || strict ? Status::error : Status::warning;
  }
};

using Issues = std::vector<Issue>;

}  // namespace ortvet
