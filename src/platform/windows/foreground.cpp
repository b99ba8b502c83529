#include "platform/foreground.h"

#include <atomic>

#include "platform/files.h"
#include "platform/windows/launch.h"

namespace ortvet {
namespace {

std::atomic<bool> was_interrupted = false;

/// The console sends Ctrl-C and Ctrl-Break to the program too.
BOOL WINAPI leave_to_program(DWORD event) {
  was_interrupted = true;
  return event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT ? TRUE : FALSE;
}

}  // namespace

Result<ProgramEnding> run_in_foreground(const Strings& arguments, const Variables& variables) {
  std::wstring block;
  for (const auto& [name, value] : variables) block += wide(fmt::format("{}={}", name, value)) + L'\0';
  // Windows itself would look in ortvet's directory first, and ortvet may be installed beside another Python.
  Strings words = arguments;
  if (base_name(words.front()) == words.front())
    words.front() = real_file_system()->find_on_path(words.front(), variables).value_or(words.front());
  std::wstring line = command_line(words);
  STARTUPINFOW startup{.cb = sizeof(startup),
                       .dwFlags = STARTF_USESTDHANDLES,
                       .hStdInput = GetStdHandle(STD_INPUT_HANDLE),
                       .hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE),
                       .hStdError = GetStdHandle(STD_ERROR_HANDLE)};
  PROCESS_INFORMATION child{};
  if (CreateProcessW(nullptr, line.data(), nullptr, nullptr, TRUE, CREATE_UNICODE_ENVIRONMENT, block.data(),
                     nullptr, &startup, &child) == 0)
    return system_error("cannot run " + arguments.front());
  CloseHandle(child.hThread);
  const Descriptor process = owned(child.hProcess);
  SetConsoleCtrlHandler(leave_to_program, TRUE);
  WaitForSingleObject(handle_of(process), INFINITE);
  SetConsoleCtrlHandler(leave_to_program, FALSE);
  return ProgramEnding{.outcome = with_status({}, process), .was_stopped = was_interrupted};
}

// On Windows, the exit status says it all.
void repeat_signal(const ProgramEnding& /*ending*/) {}

}  // namespace ortvet
