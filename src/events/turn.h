// Decides what a device's new verdict means: a regression, a recovery, both or neither.
#pragma once

#include "events/verdict.h"
#include "store/event_store.h"

namespace ortvet {

struct Turn {
  Status was = Status::ok;
  /// Not empty for a regression.
  std::vector<DeviceCause> appeared;
  /// Not empty for a recovery.
  std::vector<DeviceCause> gone;
  /// The open events that the recovery closes.
  std::vector<std::int64_t> closed;
};

/// A first verdict is no event. With `tracks_providers`, it is a regression to lose one of its providers.
PolicyStanding first_standing(const Verdict& verdict, bool tracks_providers);

/// Moves the standing on. For a regression, the caller adds the new event to `open`.
Turn advance(PolicyStanding& standing, const Verdict& verdict, bool tracks_providers);

}  // namespace ortvet
