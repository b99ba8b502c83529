// The records that the hooks of `ortvet run` leave. A watched program can write anything there.
#pragma once

#include "core/strings.h"

namespace ortvet {

bool check_hook_records(std::string_view bytes);
Strings hook_record_seeds();

}  // namespace ortvet
