// What the table of wheels says about the package that an installer's log names.
#pragma once

#include "knowledge/knowledge.h"

namespace ortvet {

/// Adds {wheel_release}, {wheel_pythons} and {wheel_systems} for the pinned release or else the newest, and
/// {nearest}, the nearest other release that has a wheel for as much of the setting as the log shows.
/// {wheel_lacks} is "release", "system", "python" or "platform" if the log shows what the release lacks.
/// {newest} becomes {too_old} if it is outside {bounds}. With {none}, the installer saw no release at all.
void add_wheel_values(const WheelsTable& wheels, LogValues& values);

}  // namespace ortvet
