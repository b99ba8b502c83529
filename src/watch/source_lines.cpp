#include "watch/source_lines.h"

#include "formats/binary/elf.h"
#include "watch/session_record.h"

namespace ortvet {
namespace {

constexpr std::size_t kMaxLookups = 16;
constexpr std::chrono::seconds kLookupTime{2};
/// A program that is not position-independent has the load address 0, and its code starts below this.
constexpr std::int64_t kFixedAddresses = 16 * kMiB;

}  // namespace

std::optional<std::string> SourceLines::at(const std::map<std::int64_t, std::string>& libraries,
                                           std::int64_t return_address) {
  auto found = libraries.upper_bound(return_address);
  if (found == libraries.begin()) return std::nullopt;
  const auto& [base, path] = *--found;
  const std::int64_t offset = return_address - 1 - base;
  // Code that was compiled while the program ran, as in .NET, is in no file.
  if (const auto info = host_.files->stat(path);
      info && offset > info->size + (base == 0 ? kFixedAddresses : 0))
    return std::nullopt;
  const auto [entry, is_new] = known_.try_emplace({path, offset}, base_name(path));
  if (is_new && known_.size() <= kMaxLookups) entry->second = look_up(path, offset);
  return entry->second;
}

std::string SourceLines::look_up(const std::string& path, std::int64_t offset) const {
  const auto program = host_.files->find_on_path("addr2line", host_.variables);
  if (!program || !find_elf_section(host_.files->read_at(path), ".debug_line")) return base_name(path);
  Command command = host_.command({*program, "--inlines", "--exe", path, fmt::format("{:#x}", offset)});
  command.deadline = Clock::now() + kLookupTime;
  for (const std::string& line : split(host_.run(command).value_or({}).out, "\n")) {
    const std::string place = line.substr(0, line.find(" (discriminator"));
    // A binding's inline functions come before their caller. A line in a binding would not help the user.
    const bool is_binding = base_name(place).starts_with("onnxruntime_") ||
                            passes_through(place, ".cargo/registry") || passes_through(place, "pkg/mod") ||
                            place.starts_with("/rustc/");
    if (!contains(place, "?") && !is_binding) return short_path(place, host_.cwd);
  }
  return base_name(path);
}

}  // namespace ortvet
