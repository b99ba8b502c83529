#include "probes/ecosystems/platforms.h"

#include "formats/binary/elf.h"
#include "formats/binary/pe.h"
#include "knowledge/accelerators.h"

namespace ortvet {

std::string platform_name(std::string_view system, std::string_view architecture) {
  static const std::map<std::string_view, std::string_view> kOwnWords{
      {"win", "windows"},   {"win32", "windows"}, {"win10", "windows"}, {"osx", "darwin"}, {"x64", "x86_64"},
      {"arm64", "aarch64"}, {"x86", "i686"},      {"ia32", "i686"},     {"arm", "armv7l"}};
  const auto own = [](std::string_view word) { return kOwnWords.contains(word) ? kOwnWords.at(word) : word; };
  return fmt::format("{} {}", own(system), own(architecture));
}

std::string platform_name(std::string_view joined) {
  return platform_name(text_after(joined, "", ".-"), joined.substr(joined.rfind('-') + 1));
}

std::string platform_of_program(const Host& host, const std::string& program) {
  const ReadAt read = host.files->read_at(program);
  const std::string architecture =
      kWindows ? read_pe(read).value_or({}).architecture : read_elf(read).value_or({}).architecture;
  return platform_name(lower(host.kernel().name), architecture.empty() ? host.architecture : architecture);
}

std::string own_library_name(const Host& host, const std::string& name) {
  return library_name_on(lower(host.kernel().name), name);
}

std::optional<std::string> damage_of_library(const FileSystem& files, const std::string& path) {
  const auto readable = [&]() -> Result<> {
    ORTVET_TRY(files.read(path, 1));
    if (files.is_linux()) ORTVET_TRY(read_elf(files.read_at(path)));
    if (kWindows) ORTVET_TRY(read_pe(files.read_at(path)));
    return {};
  };
  if (files.is_absent(path)) return base_name(path) + " does not exist";
  const auto read = readable();
  return read ? std::nullopt : std::optional(fmt::format("{}: {}", base_name(path), read.error().message));
}

}  // namespace ortvet
