// What is known about a program before its environments are checked.
#pragma once

#include <map>

#include "knowledge/knowledge.h"
#include "ortvet/run.h"
#include "ortvet/snapshot.h"
#include "probes/context.h"

namespace ortvet {

struct Observation {
  ProgramRun run;
  /// How to check each environment as the program had it, by the path of its interpreter or its library.
  std::map<std::string, Target> targets;
};

/// Reads what the hooks wrote into a directory.
Observation read_records(const Host& host, const Knowledge& knowledge, const std::string& folder);

/// What a running process has mapped. Only for Linux.
Result<Observation> read_process_maps(const Host& host, const Knowledge& knowledge, std::int64_t pid);

/// If no runtime was seen, adds the reasons that the program's file and its flags show.
void note_obstacles(const Host& host, const Strings& command, ProgramRun& run);

/// The environments that are worth a check.
std::vector<Target> targets_to_check(const Observation& observation);

/// Adds what the check knows: each runtime's environment, and the default number of threads.
ProgramRun link_to_facts(const Observation& observation, const Facts& facts);

}  // namespace ortvet
