// Words the fixes for a lock. A pip command would not change the lock, so each fix names the manager's own
// way.
#pragma once

#include "checks/check_context.h"

namespace ortvet {

/// Replaces the `needs` of the issues that the lock causes with advice.
void advise_on_lock(const CheckContext& context, const Lock& lock, Issues& issues);

}  // namespace ortvet
