#pragma once

#include "http/route.h"

namespace ortvet {

/// OpenAPI 3.1.
Json openapi_document(const std::vector<Route>& routes, bool needs_token);

}  // namespace ortvet
