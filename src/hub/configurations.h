// The parsed facts of the configurations that were diagnosed last.
#pragma once

#include "core/bounded_cache.h"
#include "store/fleet_store.h"

namespace ortvet {

/// Safe to call from any thread.
class Configurations {
 public:
  explicit Configurations(FleetStore& store);

  /// Without `with_texts`, the facts' `bulk` is empty. An error with no HTTP status is a fault of the
  /// configuration itself, and the status 410 means that it is no longer stored.
  Result<Facts> facts(const std::string& hash, bool with_texts);

 private:
  Result<std::string> text(const std::string& hash);

  FleetStore& store_;
  BoundedCache<Facts> parsed_;
  BoundedCache<std::string> texts_;
};

}  // namespace ortvet
