// `ortvet try`: a check, and then the user's models on each provider.
#include "app/trial_requests.h"
#include "checks/role.h"
#include "cli/check_request.h"
#include "cli/console.h"
#include "cli/progress.h"
#include "platform/exit_hook.h"
#include "render/render.h"

namespace ortvet {
namespace {

/// An option for a provider that is not tried would be lost without a word.
Result<> check_options_apply(const TrialRequest& request, const Goal& goal, const Facts& facts) {
  for (const auto& [provider, options] : request.options) {
    const auto has_it = [&name = provider](const Environment& environment) {
      return environment.runtime && find_by(environment.runtime->proofs, &Proof::provider, name) != nullptr;
    };
    if (is_in(provider, goal.providers)) continue;
    if (!providers_to_try(goal).empty() || std::ranges::none_of(facts.environments, has_it))
      return fail("--option: {} would not be tried; add --require {}", short_provider_name(provider),
                  lower(short_provider_name(provider)));
  }
  return {};
}

void run_trials(const Invocation& invocation, const std::vector<TrialRequest>& requests, const Goal& goal,
                Scan& scan) {
  // After Ctrl-C, the child must end and the copies of the user's inputs must be removed.
  std::stop_source interrupted;
  std::mutex working;
  const ExitHook hook([&] {
    interrupted.request_stop();
    const std::scoped_lock wait(working);
  });
  const std::scoped_lock lock(working);
  Host host = invocation.host;
  host.stop = interrupted.get_token();
  ProgressLine progress("Trying");
  Snapshot& snapshot = scan.snapshot;
  for (Environment& environment : snapshot.facts.environments) {
    const TrialPlace place{host,        *invocation.knowledge,           snapshot,
                           environment, scan.targets.at(environment.id), providers_to_try(goal)};
    for (std::size_t i = 0; i < requests.size() && !host.stop.stop_requested(); ++i) {
      const Model& model = requests[i].model;
      if (!affects_status(role_of(environment, goal)) || !can_try(environment, model)) continue;
      const std::string number = requests.size() > 1 ? fmt::format("{} of {}: ", i + 1, requests.size()) : "";
      TrialRecord record = run_trial(place, requests[i], [&](const std::string& provider) {
        progress.update(
            fmt::format("{}{} runs {}", number, short_provider_name(provider), base_name(model.name)));
      });
      record.trial.id = environment.id + " " + model.id;
      add_trial(std::move(record), environment, snapshot.readings);
    }
  }
}

}  // namespace

Result<int> run_try(const Invocation& invocation) {
  const auto format = format_named<Report>(invocation.arguments.format);
  ORTVET_TRY(format);
  const auto check = CheckRequest::read_for_trials(invocation);
  ORTVET_TRY(check);
  const Knowledge& knowledge = *invocation.knowledge;
  const auto requests =
      read_trial_requests(check->words(), check->parts().models, invocation.settings, knowledge);
  ORTVET_TRY(requests);
  auto scan = check->scan(true);
  ORTVET_TRY(scan);
  const auto goal = goal_for(check->words(), check->parts(), knowledge, scan->snapshot.facts);
  ORTVET_TRY(goal);
  ORTVET_TRY(check_options_apply(requests->front(), *goal, scan->snapshot.facts));
  run_trials(invocation, *requests, *goal, *scan);
  const auto report = check->report_on(scan->snapshot);
  ORTVET_TRY(report);
  ORTVET_TRY(print(
      format->render(*report, style_for(stdout, invocation.host.variables, invocation.arguments.verbose))));
  return exit_status(report->status);
}

}  // namespace ortvet
