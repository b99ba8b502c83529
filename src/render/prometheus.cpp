#include "render/prometheus.h"

#include <functional>

#include "render/wording.h"

namespace ortvet {
namespace {

void expose_causes(const FleetReport& fleet, const Exposition::Pairs& labels, Exposition& out) {
  // A finding is two causes if it makes only some of its devices unknown.
  std::map<std::pair<std::string, std::string>, std::int64_t> devices;
  for (const FleetCause& cause : fleet.causes)
    devices[{cause.id, cause.provider.value_or("")}] += cause.devices;
  for (const auto& [cause, count] : devices) {
    Exposition::Pairs all = labels;
    all.insert(all.end(), {{"id", cause.first}, {"provider", cause.second}});
    out.sample(all, static_cast<double>(count));
  }
}

}  // namespace

void Exposition::metric(const std::string& name, const std::string& help) {
  name_ = "ortvet_" + name;
  samples_.clear();
  text_ += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name_, help,
                       name.ends_with("_total") ? "counter" : "gauge");
}

void Exposition::sample(const Pairs& labels, double value) {
  Strings pairs;
  pairs.reserve(labels.size());
  for (const auto& [name, text] : labels)
    pairs.push_back(fmt::format(R"({}="{}")", name,
                                replace_all(replace_all(printable(text), "\\", "\\\\"), "\"", "\\\"")));
  const std::string series = pairs.empty() ? name_ : fmt::format("{}{{{}}}", name_, join(pairs, ","));
  if (is_in(series, samples_)) return;
  samples_.push_back(series);
  text_ += fmt::format("{} {}\n", series, value);
}

void Exposition::status(Pairs labels, Status present) {
  labels.emplace_back("status", "");
  for (const Status one : {Status::ok, Status::warning, Status::unknown, Status::error}) {
    labels.back().second = name_of(one);
    sample(labels, one == present ? 1 : 0);
  }
}

void expose(const Report& report, Exposition& out) {
  std::vector<EnvironmentVerdict> environments = report.environments;
  std::erase_if(environments, [](const EnvironmentVerdict& one) { return is_irrelevant(&one); });
  out.metric("status", "The verdict with no goal: 1 for the current status.");
  out.status({}, report.status);
  out.metric("environment_status", "The verdict of each environment: 1 for the current status.");
  for (const EnvironmentVerdict& one : environments) out.status({{"environment", one.id}}, one.status);
  out.metric("environment_info", "The versions in each environment.");
  for (const EnvironmentVerdict& one : environments) {
    const RuntimeSummary runtime = one.runtime.value_or(RuntimeSummary{});
    out.sample({{"environment", one.id},
                {"path", one.path},
                {"python", one.python ? one.python->version : ""},
                {"distribution", runtime.distribution.value_or("")},
                {"runtime", runtime.version},
                {"onnx", one.onnx ? one.onnx->version : ""}},
               1);
  }
  out.metric("provider_verified", "1 if a model ran on the provider and gave the right numbers.");
  for (const EnvironmentVerdict& one : environments) {
    for (const ProviderVerdict& provider : one.providers)
      out.sample({{"environment", one.id}, {"provider", provider.name}},
                 provider.state == ProviderState::verified ? 1 : 0);
  }
  out.metric("finding", "1 for each current warning and error.");
  for (const Finding& finding : report.findings) {
    if (finding.severity == Severity::info) continue;
    out.sample({{"id", finding.id},
                {"severity", std::string(name_of(finding.severity))},
                {"environment", finding.environment.value_or("")},
                {"provider", finding.provider.value_or("")}},
               1);
  }
}

void expose(const FleetReport& fleet, Exposition& out) {
  out.metric("fleet_devices", "Devices by their verdict with no goal.");
  Tally counts = fleet.counts;
  for (const Status one : {Status::ok, Status::warning, Status::unknown, Status::error})
    out.sample({{"status", std::string(name_of(one))}}, static_cast<double>(counts.of(one)));
  out.metric("fleet_cause_devices", "Devices that have each warning or error.");
  expose_causes(fleet, {}, out);
  out.metric("fleet_runtime_devices", "Devices that have each of the most common runtimes.");
  for (const ValueCount& share : fleet.distribution.runtimes)
    out.sample({{"runtime", share.value}}, static_cast<double>(share.devices));
  out.metric("fleet_configurations", "Distinct device configurations, ignoring device names.");
  out.sample({}, static_cast<double>(fleet.configurations));
}

void expose(const std::map<std::string, FleetReport>& policies, Exposition& out) {
  out.metric("policy_status", "The verdict of each profile on all its devices: 1 for the current status.");
  for (const auto& [name, fleet] : policies) out.status({{"profile", name}}, fleet.status);
  out.metric("policy_devices", "The devices of each profile, by their verdict.");
  for (const auto& [name, fleet] : policies) {
    Tally counts = fleet.counts;
    for (const Status one : {Status::ok, Status::warning, Status::unknown, Status::error})
      out.sample({{"profile", name}, {"status", std::string(name_of(one))}},
                 static_cast<double>(counts.of(one)));
  }
  out.metric("policy_cause_devices", "The devices of each profile that have each warning or error.");
  for (const auto& [name, fleet] : policies) expose_causes(fleet, {{"profile", name}}, out);
}

void expose(const std::vector<WebhookState>& webhooks, Exposition& out) {
  const auto add = [&](const char* name, const char* help, const auto& value_of) {
    out.metric(name, help);
    for (const WebhookState& one : webhooks)
      out.sample({{"webhook", one.name}}, static_cast<double>(std::invoke(value_of, one)));
  };
  add("webhook_failing", "1 if the last attempt to deliver failed.",
      [](const WebhookState& one) { return one.problem ? 1 : 0; });
  add("webhook_pending", "Messages that wait in the outbox.", &WebhookState::pending);
  add("webhook_delivered_total", "Messages that the receiver took.", &WebhookState::delivered);
  add("webhook_failures_total", "Attempts to deliver that failed.", &WebhookState::failures);
  add("webhook_dropped_total", "Messages that a full outbox lost.", &WebhookState::dropped);
}

}  // namespace ortvet
