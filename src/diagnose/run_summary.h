// What a report says about a watched program.
#pragma once

#include "knowledge/knowledge.h"
#include "ortvet/report.h"

namespace ortvet {

/// The start of the verdict's sentence, for a program with no error.
std::string what_program_did(const ProgramRun& run, const Knowledge& knowledge);

/// A provider that the program used is not broken, although ortvet's own test of it may have failed.
void correct_provider_verdicts(const ProgramRun& run, EnvironmentVerdict& environment);

}  // namespace ortvet
