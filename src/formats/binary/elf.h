// Reads what an ELF file says about itself, without loading it. It works on any host, for any CPU.
#pragma once

#include <map>
#include <optional>

#include "core/result.h"
#include "core/strings.h"
#include "formats/binary/bytes.h"

namespace ortvet {

struct Elf {
  /// Spelled as in wheel tags: "x86_64", "aarch64", "armv7l", "i686".
  std::string architecture;
  /// The program loader, such as "/lib/ld-musl-x86_64.so.1".
  std::string interpreter;
  std::string soname;
  Strings needed;
  /// As written, with "$ORIGIN".
  std::optional<std::string> rpath;
  std::optional<std::string> runpath;
  /// The required symbol versions, by library.
  std::map<std::string, Strings> versions_needed;
  Strings versions_defined;
  bool executable_stack = false;
};

Result<Elf> read_elf(const ReadAt& read);
/// The parts of a file that `read_elf` is likely to read, judging by the file's first bytes.
std::vector<FileSection> elf_linking_parts(std::string_view start);

std::optional<FileSection> find_elf_section(const ReadAt& read, std::string_view name);

}  // namespace ortvet
