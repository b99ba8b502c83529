// A child runs in a job object. Windows kills every process in the job when the job's last handle closes. So
// no descendant is left running, even if ortvet is killed.
#include <array>

#include "platform/child.h"
#include "platform/files.h"
#include "platform/windows/launch.h"

namespace ortvet {
namespace {

constexpr DWORD kPollMs = 10;
constexpr DWORD kEndingMs = 2000;

struct Pipe {
  Descriptor reading;
  Descriptor writing;

  bool open(std::size_t room) {
    HANDLE from = nullptr;
    HANDLE to = nullptr;
    if (CreatePipe(&from, &to, nullptr, static_cast<DWORD>(room)) == 0) return false;
    reading = owned(from);
    writing = owned(to);
    return true;
  }

  /// Reads the available bytes without waiting. Returns their number.
  std::size_t drain(std::string& kept) const {
    DWORD waiting = 0;
    if (PeekNamedPipe(handle_of(reading), nullptr, 0, nullptr, &waiting, nullptr) == 0 || waiting == 0)
      return 0;
    std::string block(waiting, '\0');
    block.resize(reading.read(block.data(), block.size()).value_or(0));
    keep_output(kept, block);
    return block.size();
  }
};

/// The child gets these three handles and no other. If a job is given, the child is in the job from its first
/// instruction.
Result<Descriptor> start(const Command& command, std::array<HANDLE, 3> streams, HANDLE job) {
  const std::string& program = command.arguments.front();
  if (command.user)
    return fail("cannot become the user {}: Windows does not allow that; run ortvet as that user",
                command.user->name);
  if (!is_folder(command.cwd)) return fail("cannot enter {}: it is no folder", command.cwd);
  std::wstring variables;
  for (const std::string& entry : child_variables(command.variables)) variables += wide(entry) + L'\0';
  for (HANDLE stream : streams) SetHandleInformation(stream, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);

  SIZE_T size = 0;
  InitializeProcThreadAttributeList(nullptr, 2, 0, &size);
  std::vector<std::uintptr_t> room((size / sizeof(std::uintptr_t)) + 1);
  STARTUPINFOEXW startup{.StartupInfo = {.cb = sizeof(startup),
                                         .dwFlags = STARTF_USESTDHANDLES,
                                         .hStdInput = streams[0],
                                         .hStdOutput = streams[1],
                                         .hStdError = streams[2]},
                         .lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(room.data())};
  const auto set = [&](DWORD_PTR attribute, HANDLE* handles, std::size_t count) {
    return UpdateProcThreadAttribute(startup.lpAttributeList, 0, attribute, static_cast<void*>(handles),
                                     count * sizeof(HANDLE), nullptr, nullptr) != 0;
  };
  constexpr DWORD_PTR kJobList = 0x2000D;
  // Some programs cannot find their own files when their path is in the long form.
  const std::wstring file = wide(program).size() < MAX_PATH ? wide(program) : long_path(program);
  std::wstring line = command_line(command.arguments);
  PROCESS_INFORMATION child{};
  const bool started =
      InitializeProcThreadAttributeList(startup.lpAttributeList, 2, 0, &size) != 0 &&
      set(PROC_THREAD_ATTRIBUTE_HANDLE_LIST, streams.data(), streams[1] == streams[2] ? 2 : 3) &&
      (job == nullptr || set(kJobList, &job, 1)) &&
      CreateProcessW(
          file.c_str(), line.data(), nullptr, nullptr, TRUE,
          EXTENDED_STARTUPINFO_PRESENT | CREATE_UNICODE_ENVIRONMENT | (job != nullptr ? CREATE_NO_WINDOW : 0),
          variables.data(), wide(command.cwd).c_str(), &startup.StartupInfo, &child) != 0;
  const Error error = system_error("cannot run " + program);
  DeleteProcThreadAttributeList(startup.lpAttributeList);
  if (!started) return error;
  CloseHandle(child.hThread);
  return owned(child.hProcess);
}

}  // namespace

std::string Outcome::signal_name() const {
  static const std::map<DWORD, std::string> kNames = {
      {0xC0000005, "STATUS_ACCESS_VIOLATION"},     {0xC000001D, "STATUS_ILLEGAL_INSTRUCTION"},
      {0xC000007B, "STATUS_INVALID_IMAGE_FORMAT"}, {0xC00000FD, "STATUS_STACK_OVERFLOW"},
      {0xC0000135, "STATUS_DLL_NOT_FOUND"},        {0xC0000139, "STATUS_ENTRYPOINT_NOT_FOUND"},
      {0xC0000142, "STATUS_DLL_INIT_FAILED"},      {0xC0000374, "STATUS_HEAP_CORRUPTION"},
      {0xC0000409, "STATUS_STACK_BUFFER_OVERRUN"}};
  const auto found = kNames.find(static_cast<DWORD>(code));
  return found == kNames.end() ? "an exception" : found->second;
}

std::string Outcome::signal_meaning() const { return fmt::format("0x{:08X}", static_cast<DWORD>(code)); }

Result<Outcome> run_child(const Command& command) {
  // Children inherit this error mode. Otherwise a missing DLL or a crash opens a dialog, which nobody closes.
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
  const Descriptor job = owned(CreateJobObjectW(nullptr, nullptr));
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags =
      JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
  Pipe in;
  Pipe out;
  Pipe err;
  // All the input fits into its pipe, so a child that never reads cannot block us.
  if (!job ||
      SetInformationJobObject(handle_of(job), JobObjectExtendedLimitInformation, &limits, sizeof(limits)) ==
          0 ||
      !in.open(command.input.size() + 4096) || !out.open(kMiB) || !err.open(kMiB) ||
      !in.writing.write(command.input))
    return system_error("cannot run " + command.arguments.front());
  in.writing.close();
  const auto child =
      start(command, {handle_of(in.reading), handle_of(out.writing), handle_of(err.writing)}, handle_of(job));
  ORTVET_TRY(child);

  Outcome outcome;
  std::size_t total = 0;
  bool ended = false;
  bool is_over_limit = false;
  bool cut_short = false;
  for (std::size_t got = 0; !ended && !cut_short; total += got) {
    ended = WaitForSingleObject(handle_of(*child), got > 0 ? 0 : kPollMs) == WAIT_OBJECT_0;
    got = out.drain(outcome.out) + err.drain(outcome.err);
    if (command.memory_limit && QueryInformationJobObject(handle_of(job), JobObjectExtendedLimitInformation,
                                                          &limits, sizeof(limits), nullptr) != 0) {
      outcome.peak_memory = static_cast<std::int64_t>(limits.PeakJobMemoryUsed);
      is_over_limit = outcome.peak_memory > command.memory_limit;
    }
    cut_short = is_over_limit || total + got > kOutputCap || Clock::now() >= command.deadline ||
                command.stop.stop_requested();
  }
  if (ended) outcome = with_status(std::move(outcome), *child);
  if (!ended) outcome.end = end_of_killed_child(is_over_limit, total);
  TerminateJobObject(handle_of(job), 1);
  WaitForSingleObject(handle_of(*child), kEndingMs);
  for (std::string* text : {&outcome.out, &outcome.err}) {
    // ONNX Runtime logs in UTF-16 here.
    std::erase(*text, '\0');
    std::erase(*text, '\r');
  }
  return outcome;
}

Result<Outcome> run_attached(const Command& command) {
  const Descriptor nothing = open_shared("NUL", GENERIC_READ);
  // Unlike ignoring Ctrl-C, a handler is not inherited.
  PHANDLER_ROUTINE leave_to_child = [](DWORD event) -> BOOL { return event == CTRL_C_EVENT; };
  HANDLE errors = GetStdHandle(STD_ERROR_HANDLE);
  const auto child = start(command, {handle_of(nothing), errors, errors}, nullptr);
  ORTVET_TRY(child);
  SetConsoleCtrlHandler(leave_to_child, TRUE);
  {
    const std::stop_callback end_it(command.stop, [&] { TerminateProcess(handle_of(*child), 1); });
    WaitForSingleObject(handle_of(*child), INFINITE);
  }
  SetConsoleCtrlHandler(leave_to_child, FALSE);
  return with_status({}, *child);
}

}  // namespace ortvet
