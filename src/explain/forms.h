// Takes error lines apart with the forms of log_forms.toml, and decodes the error codes in them.
#pragma once

#include "knowledge/knowledge.h"

namespace ortvet {

/// Adds the pattern's named groups to `values` if it occurs in the text. An empty pattern always does.
bool occurs(const std::string& pattern, std::string_view text, LogValues& values);

/// Applies the forms in their order. A value that is already there stays.
void apply_forms(const std::vector<LogForm>& forms, std::string_view text, LogValues& values);

/// Adds what a line says: its level, status, source, provider, phase, error code and so on.
void add_line_values(std::string_view line, const Knowledge& knowledge, LogValues& values);

}  // namespace ortvet
