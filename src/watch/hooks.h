// Puts the hooks where a program can load them.
#pragma once

#include "core/result.h"
#include "platform/variables.h"

namespace ortvet {

/// Whether this ortvet can watch a runtime outside Python.
bool has_native_hook();

/// The variables that the hooks record, so that the environment can be checked as the program had it.
Strings watched_variables();

/// Returns the program's variables. The hooks then write to the directory `records`.
Result<Variables> install_hooks(Variables variables, const std::string& records);

/// Takes the hooks out of the value of a variable that a hook recorded.
std::string without_hooks(const std::string& list);

}  // namespace ortvet
