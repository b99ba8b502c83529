#include "probes/scanner.h"

#include "core/hash.h"
#include "probes/background.h"
#include "probes/machine/homes.h"
#include "probes/machine_probes.h"
#include "probes/projects/location.h"

namespace ortvet {
namespace {

template <class T>
T collect(const std::string& name, Background<T>& probe, Snapshot& snapshot) {
  auto result = probe.get();
  if (!result) snapshot.facts.failures.push_back({name, result.error().message});
  snapshot.readings.timings_ms[name] = probe.took_ms();
  return std::move(result).value_or({});
}

/// Moves an environment's list of kernels into `facts`, so that environments with the same list share one
/// copy.
void share_kernels(Environment& environment, Facts& facts) {
  auto& runtime = environment.runtime;
  if (!runtime || !runtime->kernels) return;
  const std::string hash = sha256_hex(*runtime->kernels);
  facts.bulk[hash] = std::exchange(*runtime->kernels, hash);
}

struct DiscoveredTargets {
  std::vector<Target> targets;
  Strings watched;
};

DiscoveredTargets discover_targets(const Host& host, const Strings& search) {
  Discovery discovery{.search = search};
  std::vector<Target> targets;
  for (const EcosystemProbe& ecosystem : ecosystem_probes()) {
    for (const std::string& path :
         ecosystem.discover != nullptr ? ecosystem.discover(host, discovery) : Strings())
      targets.push_back({ecosystem.kind, path});
  }
  return {std::move(targets), std::move(discovery.watched)};
}

/// Sets the path of each target that stands for a project.
DiscoveredTargets locate_projects(const Host& host, std::vector<Target> targets) {
  Strings watched;
  for (Target& target : targets) {
    if (target.project.empty()) continue;
    watched.push_back(target.project);
    const auto location = project_in(host_for(host, target), target.project);
    if (!location) continue;
    target.path = location->environment_path();
    std::ranges::copy(location->watched, std::back_inserter(watched));
  }
  return {std::move(targets), std::move(watched)};
}

/// conda's base environment is global, and its other environments are not.
bool is_unnamed_global_python(const Environment& environment) {
  const auto& python = environment.python;
  return python && !python->virtual_environment && !environment.project &&
         !passes_through(python->prefix, "envs") && environment.chosen_because != ChoiceReason::named &&
         environment.chosen_because != ChoiceReason::activated;
}

}  // namespace

void Scanner::add_environments(Scan& scan) {
  Snapshot& snapshot = scan.snapshot;
  for (const EnvironmentTracker::Tracked& tracked : tracker_.environments()) {
    if (tracked.install) scan.installs.push_back(*tracked.install);
    if (!tracked.accepted) {
      scan.is_complete = has_complete_scan_;
      continue;
    }
    if (!tracked.install) scan.fingerprint.merge(tracked.accepted->fingerprint);
    Environment environment = tracked.accepted->environment;
    // A shim turns out to be an interpreter that may also have been found under its own name.
    if (find_by(snapshot.facts.environments, &Environment::id, environment.id) != nullptr) continue;
    snapshot.readings.timings_ms["environment " + environment.id] = tracked.accepted->took_ms;
    scan.targets[environment.id] = tracked.target;
    share_kernels(environment, snapshot.facts);
    if (!scope_.surrounding_project.empty() && is_unnamed_global_python(environment))
      environment.surrounding_project = scope_.surrounding_project;
    snapshot.facts.environments.push_back(std::move(environment));
  }
  has_complete_scan_ = scan.is_complete;
  if (scan.installs.empty()) return;
  scan.may_have_settled = [host = host_, installs = scan.installs, max_age = scope_.install_wait] {
    return std::ranges::any_of(installs, [&](const PendingInstall& install) {
      return Clock::now() >= install.deadline ||
             !find_install_signs(host, install.folders, max_age).installer;
    });
  };
}

Scan Scanner::scan(Depth depth, const std::stop_token& stop, const Progress& progress) {
  host_.stop = stop;
  const auto began = wall_clock_ns();
  // A probe's deadline is later than its children's, because a child's own timeout gives a better error.
  const auto limit = host_.timeout + std::chrono::seconds(5);
  std::vector<std::pair<const char*, Background<SnapshotUpdate>>> running;
  for (const MachineProbe& row : machine_probes()) {
    const auto probe = [row, host = host_, scope = scope_, knowledge = knowledge_] {
      return row.probe(host, scope, *knowledge);
    };
    running.emplace_back(row.name, Background<SnapshotUpdate>(limit, probe));
  }

  Scan scan{{.ortvet = std::string(product_version()),
             .probed_at = timestamp_now(),
             .facts = {.hostname = host_.kernel().hostname}}};
  Snapshot& snapshot = scan.snapshot;
  auto [targets, project_files] = locate_projects(host_, scope_.chosen);
  scan.fingerprint = Fingerprint::take(host_.files, project_files, began);
  if (scope_.discover) {
    Background<DiscoveredTargets> discovery(
        limit, [host = host_, search = scope_.search] { return discover_targets(host, search); });
    const DiscoveredTargets discovered = collect("discovery", discovery, snapshot);
    scan.fingerprint.merge(Fingerprint::take(host_.files, discovered.watched, began));
    for (const Target& target : discovered.targets) {
      const auto known = std::ranges::find(targets, target.path, &Target::path);
      if (known == targets.end()) {
        targets.push_back(target);
      } else if (!known->chosen) {
        // The surrounding project's environment keeps its place among the discovered ones.
        std::rotate(known, known + 1, targets.end());
      }
    }
  }
  tracker_.refresh(host_, targets, depth, progress);
  add_environments(scan);
  for (auto& [name, probe] : running) {
    if (const SnapshotUpdate update = collect(name, probe, snapshot)) update(snapshot);
  }
  // This probe reads the other facts, so it is not in the table.
  Background<std::vector<Home>> homes(
      limit, [host = host_, facts = snapshot.facts] { return probe_homes(host, facts); });
  snapshot.facts.homes = collect("homes", homes, snapshot);
  return scan;
}

}  // namespace ortvet
