#pragma once

#include "formats/project/lock.h"
#include "ortvet/report.h"

namespace ortvet {

/// What a report without errors says about a lock, or about an installer's answer. It has no full stop.
std::string what_lock_installs(const Report& report, const Lock& lock);

}  // namespace ortvet
