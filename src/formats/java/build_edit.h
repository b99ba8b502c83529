// Changes a dependency in a pom.xml or a Gradle script. An edit changes as little as it can, and fails if the
// file is not written as it expects.
#pragma once

#include "core/result.h"
#include "ortvet/operation.h"

namespace ortvet {

Result<std::string> edit_manifest(std::string_view bytes, const EditJavaDependency& edit);

/// The lines that declare the edit's package with this version, or that exclude the package.
Strings declaration_lines(const EditJavaDependency& edit, const std::string& version);

}  // namespace ortvet
