#include "hub/hub.h"

#include "app/goal.h"
#include "events/question_fault.h"
#include "hub/messages.h"

namespace ortvet {

Hub::Hub(std::unique_ptr<Connections> opened, std::vector<Webhook> webhooks, const Settings& settings,
         const Knowledge& known)
    : knowledge(known),
      connections(std::move(opened)),
      store(*connections, {settings.device_limit, settings.device_history}),
      tokens(*connections, store, settings.state, static_cast<std::size_t>(settings.device_limit) + 1),
      outlines(store, known),
      roster(store, outlines),
      evaluator(store, known),
      events(SharedDatabase::of_hub(*connections), !settings.database.empty(), std::move(webhooks), settings,
             known, nullptr) {}

void Hub::stop() {
  events.webhooks.stop();
  outlines.stop();
  evaluator.stop();
  connections->stop();
}

Result<FleetQuestion> Hub::question(const GoalOptions& words, const Goal& parts,
                                    std::optional<std::string> key) {
  auto goal = parse_goal(words, knowledge, {}, parts);
  if (!goal && !words.require.empty()) {
    // The goal may name a provider that only a device knows. The roster has read every configuration.
    ORTVET_TRY(roster.use([](const Roster::View& /*roster*/) {}));
    goal = parse_goal(words, knowledge,
                      {.environments = {{.runtime = Runtime{.providers = outlines.providers()}}}}, parts);
  }
  ORTVET_TRY(goal);
  if (words.environment == "") return fail("'environment' is empty; give a path, an id, all or any");
  return FleetQuestion{.goal = *std::move(goal),
                       .environment = words.environment,
                       .key = std::move(key),
                       .is_upgrade = words.upgrade.has_value(),
                       .fault = fault_in_question(parts, knowledge)};
}

Result<FleetQuestion> Hub::question(const Policy& policy) {
  ORTVET_TRY(policy.parts);
  std::string key;
  for (const auto& [path, file] : policy.files)
    key += fmt::format("{} {} {} ", file.inode, file.size, file.changed_ns);
  auto asked = question(policy.words, *policy.parts, key);
  if (asked) asked->policy = policy.name;
  return asked;
}

Result<Receipt> Hub::accept(const Incoming& incoming) {
  auto receipt = store.accept(incoming);
  if (!receipt) tokens.invalidate(incoming.device);
  return receipt;
}

Result<Receipt> Hub::take_snapshot(const std::string& device, std::string_view body) {
  auto delivery = read_snapshot_message(body);
  ORTVET_TRY(delivery);
  auto& [incoming, facts] = *delivery;
  incoming.device = device;
  auto receipt = accept(incoming);
  if (receipt && facts && incoming.snapshot)
    outlines.offer(incoming.snapshot->configuration_hash, *std::move(facts));
  return receipt;
}

Result<Receipt> Hub::take_heartbeat(const std::string& device, std::string_view body) {
  auto delivery = read_heartbeat(body);
  ORTVET_TRY(delivery);
  delivery->incoming.device = device;
  return accept(delivery->incoming);
}

}  // namespace ortvet
