// Writes operations as commands. No other code does.
#pragma once

#include "core/shell.h"
#include "fixes/installers/installer.h"

namespace ortvet {

/// The command for an operation that an installer or a project's manager carries out. Empty for any other
/// operation.
CommandLine installer_command(const Operation& operation);

/// A command that changes nothing, and fails if the operation would fail. Empty if no dry run is needed.
CommandLine dry_run_command(const Operation& operation);

/// A program and its arguments, to be run with no shell.
Strings arguments_of(const CommandLine& line);

/// The operation as one shell line. Empty for a ManualStep, and for an edit of a file.
std::string shell_text(const Operation& operation, Shell shell);
Strings shell_commands(const Operations& operations, Shell shell);

}  // namespace ortvet
