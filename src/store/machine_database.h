// The database of a daemon and its agent, which must go on answering when their disk does not.
#pragma once

#include "store/database.h"

namespace ortvet {

/// One that is newer, or another program's, is refused. One that is damaged, read-only or on a full disk is
/// left as it is, and tried again at each use, which until then fails with the reason.
Result<std::unique_ptr<Database>> open_machine_database(const std::string& path);

}  // namespace ortvet
