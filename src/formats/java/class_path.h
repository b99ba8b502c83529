// Works out which artifacts of ONNX Runtime a Java project gets, from the POMs of its dependencies.
//
// Asking Maven or Gradle would be exact. But that runs the project's build scripts and plugins, may use the
// network, and takes many seconds. So only the runtime's own version is mediated here, as each tool would.
#pragma once

#include <functional>

#include "formats/java/pom.h"
#include "ortvet/application.h"

namespace ortvet {

/// The POMs that are on this machine.
struct PomSource {
  /// Empty if the POM was never downloaded.
  std::function<std::optional<Pom>(const Coordinates& id)> read;
  /// The versions of a package that were downloaded.
  std::function<Strings(const Coordinates& id)> versions;
};

/// With the values of its parents and of the BOMs that it imports, and with its properties filled in.
Pom effective_pom(Pom pom, const PomSource& source);

/// Maven takes the version that is nearest to the project, and Gradle the highest.
enum class Mediation : unsigned char { nearest, highest };

struct ClassPath {
  /// In the order of the class path. None has a path yet.
  std::vector<RuntimeCopy> copies;
  /// The direct dependencies whose POM is not on this machine.
  Strings unread;
  /// The artifacts for Android, which ortvet does not judge.
  bool has_android_runtime = false;
};

/// `project` is an effective POM, or what a Gradle script declares.
ClassPath resolve_class_path(const Pom& project, Mediation mediation, const PomSource& source);

}  // namespace ortvet
