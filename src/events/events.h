// What a daemon and a hub both have for events.
#pragma once

#include "events/policies.h"
#include "events/webhooks.h"

namespace ortvet {

struct Events {
  /// `is_shared` is true if other hubs may use the database. `host` is as for Policies.
  Events(const SharedDatabase& opened, bool is_shared, std::vector<Webhook> receivers,
         const Settings& settings, const Knowledge& knowledge, const Host* host)
      : database(opened),
        store(opened, settings.event_limit),
        policies(settings.profile, knowledge, host),
        lease(is_shared ? Lease(opened) : Lease()),
        webhooks(std::move(receivers), opened, lease) {}

  SharedDatabase database;
  EventStore store;
  Policies policies;
  Lease lease;
  Webhooks webhooks;
};

}  // namespace ortvet
