// Judges a set of exact packages: what a lock installs, or what an installer answered to `--resolve`.
#pragma once

#include "checks/packages/install_prediction.h"

namespace ortvet {

/// The lock that the goal installs, or null.
const Lock* lock_of(const Goal& goal);

/// The prediction for the goal's lock.
InstallPrediction predict_lock(const Inventory& inventory, const Lock& lock);

/// The tables' release for a locked package. Null if they do not have it.
const Release* release_of(const Knowledge& knowledge, const PinnedPackage& package);

void check_pinned_wheels(const CheckContext& context, const Lock& lock, Issues& found);

}  // namespace ortvet
