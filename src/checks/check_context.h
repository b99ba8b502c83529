// What a check looks at: one environment of a machine, or the machine alone, and the goal.
#pragma once

#include <memory>

#include "checks/ecosystems/ecosystem.h"
#include "checks/issue.h"
#include "checks/role.h"
#include "knowledge/finding_id.h"
#include "packages/inventory.h"

namespace ortvet {

class Build;
struct InstallPrediction;

class CheckContext : public EnvironmentView {
 public:
  explicit CheckContext(const EnvironmentView& view);
  CheckContext(const CheckContext&) = delete;
  CheckContext& operator=(const CheckContext&) = delete;

  /// Stands in for the environment while the machine itself is checked.
  static const Environment& no_environment();
  bool is_machine() const { return &environment == &no_environment(); }

  bool is_known_kind() const { return ecosystem_of(environment) != nullptr; }
  /// Only for a known kind of environment. The checks do not run on an unknown kind.
  const Ecosystem& ecosystem() const { return *ecosystem_of(environment); }
  /// "onnxruntime-gpu 1.20.1".
  std::string runtime_name() const;

  EnvironmentRole role() const { return role_of(environment, goal); }
  bool named() const { return role() == EnvironmentRole::named; }

  // The values below are computed on first use. Each parses the table of wheels, which a healthy environment
  // does not need.
  const Inventory& inventory() const;
  /// What the goal's install would do. Empty if the goal has no install, or if the Python's wheel tag is not
  /// known.
  const InstallPrediction& prediction() const;
  /// The goal's build after its review. Null if the goal has no build.
  const Build* build() const;

 private:
  mutable std::optional<Inventory> inventory_;
  mutable std::shared_ptr<const InstallPrediction> prediction_;
  mutable std::shared_ptr<const Build> build_;
};

}  // namespace ortvet
