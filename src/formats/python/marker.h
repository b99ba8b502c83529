// Environment markers (PEP 508), such as `python_version < "3.11" and sys_platform == "linux"`.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "formats/python/wheel_tag.h"

namespace ortvet {

/// The values of "extra", "extras" and "dependency_groups" may be several names, separated by commas.
using MarkerValues = std::map<std::string, std::string, std::less<>>;

/// Empty if the marker is malformed, or names a value that is not given. No marker at all is true.
std::optional<bool> evaluate_marker(std::string_view marker, const MarkerValues& values);

/// For the interpreter that this tag describes.
MarkerValues marker_values(const WheelTag& tag, const std::string& python_version);

bool is_marker(std::string_view marker);

}  // namespace ortvet
