#include "diagnose/run_summary.h"

#include "checks/run/run_view.h"

namespace ortvet {

std::string what_program_did(const ProgramRun& run, const Knowledge& knowledge) {
  if (run.pid) {
    Strings versions;
    for (const LoadedRuntime& runtime : run.runtimes)
      add_once(versions, runtime.version.value_or("of an unknown version"));
    return fmt::format(
        "Process {} has loaded {}; its maps do not show which providers it uses", *run.pid,
        versions.empty() ? "no runtime that ortvet can see" : "ONNX Runtime " + prose_list(versions));
  }
  const bool any_ran = std::ranges::any_of(
      run.seen_sessions(), [](const WatchedSession& one) { return one.runs > one.failed_runs; });
  std::map<std::string, Sessions> by_providers;
  std::int64_t failed_runs = 0;
  for (const WatchedSession& session : run.seen_sessions()) {
    failed_runs += session.failed_runs;
    if (session.error || (any_ran && session.runs == session.failed_runs)) continue;
    Strings names = active_accelerators(knowledge, session);
    std::ranges::transform(names, names.begin(), short_provider_name);
    by_providers[!session.providers_used ? "providers that the runtime chose"
                 : names.empty()         ? "the CPU"
                                         : prose_list(names)]
        .push_back(&session);
  }
  if (by_providers.empty()) return "ortvet saw no working session in this program";
  Strings parts;
  for (const auto& [providers, sessions] : by_providers)
    parts.push_back(models_name(sessions) + " on " + providers);
  return fmt::format(
      "The program {} {}{}", any_ran ? "ran" : "loaded", prose_list(parts),
      failed_runs > 0 ? fmt::format(", and {} failed", counted(static_cast<std::size_t>(failed_runs), "run"))
      : any_ran       ? ""
                      : ", and ortvet saw no run");
}

void correct_provider_verdicts(const ProgramRun& run, EnvironmentVerdict& environment) {
  for (ProviderVerdict& provider : environment.providers) {
    const auto has_run_it = [&](const WatchedSession& session) {
      return session.environment == environment.id && session.runs > session.failed_runs &&
             is_in(provider.name, session.providers_used.value_or(Strings()));
    };
    if (provider.state == ProviderState::broken && std::ranges::any_of(run.seen_sessions(), has_run_it))
      provider = {provider.name, ProviderState::unverified,
                  "the program used it, but ortvet's own test could not"};
  }
}

}  // namespace ortvet
