// Judges a set of exact packages: what a lock installs, or what an installer answered to `--resolve`.
#pragma once

#include "checks/packages/install_prediction.h"

namespace ortvet {

/// Judges what a sync would install from `lock_file` ("uv.lock") into the view's environment. The installed
/// packages and the goal's own install are ignored. A remedy states `needs`, and never a command.
///
/// A package that would be compiled gives `install.source-fallback`. That is only a warning if no platform
/// has a wheel. A set without ONNX Runtime gives no issue, unless the goal requires a runtime.
Issues judge_pinned_packages(const EnvironmentView& view, const std::vector<PinnedPackage>& pinned,
                             const std::string& lock_file);

/// The lock that the goal installs, or null.
const Lock* lock_of(const Goal& goal);

/// The prediction for the goal's lock.
InstallPrediction predict_lock(const Inventory& inventory, const Lock& lock);

// The parts of those, for the other files of this directory.
InstallPrediction predict_pinned(const Inventory& inventory, std::vector<PinnedPackage> pinned,
                                 bool replaces_all);
/// The tables' release for a locked package. Null if they do not have it.
const Release* release_of(const Knowledge& knowledge, const PinnedPackage& package);
void check_pinned_wheels(const CheckContext& context, const Lock* lock, Issues& found);

}  // namespace ortvet
