#include "trials/placement.h"

#include <cmath>

#include "formats/text/pattern.h"

namespace ortvet {
namespace {

constexpr std::size_t kSlowestKept = 5;
constexpr std::size_t kMaxFallbacks = 200;
constexpr std::int64_t kLargestShapeBytes = 64;

bool controls_flow(const ProfiledNode& node) { return is_in(node.op, {"If", "Loop", "Scan"}); }

/// The runtime names such a node after its provider. It also does so for an operator that XNNPACK fused with
/// its activation, but only a subgraph has a numbered name in place of an operator.
bool is_compiled_subgraph(const ProfiledNode& node) {
  return node.name.starts_with(node.provider + "_") && contains(node.op, "_");
}

bool computes_shapes(const ProfiledNode& node) {
  static const Strings kOnSizes{"Cast",    "Add",       "Sub",     "Mul",       "Div",    "Sqrt",
                                "Floor",   "Ceil",      "Pow",     "Slice",     "Concat", "Gather",
                                "Squeeze", "Unsqueeze", "Reshape", "Reciprocal"};
  const bool is_tiny = node.output_bytes > 0 && node.output_bytes <= kLargestShapeBytes;
  return controls_flow(node) || is_in(node.op, {"Shape", "Size"}) || node.takes_only_integers ||
         (is_tiny && is_in(node.op, kOnSizes));
}

/// By the node's name, or by its operator where the message names no node.
std::map<std::string, FallbackReason> logged_reasons(const std::string& log, const Knowledge& knowledge) {
  std::map<std::string, FallbackReason> reasons;
  const Strings lines = split(log, "\n");
  for (const FallbackMessage& message : knowledge.providers.fallback_message) {
    const Pattern pattern(message.match);
    FallbackReason reason;
    reason.text = message.reason;
    for (const std::string& line : lines) {
      std::map<std::string, std::string> values;
      if (pattern.find(line) && pattern.find(line, &values))
        reasons[values["node"].empty() ? values["op"] : values["node"]] = reason;
    }
  }
  return reasons;
}

std::vector<FallbackOperator> fallbacks_in(const std::vector<ProfiledNode>& profile,
                                           const std::map<std::string, FallbackReason>& reasons) {
  std::vector<FallbackOperator> fallbacks;
  for (const ProfiledNode& node : profile) {
    if (node.provider != kCpuProvider) continue;
    FallbackReason reason;
    for (const std::string& key : {node.op, node.name}) {
      if (reasons.contains(key)) reason = reasons.at(key);
    }
    if (computes_shapes(node)) reason = FallbackReason::shapes;
    auto same = std::ranges::find_if(
        fallbacks, [&](const FallbackOperator& one) { return one.op == node.op && one.reason == reason; });
    if (same == fallbacks.end()) same = fallbacks.insert(same, {node.op, 0, reason});
    ++same->nodes;
  }
  std::ranges::sort(fallbacks, {}, [](const FallbackOperator& one) {
    return std::tuple(one.reason == FallbackReason::shapes, -one.nodes, one.op, one.reason.text);
  });
  fallbacks.resize(std::min(fallbacks.size(), kMaxFallbacks));
  return fallbacks;
}

}  // namespace

void note_placement(const std::vector<ProfiledNode>& profile, const TrialAnswers& answers,
                    const Knowledge& knowledge, TrialResult& result) {
  if (profile.empty()) return;
  NodeCounts counts;
  std::int64_t own = 0;
  std::int64_t copies = 0;
  for (const ProfiledNode& node : profile) {
    if (node.op.starts_with("Memcpy")) {
      ++copies;
    } else if (node.provider == kCpuProvider) {
      ++counts.on_cpu;
    } else {
      ++(is_compiled_subgraph(node) ? counts.subgraphs : own);
    }
  }
  if (counts.subgraphs == 0 || answers.assigned_nodes > 0) {
    if (counts.subgraphs > 0) own = answers.assigned_nodes;
    counts.on_provider = result.provider == kCpuProvider ? counts.on_cpu : own;
    counts.total = own + counts.on_cpu;
  }
  result.nodes = counts;
  result.copies = copies;
  if (result.provider != kCpuProvider && counts.on_cpu > 0)
    result.fallbacks = fallbacks_in(profile, logged_reasons(answers.load_log, knowledge));
}

std::vector<OperatorTime> slowest_operators(const std::vector<ProfiledNode>& profile) {
  std::map<std::string, double> times;
  double total = 0;
  for (const ProfiledNode& node : profile) {
    // Its time is that of the nodes inside it.
    if (controls_flow(node)) continue;
    times[is_compiled_subgraph(node) ? "(subgraph)" : node.op] += static_cast<double>(node.microseconds);
    total += static_cast<double>(node.microseconds);
  }
  std::vector<OperatorTime> slowest;
  for (const auto& [op, time] : times) {
    if (time > 0 && time >= total / 100) slowest.push_back({op, std::round(1000 * time / total) / 1000});
  }
  std::ranges::stable_sort(slowest, std::greater(), &OperatorTime::share);
  slowest.resize(std::min(slowest.size(), kSlowestKept));
  return slowest;
}

}  // namespace ortvet
