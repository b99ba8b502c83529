// Chooses the environments of a machine that a log may come from.
#pragma once

#include "ortvet/goal.h"
#include "ortvet/log.h"
#include "ortvet/snapshot.h"

namespace ortvet {

struct LogOrigin {
  std::vector<const Environment*> environments;
  /// Why none of the machine's environments fits the log, in a sentence.
  std::string mismatch;
};

/// The log's paths decide. A log without paths is held against the versions that it shows.
LogOrigin find_origin(const LogSetting& setting, const Facts& machine, const Goal& goal);

}  // namespace ortvet
