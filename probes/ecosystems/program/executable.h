// An ELF or PE program that links the runtime, or opens it. The program is read, and never run.
#pragma once

#include "probes/ecosystems/ecosystem.h"

namespace ortvet {

/// Fails, and says what to give instead, if this program cannot be judged by the library that it gets.
Result<> check_uses_runtime(const Host& host, const std::string& path);

/// Adds the application. Returns the runtime's library, if the program would start and load one.
std::optional<std::string> describe_executable(const LinkageScope& scope, Environment& environment);

/// A child that finds libraries as the program would.
OpenRuntime open_for_executable(const Host& host, Target target, const std::string& library);

}  // namespace ortvet
