#include "checks/ecosystems/ecosystem.h"

namespace ortvet {

const Ecosystem* ecosystem_of(const Environment& environment) {
  if (environment.kind == EnvironmentKind::python) return &python_ecosystem();
  if (environment.kind == EnvironmentKind::library) return &native_ecosystem();
  // A probe that ran out of time has left no application.
  const Packaging packaging =
      environment.application ? environment.application->packaging : Packaging::executable;
  if (environment.kind == EnvironmentKind::node) return &node_ecosystem();
  if (environment.kind == EnvironmentKind::java) return &java_ecosystem();
  return environment.kind == EnvironmentKind::program ? program_ecosystem(packaging) : nullptr;
}

bool takes_packages(const Environment& environment) {
  const Ecosystem* ecosystem = ecosystem_of(environment);
  return ecosystem != nullptr && ecosystem->has_packages();
}

}  // namespace ortvet
