#include "probes/runtime/child_failure.h"

#include <charconv>

#include "formats/text/encoding.h"
#include "probes/context.h"

namespace ortvet {
namespace {

constexpr std::size_t kKept = 6000;
constexpr std::string_view kHexDigits = "0123456789abcdef";

/// The length of the text at the start that differs between runs, or 0.
std::size_t noise_length(std::string_view text) {
  const auto run_of = [&](std::size_t from, std::string_view characters) {
    return std::min(text.find_first_not_of(characters, from), text.size());
  };
  if (text.starts_with("\x1b[")) return std::min(run_of(2, "0123456789;") + 1, text.size());
  if (text.starts_with("0x")) return run_of(2, kHexDigits) >= 10 ? run_of(2, kHexDigits) : 0;
  // CUDA's errors give an uninitialised device number, and thread errors give the thread's id.
  for (const std::string_view label : {"GPU=", "thread: "}) {
    if (text.starts_with(label)) return run_of(label.size(), "-0123456789");
  }
  constexpr std::string_view kTime = "0000-00-00 00:00:00";
  const auto fits = [](char shape, char c) { return shape == '0' ? is_digit(c) : shape == c; };
  return std::ranges::equal(kTime, text.substr(0, kTime.size()), fits) ? run_of(kTime.size(), "0123456789., ")
                                                                       : 0;
}

/// faulthandler writes what is not ASCII as \xe9, \u74b0 or \U0001f600.
std::string unescaped(std::string_view text) {
  std::string path;
  while (!text.empty()) {
    const std::size_t digits = text.starts_with("\\x")   ? 2
                               : text.starts_with("\\u") ? 4
                               : text.starts_with("\\U") ? 8
                                                         : 0;
    std::uint32_t point = 0;
    if (digits > 0 && text.size() >= digits + 2 &&
        std::from_chars(text.begin() + 2, text.begin() + 2 + digits, point, 16).ec == std::errc()) {
      // In the C locale, a surrogate stands for one byte.
      if ((point & 0xFF80U) == 0xDC80) {
        path += static_cast<char>(point);
      } else {
        append_utf8(path, point);
      }
      text.remove_prefix(digits + 2);
    } else {
      path += text.front();
      text.remove_prefix(1);
    }
  }
  return path;
}

/// faulthandler prints `File "path", line N in name` for each frame, innermost first.
Strings crash_frames(const FileSystem& files, std::string_view output) {
  Strings frames;
  const auto start = output.rfind(kWindows ? "Windows fatal exception" : "Fatal Python error");
  if (start == std::string_view::npos) return frames;
  for (const std::string& line : split(output.substr(start), "\n")) {
    if (const std::string file = text_after(line, "File \"", "\""); is_absolute(file))
      add_once(frames, is_windows_path(file) && files.is_file(file) ? file : unescaped(file));
  }
  return frames;
}

}  // namespace

std::string stable_output(std::string_view text) {
  text.remove_prefix(text.size() - std::min(text.size(), 8 * kKept));
  std::string stable;
  while (!text.empty()) {
    const std::size_t noise = noise_length(text);
    if (noise == 0) stable += text.front();
    if (noise > 0 && text.starts_with("0x")) stable += "0x...";
    text.remove_prefix(std::max<std::size_t>(noise, 1));
  }
  stable = without_credentials(stable);
  // Frames of Python's import machinery and of the probe are most of a crash report, and say nothing.
  std::string kept;
  for (std::string_view rest = stable; !rest.empty();) {
    const std::string_view line = rest.substr(0, std::min(rest.find('\n'), rest.size() - 1) + 1);
    if (!trim(line).starts_with("File \"<")) kept += line;
    rest.remove_prefix(line.size());
  }
  return std::string(trim(std::string_view(kept).substr(kept.size() - std::min(kept.size(), kKept))));
}

void mark_sandbox_failure(Failure& failure) {
  for (const char* sign :
       {"Read-only file system", "Operation not permitted", "Address family not supported"}) {
    const std::string line = line_with(failure.message + "\n" + failure.output, sign);
    if (!line.empty() && !failure.inconclusive())
      failure = {.kind = "sandbox",
                 .message = "ortvet's own service sandbox may be what stopped it: " + line};
  }
}

Failure failure_of(const FileSystem& files, const Outcome& outcome, std::string_view output,
                   std::chrono::seconds timeout) {
  switch (outcome.end) {
    case Outcome::End::timed_out:
      return {.kind = "timeout", .message = fmt::format("it did not finish within {} s", timeout.count())};
    case Outcome::End::flooded:
      return {.kind = "flood", .message = "it " + outcome.describe()};
    case Outcome::End::over_memory_limit:
      return {.kind = "memory", .message = "it " + outcome.describe()};
    case Outcome::End::signalled:
      return {"crash", outcome.signal_name(), "it " + outcome.describe(), crash_frames(files, output),
              stable_output(output)};
    case Outcome::End::exited:
      break;
  }
  return {.kind = "exit",
          .message = "it " + outcome.describe() + " before it answered",
          .output = stable_output(output)};
}

}  // namespace ortvet
