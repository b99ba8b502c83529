// Works out where a log was written: the system, the language, the packaging and the versions.
#pragma once

#include "knowledge/knowledge.h"
#include "ortvet/log.h"
#include "ortvet/snapshot.h"

namespace ortvet {

/// The clues, and the values that follow from them.
LogValues setting_values(LogValues clues, const Knowledge& knowledge);

LogSetting setting_of(const LogValues& values);

/// The machine that the log came from, as far as the log shows.
Snapshot machine_of(const LogValues& values, const std::string& now);

}  // namespace ortvet
