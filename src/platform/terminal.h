#pragma once

#include <cstdio>
#include <memory>
#include <string_view>

namespace ortvet {

/// While it lives, Windows' console shows UTF-8 and colours.
class ConsoleModes {
 public:
  ConsoleModes();
  ConsoleModes(const ConsoleModes&) = delete;
  ConsoleModes& operator=(const ConsoleModes&) = delete;

 private:
  std::shared_ptr<void> restore_;
};

/// To stdout or stderr, at once, and with line ends as they are. After a failure, `system_error` tells why.
bool write_to(std::FILE* stream, std::string_view text);

bool is_terminal(std::FILE* stream);

/// In columns, or 0 if the stream is no terminal.
int terminal_width(std::FILE* stream);

}  // namespace ortvet
