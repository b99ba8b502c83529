#pragma once

#include <vector>

#include "knowledge/knowledge.h"
#include "ortvet/environment.h"
#include "platform/file_system.h"

namespace ortvet {

/// Whether this package's release can decide whether ONNX Runtime works.
bool affects_runtime(const std::string& name, const Knowledge& knowledge);

/// Every distribution in the directories, in their order and then by name. Only files are read, so a broken
/// import hides nothing.
std::vector<Package> read_packages(const FileSystem& files, const Strings& folders,
                                   const Knowledge& knowledge);

}  // namespace ortvet
