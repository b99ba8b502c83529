#include "probes/environment_tracker.h"

#include <atomic>

#include "probes/background.h"
#include "probes/ecosystems/python/trust.h"
#include "probes/machine/devices.h"

namespace ortvet {
namespace {

/// An environment runs several children in turn, each with its own deadline. This bounds their sum.
constexpr int kTimeoutsPerEnvironment = 10;
constexpr int kMaxWorkers = 8;

std::vector<Proof> passed_proofs(const Environment& environment) {
  if (!environment.runtime) return {};
  std::vector<Proof> proofs = environment.runtime->proofs;
  std::ranges::copy(environment.runtime->device_proofs, std::back_inserter(proofs));
  std::erase_if(proofs, [](const Proof& proof) { return proof.failed_stage.has_value(); });
  return proofs;
}

}  // namespace

/// With `may_wait`, looks for signs of an install. If an installer is running, returns only the signs.
EnvironmentTracker::Probed EnvironmentTracker::probe_one(const Target& target,
                                                         const std::shared_ptr<PythonTrust>& trust,
                                                         const std::optional<InstallFolders>& known_folders,
                                                         bool may_wait) const {
  Background<Probed> probe(
      kTimeoutsPerEnvironment * host_.timeout, [host = host_, target, trust, known_folders, may_wait,
                                                max_age = scope_.install_wait, knowledge = knowledge_] {
        const EcosystemProbe& ecosystem = ecosystem_probe_of(target.kind);
        Probed probed;
        if (may_wait) {
          probed.folders = known_folders ? *known_folders
                                         : ecosystem.install_folders(*host.files, environment_for(target));
          probed.signs = find_install_signs(host, probed.folders, max_age);
          if (probed.signs.installer) return probed;
        }
        const auto began = wall_clock_ns();
        probed.environment = host.may_run() ? ecosystem.run({host, *knowledge, *trust}, target)
                                            : ecosystem.read(host, target, *knowledge);
        probed.fingerprint =
            Fingerprint::take(host.files, ecosystem.watched_files(*host.files, probed.environment), began);
        probed.fingerprint.merge(
            Fingerprint::take(host.files, device_dependency_files(host, knowledge->accelerators), began));
        probed.folders = ecosystem.install_folders(*host.files, probed.environment);
        if (may_wait) {
          const bool had_recent_writes = probed.signs.recent_writes;
          probed.signs = find_install_signs(host, probed.folders, max_age);
          probed.signs.recent_writes = probed.signs.recent_writes || had_recent_writes;
          // This comes last, so that it also notices an installer that ended just before the search for
          // signs.
          probed.files_changed = !probed.fingerprint.holds();
        }
        return probed;
      });
  auto probed = probe.get();
  if (!probed) {
    Environment environment = environment_for(target);
    environment.failure = Failure{.kind = "timeout", .message = probed.error().message};
    return {std::move(environment)};
  }
  probed->took_ms = probe.took_ms();
  return *std::move(probed);
}

void EnvironmentTracker::update(Tracked& tracked, ScanDepth depth,
                                const std::shared_ptr<PythonTrust>& trust) const {
  const Probed* before = tracked.accepted ? &*tracked.accepted : nullptr;
  const bool unchanged =
      depth != ScanDepth::everything && !tracked.wait && before != nullptr && before->fingerprint.holds();
  if (unchanged && depth == ScanDepth::changes) return;
  Target target = tracked.target;
  target.with_kernels = scope_.with_kernels;
  target.with_runtime = scope_.with_runtime;
  target.with_onnx = scope_.with_onnx;
  target.devices = scope_.devices;
  target.only_providers = scope_.only_providers;
  target.all_gpus = scope_.all_gpus;
  if (unchanged) target.reusable_proofs = passed_proofs(before->environment);

  InstallWait wait = tracked.wait.value_or(InstallWait(Clock::now() + scope_.install_wait));
  const bool may_wait = Clock::now() < wait.deadline();
  Probed probed = probe_one(target, trust, tracked.known_folders(), may_wait);
  const auto reason =
      may_wait ? wait.reason_to_wait(probed.environment, before != nullptr ? &before->environment : nullptr,
                                     probed.signs, probed.files_changed, Clock::now())
               : std::nullopt;
  if (reason) {
    tracked.install = {before != nullptr ? before->environment.id : environment_id(target.path), target.path,
                       *reason, probed.folders, wait.deadline()};
    tracked.wait = std::move(wait);
  } else {
    tracked = {tracked.target, std::move(probed)};
  }
}

void EnvironmentTracker::track(const std::vector<Target>& targets) {
  std::vector<Tracked> before = std::exchange(tracked_, {});
  std::map<std::string, std::size_t> positions;
  for (const Target& target : targets) {
    if (positions.emplace(target.path, tracked_.size()).second) tracked_.push_back({target});
  }
  std::vector<std::size_t> gone;
  for (std::size_t i = 0; i < before.size(); ++i) {
    const auto position = positions.find(before[i].target.path);
    if (position == positions.end()) {
      gone.push_back(i);
    } else {
      tracked_[position->second] = std::move(before[i]);
    }
  }
  // Discovery misses an environment while conda replaces its interpreter.
  for (const std::size_t i : gone) {
    const auto folders = before[i].known_folders();
    if (!folders || !find_install_signs(host_, *folders, scope_.install_wait).installer) continue;
    tracked_.insert(tracked_.begin() + static_cast<std::ptrdiff_t>(std::min(i, tracked_.size())),
                    std::move(before[i]));
  }
}

void EnvironmentTracker::refresh(Host host, const std::vector<Target>& targets, ScanDepth depth,
                                 const ProgressCallback& progress) {
  host_ = std::move(host);
  track(targets);
  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> done = 0;
  const auto trust = std::make_shared<PythonTrust>();
  const auto work = [&] {
    for (std::size_t i = next++; i < tracked_.size() && !host_.stop.stop_requested(); i = next++) {
      update(tracked_[i], depth, trust);
      if (progress) progress(++done, tracked_.size());
    }
  };
  if (progress) progress(0, tracked_.size());
  const auto wanted = static_cast<std::size_t>(std::clamp(allowed_cores().value_or(2) + 1, 2, kMaxWorkers));
  std::vector<std::jthread> workers;
  while (workers.size() + 1 < std::min(wanted, tracked_.size())) workers.emplace_back(work);
  work();
}

}  // namespace ortvet
