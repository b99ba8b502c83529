// Which extras of the installed packages are in use. Installers do not record that.
#pragma once

#include "packages/inventory.h"

namespace ortvet {

/// By package: what its extras in use require of this interpreter. An extra is in use if the project's
/// manifest or another package asks for it. An extra that adds ONNX Runtime, such as rembg's `cpu`, is also
/// in use if all its packages are installed.
std::map<std::string, std::vector<Requirement>> requirements_of_extras(const Inventory& inventory);

}  // namespace ortvet
