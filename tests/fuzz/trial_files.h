// The files that `ortvet try` reads: a model's inputs, and the user's tensors.
#pragma once

#include "core/strings.h"

namespace ortvet {

bool check_outline(std::string_view bytes);
Strings outline_seeds();

bool check_tensor_file(std::string_view bytes);
Strings tensor_seeds();

}  // namespace ortvet
