// The one table of routes.
#pragma once

#include "http/route.h"

namespace ortvet {

std::vector<Route> daemon_routes();
std::vector<Route> hub_routes();

}  // namespace ortvet
