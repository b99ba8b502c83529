#include "platform/windows/launch.h"

namespace ortvet {

std::wstring command_line(const Strings& words) {
  std::string line;
  for (const std::string& word : words) {
    line += line.empty() ? "" : " ";
    if (!word.empty() && word.find_first_of(" \t\n\v\"") == std::string::npos) {
      line += word;
      continue;
    }
    line += '"';
    std::size_t backslashes = 0;
    for (const char c : word) {
      // Backslashes are special only before a quote.
      if (c == '"') line.append(backslashes + 1, '\\');
      backslashes = c == '\\' ? backslashes + 1 : 0;
      line += c;
    }
    line.append(backslashes, '\\') += '"';
  }
  return wide(line);
}

Outcome with_status(Outcome outcome, const Descriptor& process) {
  constexpr DWORD kFirstErrorStatus = 0xC0000000;
  DWORD status = 0;
  GetExitCodeProcess(handle_of(process), &status);
  // exit(-1) is not a Windows exception.
  const bool crashed = status >= kFirstErrorStatus && status < 0xFFFF0000;
  outcome.end = crashed ? Outcome::End::signalled : Outcome::End::exited;
  outcome.code = static_cast<int>(status);
  return outcome;
}

}  // namespace ortvet
