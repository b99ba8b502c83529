// The interface between process.cpp and each system's own implementation.
#pragma once

#include "platform/process.h"

namespace ortvet {

/// As `run_process`, but it fails for an image that cannot be run from memory.
Result<Outcome> run_child(const Command& command);

/// "NAME=value" for each variable that a child gets.
Strings child_variables(Variables variables);

/// Appends to a stream's captured text, and keeps only the end.
void keep_output(std::string& kept, std::string_view more);

/// Why ortvet killed a child that had written this many bytes.
Outcome::End end_of_killed_child(bool is_over_memory_limit, std::size_t output_size);

}  // namespace ortvet
