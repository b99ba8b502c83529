// Plans the package changes of one environment. In a project, it keeps to the project's own requirements as
// far as it can, and records the changes in the project's files.
#pragma once

#include "fixes/projects/project_changes.h"

namespace ortvet {

struct PackagePlan {
  Solution solution;
  /// Empty outside a project, and if the project's files already give the solution. An error if the next sync
  /// would undo the solution, and ortvet cannot prevent that.
  Result<ProjectChanges> project;

  bool is_empty() const { return solution.changes.empty() && (!project || project->empty()); }
  /// How many of the project's own requirements must be loosened.
  std::size_t loosened() const { return project ? project->loosened.size() : 0; }
  auto cost() const { return std::tuple(solution.cautions.size(), !project, loosened(), solution.size()); }
};

class PackagePlanner {
 public:
  explicit PackagePlanner(const Inventory& inventory);
  PackagePlanner(const PackagePlanner&) = delete;
  PackagePlanner& operator=(const PackagePlanner&) = delete;

  /// The inventory that the plans point into.
  const Inventory& inventory() const { return *inventory_; }
  bool is_in_project() const { return manager_ != nullptr; }

  std::optional<PackagePlan> plan(const Needs& needs) const;
  /// One step, or for a project that is only a list of requirements, a second step that edits the list. Their
  /// `resolves` and `commands` are not set yet.
  std::vector<Step> steps(const PackagePlan& plan) const;

 private:
  Strings limits_of_project(const Needs& needs) const;
  Needs near_the_lock(Needs needs) const;
  std::optional<PackagePlan> plan_within(const Needs& needs) const;
  PackagePlan for_every_python(PackagePlan plan, Needs needs) const;

  const Inventory* inventory_;
  const Project* project_ = nullptr;
  const Manager* manager_ = nullptr;
  // The project itself may be installed. Its requirements are the manifest's, which a plan may loosen. So the
  // solver sees a copy of the environment without that package.
  Environment without_project_;
  std::optional<EnvironmentView> view_without_project_;
  std::optional<Inventory> inventory_without_project_;
};

}  // namespace ortvet
