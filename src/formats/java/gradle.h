// Reads the dependencies of a Gradle build script, in Groovy or Kotlin, without running it.
//
// A script is a program, so only its usual forms are read. Where the runtime depends on more than those, the
// result says so, and nothing is guessed.
#pragma once

#include "formats/java/pom.h"

namespace ortvet {

/// The texts of a project's files. One that does not exist is empty.
struct GradleFiles {
  std::string script;
  /// The root project's script, if this is a subproject.
  std::string root_script;
  std::string properties;
  /// gradle/libs.versions.toml.
  std::string catalog;
  std::string lock;
};

/// The group of a dependency on another project of the build. Its artifact is that project's directory.
inline constexpr const char* kGradleProjectGroup = "project";

struct GradleBuild {
  /// Forced and locked versions are strict entries of `managed`, and platforms are imports.
  Pom declared;
  /// A line that adds the runtime under a condition, or with a value that the files do not show.
  std::optional<std::string> undecided_line;
};

Result<GradleBuild> parse_gradle_build(const GradleFiles& files);

/// The script with spaces in place of its comments, so that offsets stay the same.
std::string without_gradle_comments(std::string script);

}  // namespace ortvet
