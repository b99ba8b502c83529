// A source build of ONNX Runtime that a user is about to start.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/strings.h"
#include "ortvet/fields.h"

namespace ortvet {

/// The tools that a command can name. The first word says what kind of program each is.
inline constexpr std::array kNamedTools{"cc", "c++", "c++ for nvcc", "cmake", "protoc"};

struct BuildFlag {
  /// The name includes the dashes. Empty for words that come before any flag.
  std::string name;
  Strings values;
  bool operator==(const BuildFlag&) const = default;
};

struct BuildCommand {
  /// "./build.sh", or "python3" and "tools/ci_build/build.py". Empty where only flags were given.
  Strings program;
  std::vector<BuildFlag> flags;
  /// Set before the program, such as CC.
  std::map<std::string, std::string> variables;
  /// The directory of a leading `cd`.
  std::string folder;
  bool sudo = false;
  bool operator==(const BuildCommand&) const = default;

  /// If a flag is repeated, the last one is returned.
  const BuildFlag* find(std::string_view name) const;
  /// Empty if the flag is absent or has no value.
  std::string value(std::string_view name) const;
  /// The value of a NAME=VALUE under --cmake_extra_defines.
  std::optional<std::string> define(std::string_view name) const;
  /// The directory that the flag names, or else the directory in this command's variable.
  std::string home(std::string_view flag, const std::string& variable) const;
  /// The program that the command names for one of kNamedTools. Empty if it names none.
  std::string named_tool(std::string_view tool) const;
};

/// A build directory that CMake has configured.
struct CMakeCache {
  std::string directory;
  std::string generator;
  /// It was configured under another path.
  bool is_moved = false;
};

/// What a checkout's own files say.
struct Checkout {
  /// The oldest "cmake", "gcc", "python" and "cuda" that the checkout accepts.
  std::map<std::string, std::string> floors;
  /// Each flag, and how many values it takes: '0', '1', '?', '+' or '*'.
  std::map<std::string, char> flags;
  /// The lines of cmake/deps.txt that the build uses.
  std::string downloads;
  std::optional<std::int64_t> free_bytes;
  /// Both are set only if the build needs what is missing.
  bool lacks_downloads = false;
  bool lacks_git = false;
  /// One for each of the command's configurations that was configured before.
  std::vector<CMakeCache> caches;
  /// The memory that `ulimit` allows each process of the build.
  std::optional<std::int64_t> process_memory_bytes;
};

struct BuildRequest {
  BuildCommand command;
  std::string version;
  std::optional<Checkout> checkout;
};

struct BuildSummary {
  std::string version;
  /// The command with every correction.
  std::string command;
  /// A pattern for the wheel file, if the build makes one.
  std::optional<std::string> wheel;
  ORTVET_FIELDS(version, command, wheel)
};

}  // namespace ortvet
