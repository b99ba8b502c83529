// The parts of a report that restate facts, as opposed to judging them.
#pragma once

#include "checks/check_context.h"

namespace ortvet {

HostSummary summarize_host(const Facts& facts, const Readings& readings, const Goal& goal,
                           const Knowledge& knowledge);
ModelSummary summarize_model(const Model& model);
EnvironmentVerdict summarize_environment(const CheckContext& context, Status status);

/// Builds the sentence from the report's status, findings and environments.
std::string verdict_sentence(const Report& report, const Goal& goal, const Knowledge& knowledge);

}  // namespace ortvet
