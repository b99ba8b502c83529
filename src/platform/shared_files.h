// Files that ortvet leaves for other programs to load.
#pragma once

#include "core/embedded.h"
#include "core/result.h"

namespace ortvet {

/// Makes sure that the directory has these files, and that every user who can reach it can read them. A file
/// that is there already is kept, so the directory's name must depend on the contents. Fails if another user
/// could change the files, or if the system would refuse to run code from there.
Result<> publish_files(const std::string& folder, const EmbeddedFiles& files);

}  // namespace ortvet
