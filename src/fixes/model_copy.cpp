#include "fixes/model_copy.h"

#include <fmt/format.h>

namespace ortvet {
namespace {

/// The parts of the file before and between the dropped imports.
std::vector<ByteRange> kept_ranges(const CopyModel& copy) {
  std::vector<ByteRange> kept;
  std::uint64_t start = 0;
  for (const ByteRange& dropped : copy.dropped_imports) {
    if (dropped.start > start) kept.push_back({start, dropped.start});
    start = dropped.end;
  }
  return kept;
}

std::string posix_copy(const CopyModel& copy, const std::string& from, const std::string& to) {
  Strings parts;
  for (const ByteRange& range : kept_ranges(copy)) {
    const std::string head = fmt::format("head -c {} -- {}", range.end, from);
    parts.push_back(range.start == 0 ? head : fmt::format("{} | tail -c {}", head, range.end - range.start));
  }
  parts.push_back(copy.dropped_imports.empty()
                      ? "cat -- " + from
                      : fmt::format("tail -c +{} -- {}", copy.dropped_imports.back().end + 1, from));
  if (copy.ir_version) parts.push_back(fmt::format(R"(printf '\010\{:03o}')", *copy.ir_version));
  return fmt::format("{{ {}; }} > {}", join(parts, "; "), to);
}

std::string powershell_copy(const CopyModel& copy, const std::string& from, const std::string& to) {
  Strings parts{fmt::format("Copy-Item -LiteralPath {} -Destination {}", from, to)};
  if (!copy.dropped_imports.empty()) {
    // .NET does not know PowerShell's working directory, so it gets a whole path.
    parts.push_back(fmt::format("$path = Convert-Path -LiteralPath {}", to));
    parts.emplace_back("$bytes = [IO.File]::ReadAllBytes($path); $copy = [IO.File]::Create($path)");
    for (const ByteRange& range : kept_ranges(copy))
      parts.push_back(fmt::format("$copy.Write($bytes, {}, {})", range.start, range.end - range.start));
    parts.push_back(fmt::format("$copy.Write($bytes, {0}, $bytes.Length - {0}); $copy.Close()",
                                copy.dropped_imports.back().end));
  }
  if (copy.ir_version)
    parts.push_back(fmt::format(
        R"x(Add-Content -LiteralPath {} -NoNewline -Encoding ascii -Value "$([char]8)$([char]{})")x", to,
        *copy.ir_version));
  return join(parts, "; ");
}

}  // namespace

std::string copy_command(const CopyModel& copy, Shell shell) {
  const std::string& model = copy.model;
  const std::string stem = model.ends_with(".onnx") ? model.substr(0, model.size() - 5) : model;
  const std::string name =
      copy.ir_version ? fmt::format("{}.ir{}.onnx", stem, *copy.ir_version) : stem + ".trimmed.onnx";
  return (shell == Shell::posix ? posix_copy : powershell_copy)(copy, shell_word(shell, model),
                                                                shell_word(shell, name));
}

}  // namespace ortvet
