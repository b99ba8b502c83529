// Quoting, for a POSIX shell and for PowerShell.
#pragma once

#include <string>

#include "core/strings.h"
#include "ortvet/fields.h"

namespace ortvet {

/// `dockerfile` only describes a report's commands. The commands in its RUN lines are quoted for `posix`.
ORTVET_ENUM(Shell, posix, powershell, dockerfile)

/// Quotes the text so that the shell reads it as one word, whatever it contains.
std::string shell_word(Shell shell, std::string_view text);

/// Quotes a command line. The first word is the program.
std::string shell_line(Shell shell, const Strings& words);

/// Like `shell_line`, but the shell expands each `${NAME}` and `$(nproc)`. Only for words from the user's own
/// goal or from knowledge.
std::string expanding_line(Shell shell, const Strings& words);

/// A shell word that expands to the files that match a pattern with one `*`.
std::string shell_glob(Shell shell, std::string_view pattern);

std::string set_variable(Shell shell, const std::string& name, const std::string& quoted_value);
/// Prepends a directory to a variable such as PATH.
std::string prepend_path(Shell shell, const std::string& name, const std::string& quoted_folder);
std::string expanding_word(Shell shell, std::string_view text);

}  // namespace ortvet
