#include "hub/policy_states.h"

namespace ortvet {

Result<std::vector<PolicyAnswer>> answer_policies(Hub& hub) {
  std::vector<PolicyAnswer> answers;
  for (const auto& policy : hub.events.policies.current()) {
    const auto question = hub.question(*policy);
    auto fleet = question ? answer_fleet(hub, *question,
                                         {.labels = policy->labels, .with_plans = false, .with_times = false})
                          : question.error();
    if (!fleet && fleet.error().http_status == 503) return fleet.error();
    answers.push_back({policy, fleet
                                   ? *std::move(fleet)
                                   : FleetReport{.status = Status::unknown,
                                                 .summary = fmt::format("No device was judged: {}.",
                                                                        printable(fleet.error().message))}});
  }
  return answers;
}

}  // namespace ortvet
