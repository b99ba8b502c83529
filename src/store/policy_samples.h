// Each policy's counts over time. There is at most one sample a minute, and only the newest ones are kept.
#pragma once

#include "ortvet/events.h"
#include "store/shared_database.h"

namespace ortvet {

/// Replaces an earlier sample of the same minute.
Result<> add_policy_sample(const SharedDatabase& database, const std::string& profile, const Tally& counts);
/// Oldest first.
Result<std::vector<PolicySample>> policy_samples(const SharedDatabase& database, const std::string& profile);

}  // namespace ortvet
