// Turns a hook's record of a session into the report's form.
#pragma once

#include "knowledge/knowledge.h"
#include "ortvet/run.h"
#include "probes/host.h"
#include "watch/records.h"

namespace ortvet {

/// What the session's process and runtime add to its record.
struct SessionSetting {
  bool is_python = false;
  std::string runtime_version;
  const Variables& variables;
};

/// Leaves out the runtime, the counts and a native source.
WatchedSession read_session(const HookRecord& record, const SessionSetting& setting, const Host& host,
                            const Knowledge& knowledge);

/// Whether the two were made in the same way, and with the same result.
bool is_same_session(const WatchedSession& one, const WatchedSession& other);

/// Adds one process's counts.
void add_counts(const SlotCounts& counts, WatchedSession& session);

/// Relative to the working directory or to site-packages, if the path is in either.
std::string short_path(const std::string& path, const std::string& cwd);

}  // namespace ortvet
