// What the JVM and its variables decide about loading the runtime. No JVM is started.
#pragma once

#include "ortvet/application.h"
#include "probes/context.h"

namespace ortvet {

/// JAVA_HOME's, or else the one on PATH.
Launcher find_java(const Host& host);

struct JavaProperty {
  std::string value;
  /// The variable that has the -D option.
  std::string variable;
};

/// A system property that one of the JVM's variables sets. The variables themselves are never recorded,
/// because they often hold passwords.
std::optional<JavaProperty> java_property(const Variables& variables, const std::string& name);

/// java.io.tmpdir, into which the binding unpacks this many bytes of libraries each time a program starts.
UnpackDirectory java_temporary_directory(const Host& host, const Command& context, std::uint64_t bytes);

}  // namespace ortvet
