#include "checks/model/trial_view.h"

#include "checks/runtime/failure_text.h"
#include "formats/text/pattern.h"
#include "knowledge/failure_tags.h"

namespace ortvet {

std::optional<TrialView> TrialView::of(const CheckContext& context, const Model& model) {
  const ModelTrial* found = nullptr;
  for (const ModelTrial& trial : context.environment.trials) {
    if (model.id.empty() || trial.model_id != model.id) continue;
    if (found == nullptr || trial.profile == context.goal.profile) found = &trial;
  }
  if (found == nullptr || found->is_outdated) return std::nullopt;
  return TrialView(context, *found);
}

TrialReadings TrialView::readings(const TrialResult& result) const {
  const auto all = context_.readings.trials.find(trial_.id);
  const auto position = static_cast<std::size_t>(&result - trial_.results.data());
  return all != context_.readings.trials.end() && position < all->second.size() ? all->second[position]
                                                                                : TrialReadings{};
}

bool TrialView::is_for(const TrialResult& result, const std::string& provider,
                       const std::string& device) const {
  if (result.provider != provider || result.threads) return false;
  const Provider* known = context_.knowledge.provider(provider);
  if (result.requested_device) return result.requested_device == device;
  return device.empty() || (known != nullptr && known->is_default_device(device, result.device));
}

bool TrialView::is_required(const TrialResult& result) const {
  const Goal& goal = context_.goal;
  return is_in(result.provider, goal.providers) &&
         std::ranges::any_of(goal.devices_of(result.provider), [&](const std::string& device) {
           return is_for(result, result.provider, device);
         });
}

const TrialResult* TrialView::best() const {
  const TrialResult* fastest = nullptr;
  std::optional<double> shortest;
  // Under a quota, the runs that are paused count too.
  const auto time_of = [&](const Latency& latency) {
    return context_.facts.cpu.quota_cores ? latency.mean : latency.p50;
  };
  for (const TrialResult& result : trial_.results) {
    if (result.failed_stage || took_no_node(result) || result.agreement == Agreement::undecided) continue;
    const auto latency = readings(result).latency_ms;
    if (fastest != nullptr && (!latency || (shortest && time_of(*latency) >= *shortest))) continue;
    fastest = &result;
    if (latency) shortest = time_of(*latency);
  }
  return fastest;
}

std::string provider_label(const TrialResult& result) {
  return short_provider_name(result.provider) +
         (result.requested_device ? ":" + *result.requested_device : "");
}

bool took_no_node(const TrialResult& result) {
  return result.provider != kCpuProvider && result.nodes && result.nodes->on_provider == 0;
}

FailedNode failed_node(const Knowledge& knowledge, const Failure& failure) {
  const auto tags = find_failure_tags(knowledge, failure.message + "\n" + failure.output);
  if (!tags->contains(FailureTag::failed_node)) return {};
  auto values = tags->at(FailureTag::failed_node).values;
  const auto known = [&](const char* name) {
    return values[name].empty() ? std::nullopt : std::optional(values[name]);
  };
  // A compiled subgraph is no node of the user's model.
  return contains(values["node"], "ExecutionProvider_") ? FailedNode{}
                                                        : FailedNode{known("node"), known("operator")};
}

Strings failure_lines(const Knowledge& knowledge, const Failure& failure) {
  constexpr std::size_t kMostLines = 4;
  Strings lines;
  // If a provider fails to start, often only the log says why. But a failed node is in both.
  const auto tags = find_failure_tags(knowledge, failure.output);
  if (tags->contains(FailureTag::logged_error)) {
    static const Pattern kLogPrefix(R"(^[^\]]*\] )");
    std::string logged = tags->at(FailureTag::logged_error).line;
    kLogPrefix.replace_all(logged, "");
    if (!contains(failure.message, logged)) lines.push_back(short_error_line(logged));
  }
  for (const std::string& line : split(failure.message, "\n")) {
    // The first words only name the error's code, and a line that ends in a source location says nothing.
    static const Pattern kErrorCode(R"(^\[ONNXRuntimeError\] : \d+ : \w+ : )");
    static const Pattern kOnlySource(R"(^Exception from \S+:\d+:$)");
    std::string text = short_error_line(line);
    kErrorCode.replace_all(text, "");
    if (!kOnlySource.find(text)) add_once(lines, text);
  }
  // After a crash, the cause is in what the library printed last.
  const Strings printed = split(failure.output.substr(0, failure.output.find("Fatal Python error")), "\n");
  if (failure.kind != "exception" && failure.kind != "error" && !printed.empty())
    lines.push_back(short_error_line(printed.back()));
  if (lines.size() > kMostLines) lines.erase(lines.begin() + 1, lines.end() - (kMostLines - 1));
  return lines.empty() ? Strings{"no reason was given"} : lines;
}

}  // namespace ortvet
