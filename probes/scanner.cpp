#include "probes/scanner.h"

#include <atomic>

#include "ortvet/hash.h"
#include "platform/machine.h"
#include "probes/background.h"
#include "probes/cpu.h"
#include "probes/devices.h"
#include "probes/library_discovery.h"
#include "probes/library_environment.h"
#include "probes/python_environment.h"
#include "probes/sdks.h"
#include "probes/system.h"
#include "probes/toolchains.h"
#include "probes/watched_files.h"

namespace ortvet {
namespace {

/// An environment runs several children in turn, each with its own deadline. This bounds their sum.
constexpr int kTimeoutsPerEnvironment = 10;
constexpr int kMaxWorkers = 8;

template <class T>
T collect(const std::string& name, Background<T>& probe, Snapshot& snapshot) {
  auto result = probe.get();
  if (!result) snapshot.facts.failures.push_back({name, result.error().message});
  snapshot.readings.timings_ms[name] = probe.took_ms();
  return std::move(result).value_or({});
}

std::vector<Proof> passed_proofs(const Environment& environment) {
  std::vector<Proof> proofs = environment.runtime ? environment.runtime->proofs : std::vector<Proof>();
  std::erase_if(proofs, [](const Proof& proof) { return proof.failed_stage.has_value(); });
  return proofs;
}

/// Moves an environment's list of kernels to where those that share it keep one copy.
void share_kernels(Environment& environment, Facts& facts) {
  auto& runtime = environment.runtime;
  if (!runtime || !runtime->kernels) return;
  const std::string hash = sha256_hex(*runtime->kernels);
  facts.bulk[hash] = std::exchange(*runtime->kernels, hash);
}

}  // namespace

Scanner::Probed Scanner::probe_one(const Target& target, const std::shared_ptr<PythonTrust>& trust) const {
  Background<Probed> probe(kTimeoutsPerEnvironment * host_.timeout, [host = host_, target, trust,
                                                                     knowledge = knowledge_] {
    const auto began = wall_clock_ns();
    Probed probed{target.is_library ? probe_library(host, target, *knowledge)
                                    : probe_python(host, target, *knowledge, *trust)};
    probed.fingerprint = Fingerprint::take(files_behind(probed.environment), began);
    probed.fingerprint.merge(Fingerprint::take(files_behind_devices(host, knowledge->accelerators), began));
    return probed;
  });
  auto probed = probe.get();
  if (!probed) {
    return {{.id = environment_id(target.path),
             .kind = target.is_library ? "library" : "python",
             .path = target.path,
             .chosen = target.chosen,
             .failure = Failure{.kind = "timeout", .message = probed.error().message}}};
  }
  probed->took_ms = probe.took_ms();
  return *std::move(probed);
}

std::vector<Scanner::Probed> Scanner::probe_all(const std::vector<Target>& targets, Depth depth,
                                                const Progress& progress) {
  std::vector<Probed> results(targets.size());
  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> done = 0;
  const auto trust = std::make_shared<PythonTrust>();
  const auto work = [&] {
    for (std::size_t i = next++; i < targets.size() && !host_.stop.stop_requested(); i = next++) {
      const auto before = last_.find(targets[i].path);
      const bool unchanged =
          depth != Depth::everything && before != last_.end() && before->second.fingerprint.holds();
      Target target = targets[i];
      target.with_kernels = scope_.with_kernels;
      target.with_runtime = scope_.with_runtime;
      if (unchanged) target.standing_proofs = passed_proofs(before->second.environment);
      results[i] = unchanged && depth == Depth::changes ? before->second : probe_one(target, trust);
      if (progress) progress(++done, targets.size());
    }
  };
  if (progress) progress(0, targets.size());
  {
    const auto wanted = static_cast<std::size_t>(std::clamp(allowed_cores().value_or(2) + 1, 2, kMaxWorkers));
    std::vector<std::jthread> workers;
    while (workers.size() + 1 < std::min(wanted, targets.size())) workers.emplace_back(work);
    work();
  }
  last_.clear();
  for (std::size_t i = 0; i < targets.size(); ++i) last_.emplace(targets[i].path, results[i]);
  return results;
}

Scan Scanner::scan(Depth depth, const std::stop_token& stop, const Progress& progress) {
  host_.stop = stop;
  const auto began = wall_clock_ns();
  // These outlast the children that they may run, whose own time-outs say more.
  const auto limit = host_.timeout + std::chrono::seconds(5);
  Background<Cpu> cpu(limit, [host = host_] { return probe_cpu(host); });
  Background<System> system(
      limit, [host = host_, knowledge = knowledge_] { return probe_system(host, knowledge->boards); });
  Background<ProbedDevices> devices(
      limit, [host = host_, knowledge = knowledge_] { return probe_devices(host, knowledge->accelerators); });
  Background<Readings> readings(limit, [host = host_] { return take_readings(host); });
  Background<std::vector<Tool>> toolchains(
      limit, [host = host_, named = scope_.tools] { return probe_toolchains(host, named); });
  Background<std::vector<Sdk>> sdks(limit, [host = host_, knowledge = knowledge_, named = scope_.sdks] {
    return probe_sdks(host, knowledge->builds.sdk, named);
  });

  Scan scan{{.ortvet = std::string(product_version()),
             .probed_at = timestamp_now(),
             .facts = {.hostname = kernel().hostname}}};
  Snapshot& snapshot = scan.snapshot;
  std::vector<Target> targets = scope_.chosen;
  if (scope_.discover) {
    Background<Discovered> discovery(limit, [host = host_, search = scope_.search] {
      Discovered found = discover_pythons(host, search);
      discover_libraries(host, found);
      return found;
    });
    const Discovered discovered = collect("discovery", discovery, snapshot);
    scan.fingerprint = Fingerprint::take(discovered.watched, began);
    for (const std::string& path : discovered.interpreters) {
      if (find_by(targets, &Target::path, path) == nullptr) targets.push_back({.path = path});
    }
    for (const std::string& path : discovered.libraries) {
      if (find_by(targets, &Target::path, path) == nullptr)
        targets.push_back({.path = path, .is_library = true});
    }
  }
  for (Probed& probed : probe_all(targets, depth, progress)) {
    scan.fingerprint.merge(probed.fingerprint);
    // A shim turns out to be an interpreter that may also have been found under its own name.
    if (find_by(snapshot.facts.environments, &Environment::id, probed.environment.id) != nullptr) continue;
    snapshot.readings.timings_ms["environment " + probed.environment.id] = probed.took_ms;
    share_kernels(probed.environment, snapshot.facts);
    snapshot.facts.environments.push_back(std::move(probed.environment));
  }
  snapshot.facts.cpu = collect("cpu", cpu, snapshot);
  snapshot.facts.system = collect("system", system, snapshot);
  snapshot.facts.toolchains = collect("toolchains", toolchains, snapshot);
  snapshot.facts.sdks = collect("sdks", sdks, snapshot);
  Readings measured = collect("readings", readings, snapshot);
  ProbedDevices accelerators = collect("devices", devices, snapshot);
  snapshot.facts.devices = std::move(accelerators.devices);
  measured.gpu_free_bytes = std::move(accelerators.gpu_free_bytes);
  measured.timings_ms = std::move(snapshot.readings.timings_ms);
  snapshot.readings = std::move(measured);
  return scan;
}

}  // namespace ortvet
