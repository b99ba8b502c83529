// What comes before and after toml++'s parser, for both versions of TOML.
#pragma once

#include <string_view>

#include "core/result.h"

namespace ortvet {

/// Decodes the bytes, and refuses text that would exhaust the parser's stack.
Result<std::string> checked_toml_text(std::string_view bytes);

Error toml_syntax_error(unsigned line, std::string_view what);

/// Where the string or the comment that starts the text ends.
std::size_t end_of_toml_text(std::string_view text);

}  // namespace ortvet
