// Reads a Maven or Gradle project, and finds its runtime's jars where that tool has downloaded them. A
// project's path is its pom.xml or its build script.
#pragma once

#include "formats/java/class_path.h"
#include "probes/ecosystems/ecosystem.h"

namespace ortvet {

struct JavaProject {
  Project project;
  /// Each copy has the path of its jar, if that was downloaded.
  ClassPath class_path;
  /// Why the files do not show which runtime the project gets.
  std::optional<std::string> undecided;
};

bool is_java_build_file(const std::string& path);

JavaProject read_java_project(const Host& host, const std::string& build_file);

/// For Java's row in the table of ecosystems. Each module that has the runtime is an environment.
ProjectEnvironments java_projects_in(const Host& host, const std::string& directory);

/// The files whose change can change which jars a project gets.
Strings java_project_files(const Project& project, const Application& application);

}  // namespace ortvet
