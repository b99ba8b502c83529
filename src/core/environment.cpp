#include "ortvet/environment.h"

namespace ortvet {

std::vector<const Package*> Environment::runtime_packages() const {
  std::vector<const Package*> owners;
  for (const Package& candidate : packages) {
    if (candidate.owns_runtime && (owners.empty() || owners.front()->location == candidate.location)) {
      owners.push_back(&candidate);
    }
  }
  return owners;
}

bool Environment::holds_runtime() const {
  if (application) return !application->copies.empty() || application->links;
  return kind != EnvironmentKind::python || !runtime_packages().empty() ||
         (runtime && runtime->import.origin && !runtime->import.is_namespace);
}

}  // namespace ortvet
