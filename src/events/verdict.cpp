#include "events/verdict.h"

#include "core/hash.h"
#include "knowledge/knowledge.h"

namespace ortvet {
namespace {

/// One device must not fill an answer.
constexpr std::size_t kMaxTextLength = 300;
constexpr std::size_t kMaxPerList = 16;
constexpr std::size_t kMaxTrialsPerDevice = 400;

std::string clipped(const std::string& text) {
  return printable(text.size() <= kMaxTextLength ? text : text.substr(0, kMaxTextLength) + "...");
}

std::string hardware_of(const Trial& trial, const Report& report) {
  std::string cpu = report.host.cpu.name.empty() ? report.host.cpu.architecture : report.host.cpu.name;
  if (trial.provider == kCpuProvider || trial.device == "CPU") return cpu;
  const EnvironmentVerdict* environment =
      find_by(report.environments, &EnvironmentVerdict::id, trial.environment);
  const ProviderVerdict* provider =
      environment != nullptr ? find_by(environment->providers, &ProviderVerdict::name, trial.provider)
                             : nullptr;
  for (const ProofDevice& device : provider != nullptr ? provider->devices : std::vector<ProofDevice>()) {
    if (device.name && device.index.value_or(0) == trial.device_index.value_or(0)) return *device.name;
  }
  return trial.device ? fmt::format("{} beside {}", *trial.device, cpu) : cpu;
}

std::uint64_t signature_of(const Verdict& verdict) {
  std::string text = fmt::format("{} {}", name_of(verdict.status), join(verdict.providers, " "));
  for (const DeviceCause& cause : verdict.causes)
    text += fmt::format("\n{} {} {}", cause.id, cause.provider.value_or(""), name_of(cause.status));
  return stable_hash(text);
}

}  // namespace

std::uint64_t stable_hash(std::string_view text) {
  return std::stoull(sha256_hex(text).substr(0, 16), nullptr, 16);
}

std::vector<const EnvironmentVerdict*> deciding_environments(const Report& report, const Goal& goal) {
  std::vector<const EnvironmentVerdict*> counted;
  for (const EnvironmentVerdict& one : report.environments) {
    if (affects_status(one.role)) counted.push_back(&one);
  }
  if (goal.any_environment && !counted.empty())
    counted = {*std::ranges::min_element(counted, {}, &EnvironmentVerdict::status)};
  return counted;
}

Verdict Verdict::of(const Report& report, const Goal& goal) {
  const auto counted = deciding_environments(report, goal);
  const System& system = report.host.system;
  Verdict verdict{.status = report.status,
                  .summary = clipped(report.summary),
                  .architecture = clipped(report.host.cpu.architecture),
                  .system = clipped(system.distribution.empty() ? system.os : system.distribution)};
  const auto add = [](Strings& list, const std::string& text) {
    if (list.size() < kMaxPerList) add_once(list, clipped(text));
  };
  for (const EnvironmentVerdict* one : counted) {
    if (one->runtime) add(verdict.runtimes, one->runtime->title());
    if (one->python) add(verdict.pythons, version_or_zero(one->python->version).series());
    for (const ProviderVerdict& provider : one->providers) {
      if (provider.state == ProviderState::verified)
        add(verdict.providers, short_provider_name(provider.name));
    }
  }
  for (const Finding& finding : report.findings) {
    const bool counts = !finding.environment || std::ranges::find(counted, *finding.environment,
                                                                  &EnvironmentVerdict::id) != counted.end();
    const DeviceCause cause{finding.id,
                            finding.provider ? std::optional(clipped(*finding.provider)) : std::nullopt,
                            finding.status, clipped(finding.title)};
    const auto is_same = [&](const DeviceCause& other) { return other.is_like(cause); };
    if (counts && finding.severity != Severity::info && verdict.causes.size() < kMaxPerList &&
        std::ranges::none_of(verdict.causes, is_same))
      verdict.causes.push_back(cause);
  }
  for (const Trial& trial : report.trials) {
    const bool counts =
        std::ranges::find(counted, trial.environment, &EnvironmentVerdict::id) != counted.end();
    if (!goal.needs_trials || !counts || trial.threads || trial.state == TrialState::skipped) continue;
    const bool names_device = trial.device && trial.provider != kCpuProvider;
    const std::string provider =
        short_provider_name(trial.provider) + (names_device ? " (" + *trial.device + ")" : "");
    if (verdict.trials.size() < kMaxTrialsPerDevice)
      verdict.trials.push_back({trial.model, clipped(provider), trial.state == TrialState::ran,
                                trial.trial_id, trial.position, clipped(hardware_of(trial, report))});
  }
  verdict.signature = signature_of(verdict);
  return verdict;
}

std::string Verdict::content() const {
  Strings parts{std::string(name_of(status)),
                summary,
                architecture,
                system,
                join(runtimes, "\t"),
                join(providers, "\t"),
                join(pythons, "\t")};
  for (const DeviceCause& cause : causes)
    parts.insert(parts.end(),
                 {cause.id, cause.provider.value_or(""), std::string(name_of(cause.status)), cause.title});
  for (const DeviceTrial& trial : trials)
    parts.push_back(fmt::format("{} {} {} {} {} {}", trial.model, trial.provider, trial.has_run,
                                trial.trial_id, trial.position, trial.hardware));
  return join(parts, "\n");
}

Verdict Verdict::of_stale(const Finding& stale_reason, const Verdict* known) {
  Verdict verdict = known != nullptr ? *known : Verdict{};
  verdict.status = Status::unknown;
  verdict.summary = clipped(stale_reason.title) + ".";
  verdict.causes = {{stale_reason.id, std::nullopt, Status::unknown, clipped(stale_reason.title)}};
  verdict.signature = signature_of(verdict);
  return verdict;
}

}  // namespace ortvet
