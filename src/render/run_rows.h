// What a watched program did, in words. Each format lays it out.
#pragma once

#include "render/wording.h"

namespace ortvet {

struct RunSection {
  std::string heading;
  Details details;
};

/// One section for each session, and then one for the program and its libraries.
std::vector<RunSection> run_sections(const ProgramRun& run, bool verbose);

RunSection session_section(const WatchedSession& session, bool names_runtime);

}  // namespace ortvet
