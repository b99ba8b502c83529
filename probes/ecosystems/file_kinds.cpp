#include "probes/ecosystems/file_kinds.h"

#include "archives/pyinstaller.h"
#include "formats/binary/elf.h"
#include "formats/binary/pe.h"
#include "formats/text/pattern.h"

namespace ortvet {

namespace {

using namespace std::string_view_literals;

bool is_mach_o(std::string_view start) {
  return start.starts_with("\xCF\xFA\xED\xFE") || start.starts_with("\xCA\xFE\xBA\xBE\0"sv);
}

std::optional<std::string> advice_for_archive(const std::string& name, std::string_view start) {
  const auto starts_with_any = [&](std::initializer_list<std::string_view> signs) {
    return std::ranges::any_of(signs, [&](std::string_view sign) { return start.starts_with(sign); });
  };
  if (start.starts_with("PK\3\4")) {
    if (name.ends_with(".whl"))
      return "is a Python wheel; give it with --install, or install it and use --python";
    if (name.ends_with(".nupkg"))
      return "is a NuGet package; give the program that `dotnet publish` writes with --program";
    if (name.ends_with(".aar") || name.ends_with(".apk"))
      return "is for Android, which ortvet does not judge";
    if (name.ends_with(".jar") || name.ends_with(".war")) return "is a jar; give it with --library";
  }
  if (starts_with_any({"PK\3\4", "\x1F\x8B", "\xFD\x37zXZ", "\x28\xB5\x2F\xFD", "BZh", "!<arch>\ndebian"}) ||
      name.ends_with(".tar"))
    return "is an archive; unpack it, and give the library or the program in it";
  if (start.starts_with("!<arch>"))
    return "is a static library or an import library, which cannot be loaded; give the shared library";
  if (start.starts_with("\0asm"sv)) return "is WebAssembly for onnxruntime-web, which ortvet does not judge";
  return std::nullopt;
}

}  // namespace

bool has_python_name(const std::string& path) {
  static const Pattern kName(
      R"(^(?:python|pypy|graalpy|platform-python|py)(?:[\d.]*[wtmdu]*|[\d.]*-(?:dbg|debug|32|intel64))(?:\.exe)?$)");
  return kName.find(base_name(path)).has_value();
}

std::optional<std::string> advice_for_library(const FileSystem& files, const std::string& path) {
  const std::string name = lower(base_name(path));
  const std::string start = files.read(path, 16).value_or("");
  if (auto advice = advice_for_archive(name, start)) return advice;
  if (name.starts_with("onnxruntime_pybind11_state"))
    return "is the module for Python; give its environment with --python";
  if (contains(name, "onnxruntime4j_jni"))
    return "is the Java binding; give the jar, or the runtime's library beside it";
  if (name.starts_with("microsoft.ml."))
    return "is the .NET binding; give the program beside it with --program";
  if (name.ends_with(".h") || name.ends_with(".pdb") || name.ends_with(".pc") || name.ends_with(".cmake") ||
      name.ends_with(".onnx"))
    return "is not a library; give the runtime's shared library, or its directory";
  // A file with this system's name for a library and another's content is a finding.
  const auto is_for = [&](const char* system) {
    return fmt::format("is a library for {0}; run ortvet on {0} to check it", system);
  };
  if (!kWindows && name.ends_with(".dll") && read_pe(files.read_at(path))) return is_for("Windows");
  if (!kMacos && name.ends_with(".dylib") && is_mach_o(start)) return is_for("macOS");
  if (!files.is_linux() && contains(name, ".so") && start.starts_with("\177ELF")) return is_for("Linux");
  return std::nullopt;
}

std::optional<std::string> advice_for_program(const FileSystem& files, const std::string& path) {
  const std::string name = lower(base_name(files.real_path(path)));
  const std::string start = files.read(path, 16).value_or("");
  if (auto advice = advice_for_archive(name, start)) return advice;
  if (has_python_name(name)) return "is a Python; give it with --python";
  if (is_in(replace_all(name, ".exe", ""), {"node", "java", "dotnet"}))
    return "runs other programs; give the project with --project, the jar with --library, or the .NET "
           "program with --program";
  if (is_mach_o(start))
    return "is a macOS program, whose imports ortvet does not read; give its library with --library";
  if (name.starts_with("libonnxruntime.") || name == "onnxruntime.dll")
    return "is ONNX Runtime itself; give it with --library";
  if (start.starts_with("\177ELF") && !files.is_linux())
    return "is a Linux program; run ortvet on Linux to check it";
  if (start.starts_with("\177ELF") || start.starts_with("MZ")) return std::nullopt;
  return "is not an ELF or PE executable. For a script, give its project with --project, or use `ortvet run "
         "-- SCRIPT`";
}

std::optional<std::string> advice_for_python(const FileSystem& files, const std::string& path) {
  constexpr std::size_t kSmallFile = 256 * kKiB;
  const std::string start = files.read(path, kSmallFile).value_or("");
  const bool is_binary = start.starts_with("\177ELF") || start.starts_with("MZ") || is_mach_o(start);
  if (is_binary && is_bundle(ArchiveSource::of_file(files, path)))
    return "is an application that PyInstaller made, and not a Python; give it with --program";
  if (has_python_name(path) || has_python_name(files.real_path(path))) return std::nullopt;
  if (is_binary) {
    // A Python under another name is a small program that only calls its library.
    if (start.size() < kSmallFile && contains(start, "Py_BytesMain")) return std::nullopt;
    return "is not a Python interpreter; if it is a program that uses ONNX Runtime, give it with --program";
  }
  // Python, then only options, then the script's own arguments.
  static const Pattern kHandOver(R"((?:python|pypy)[\w.}]*["']?(?:[ \t]+-[a-bd-ln-z]\w*)*[ \t]+"?\$\{?@)");
  if (start.starts_with("#!") && kHandOver.find(start)) return std::nullopt;
  return "is not a Python interpreter, nor a script that passes its arguments to one; give the Python that "
         "runs it";
}

}  // namespace ortvet
