// What the kernel gave this process at its start.
#pragma once

#include "system.h"

/// The list of "NAME=value" ends with a null pointer.
extern char** variables;

/// The number of bytes in a page of memory.
extern Word page_size;

/// Empty if the variable is not set.
const char* variable(const char* name_and_equals);

/// The path of the main program, which the loader leaves empty.
const char* program_path(void);

/// Runs the same program in this process, with one variable replaced by `entry`. A null entry removes the
/// variable. Returns only if that is not possible.
void start_again(const char* name_and_equals, char* entry);
