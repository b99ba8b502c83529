// What a project's files must say, so that a sync, an upgrade and a new environment all keep a solution.
#pragma once

#include "fixes/projects/manager.h"

namespace ortvet {

struct RequirementChange {
  /// The requirement that is replaced, or null.
  const DeclaredRequirement* declared = nullptr;
  /// The new requirement, without a marker. Empty if `declared` is removed.
  std::string text;
  /// A marker for a requirement that has none.
  std::string marker;
  bool conda = false;
};

struct ProjectChanges {
  std::vector<RequirementChange> requirements;
  std::vector<Exclusion> kept_out;
  /// Set if the project now keeps out the runtime that is wanted.
  std::optional<Exclusion> let_in;
  /// The packages that the lock must choose again.
  Strings relocked;
  /// The project's own requirements that do not allow the solution.
  std::vector<const DeclaredRequirement*> loosened;
  /// The oldest Python that the project can then allow, if that is newer than now.
  std::optional<Version> python;
  /// The project gets a new distribution of the runtime, on this platform alone or on every platform.
  enum class NewRuntime : unsigned char { none, here, everywhere };
  NewRuntime new_runtime = NewRuntime::none;

  bool empty() const { return requirements.empty() && kept_out.empty() && !let_in && relocked.empty(); }
};

/// A manifest's requirement, parsed. Empty if its marker excludes this interpreter.
std::optional<Requirement> applicable(const Inventory& inventory, const DeclaredRequirement& declared);

/// The oldest Python that a release of the tables supports. Empty if it supports all.
std::optional<Version> oldest_python_of(const Inventory& inventory, const PackageVersion& release);

/// The environment must belong to a project of `manager`. The error says why ortvet cannot make the changes.
Result<ProjectChanges> project_changes(const Inventory& inventory, const Manager& manager, const Needs& needs,
                                       const Solution& solution);

}  // namespace ortvet
