// Connects what a program loaded with the environments of a snapshot.
#include "watch/observation.h"

namespace ortvet {
namespace {

constexpr std::size_t kMaxCheckedEnvironments = 8;

const std::string& key_of(const LoadedRuntime& runtime) {
  return runtime.python ? *runtime.python : runtime.path;
}

}  // namespace

std::vector<Target> targets_to_check(const Observation& observation) {
  const ProgramRun& run = observation.run;
  std::vector<Target> targets;
  for (const auto& [key, target] : observation.targets) {
    // A Python that only looked for the runtime matters if nothing else explains what happened.
    const bool matters =
        run.runtimes.empty() || run.has_failed() || std::ranges::count(run.runtimes, key, key_of) > 0;
    if (matters && targets.size() < kMaxCheckedEnvironments &&
        find_by(targets, &Target::path, target.path) == nullptr)
      targets.push_back(target);
  }
  return targets;
}

ProgramRun link_to_facts(const Observation& observation, const Facts& facts) {
  ProgramRun run = observation.run;
  for (LoadedRuntime& runtime : run.runtimes) {
    const auto target = observation.targets.find(key_of(runtime));
    const std::string& path = target != observation.targets.end() ? target->second.path : key_of(runtime);
    if (const Environment* environment = find_by(facts.environments, &Environment::path, path))
      runtime.environment = environment->id;
  }
  for (WatchedSession& session : run.sessions ? std::span(*run.sessions) : std::span<WatchedSession>()) {
    if (const LoadedRuntime* runtime = find_by(run.runtimes, &LoadedRuntime::path, session.runtime))
      session.environment = runtime->environment;
    if (session.threads_from == ThreadSetting::cores) session.threads = facts.cpu.physical_cores;
  }
  return run;
}

}  // namespace ortvet
