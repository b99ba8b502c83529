// A hub. All of its durable state is in its database, so any number of hubs can share one PostgreSQL.
#pragma once

#include "events/events.h"
#include "hub/fleet_evaluator.h"
#include "hub/roster.h"
#include "hub/tokens.h"

namespace ortvet {

class Hub {
 public:
  Hub(std::unique_ptr<Connections> opened, std::vector<Webhook> webhooks, const Settings& settings,
      const Knowledge& known);

  /// A typo is an error. `key` becomes FleetQuestion::key.
  Result<FleetQuestion> question(const GoalOptions& words, const Goal& parts, std::optional<std::string> key);
  Result<FleetQuestion> question(const Policy& policy);

  Result<Receipt> take_snapshot(const std::string& device, std::string_view body);
  Result<Receipt> take_heartbeat(const std::string& device, std::string_view body);

  /// Ends the questions, the deliveries and the waits for the database that are in progress.
  void stop();

  const Knowledge& knowledge;
  std::unique_ptr<Connections> connections;
  FleetStore store;
  Tokens tokens;
  Outlines outlines;
  Roster roster;
  FleetEvaluator evaluator;
  Events events;

 private:
  Result<Receipt> accept(const Incoming& incoming);
};

}  // namespace ortvet
