// Reads the profile that ONNX Runtime writes for a session.
//
// The file looks like JSON, but some releases do not escape the names of nodes. So it is read by lines: each
// line is one event.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ortvet {

struct ProfiledNode {
  std::string name;
  std::string op;
  std::string provider;
  /// The sum, if the node ran several times in a loop.
  std::int64_t microseconds = 0;
  /// These are false, or 0, in releases that do not record types and sizes.
  bool takes_only_integers = false;
  bool uses_half_precision = false;
  std::int64_t output_bytes = 0;
};

/// The nodes of the last complete run, in order.
std::vector<ProfiledNode> read_profile(std::string_view text);

}  // namespace ortvet
