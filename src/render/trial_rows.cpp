#include "render/trial_rows.h"

#include <fmt/ranges.h>

#include <cmath>

#include "core/units.h"
#include "render/wording.h"

namespace ortvet {
namespace {

constexpr std::size_t kInputLinesShown = 6;
constexpr std::size_t kOperatorsListed = 6;
constexpr std::size_t kSlowestListed = 3;

bool is_cpu_trial(const Trial& trial) { return trial.provider == "CPUExecutionProvider"; }

std::string time_cell(std::optional<double> milliseconds) {
  return milliseconds ? milliseconds_text(*milliseconds) : "";
}

std::string nodes_cell(const Trial& trial) {
  if (!trial.nodes) return "";
  const NodeCounts& nodes = *trial.nodes;
  if (is_cpu_trial(trial)) return std::to_string(nodes.on_cpu);
  if (nodes.on_provider && nodes.total) return fmt::format("{} of {}", *nodes.on_provider, *nodes.total);
  return nodes.on_cpu == 0 ? "all" : fmt::format("all but {}", nodes.on_cpu);
}

std::string difference_cell(const Trial& trial) {
  if (trial.has_nan == true) return "NaN";
  if (trial.outputs == Agreement::random) return "random";
  if (trial.has_inf == true && trial.outputs != Agreement::same) return "Inf";
  return trial.max_abs_diff ? fmt::format("{:.2g}", *trial.max_abs_diff) : "";
}

Strings table_row(const Trial& trial) {
  const auto& latency = trial.latency_ms;
  const auto& memory = trial.peak_memory_bytes;
  return {trial_name(trial),
          trial_outcome(trial),
          nodes_cell(trial),
          time_cell(trial.load_ms),
          time_cell(trial.first_run_ms),
          latency ? milliseconds_text(latency->p50) : "",
          latency ? milliseconds_text(latency->p95) : "",
          memory ? std::to_string(*memory / std::int64_t{kMiB}) : "",
          difference_cell(trial)};
}

std::string values_text(const TrialInput& input) {
  const double lowest = input.lowest.value_or(0);
  const double highest = input.highest.value_or(0);
  if (input.values == InputValues::given) return "your values";
  if (input.values == InputValues::words) return "a short text";
  if (lowest == highest) return fmt::format("{}{}", input.shape.empty() ? "" : "all ", lowest);
  return fmt::format("{} from {} to {}", input.values == InputValues::ids ? "random ids" : input.values.text,
                     lowest, highest);
}

/// Inputs that are alike, such as the layers of a cache, share a line.
Strings input_lines(const TriedModel& model, bool verbose) {
  std::vector<std::pair<std::string, Strings>> groups;
  for (const TrialInput& input : model.inputs) {
    const std::string text = fmt::format(
        "{} {}, {}", input.type,
        input.shape.empty() ? "scalar" : fmt::format("{}", fmt::join(input.shape, "x")), values_text(input));
    auto same = std::ranges::find(groups, text, &std::pair<std::string, Strings>::first);
    if (same == groups.end()) same = groups.insert(same, {text, {}});
    same->second.push_back(input.name);
  }
  Strings lines;
  for (const auto& [text, names] : groups) {
    const bool is_long = names.size() > 2 && !verbose;
    lines.push_back(fmt::format(
        "{}: {}",
        is_long ? fmt::format("{} and {} more", names.front(), names.size() - 1) : prose_list(names), text));
  }
  if (!verbose && lines.size() > kInputLinesShown + 1) {
    lines.resize(kInputLinesShown);
    lines.emplace_back("--verbose shows the other inputs");
  }
  return lines;
}

std::string fallback_text(const Trial& trial, bool verbose) {
  Strings parts;
  std::int64_t for_shapes = 0;
  std::int64_t others = 0;
  for (const FallbackOperator& fallback : trial.fallbacks) {
    if (fallback.reason == FallbackReason::shapes && !verbose) {
      for_shapes += fallback.nodes;
    } else if (parts.size() == kOperatorsListed && !verbose) {
      others += fallback.nodes;
    } else {
      const char* why = fallback.reason == FallbackReason::no_kernel    ? ", no kernel"
                        : fallback.reason == FallbackReason::attributes ? ", its attributes"
                        : fallback.reason == FallbackReason::shapes     ? ", shapes"
                                                                        : "";
      parts.push_back(fmt::format("{} ({}{})", fallback.op, fallback.nodes, why));
    }
  }
  if (others > 0) parts.push_back(counted(static_cast<std::size_t>(others), "other node"));
  if (for_shapes > 0)
    parts.push_back(counted(static_cast<std::size_t>(for_shapes), "node") + " for shapes or control flow");
  if (trial.copies > 0)
    parts.push_back(fmt::format("{} {} between devices", trial.copies.value_or(0),
                                trial.copies == 1 ? "copy" : "copies"));
  return listed(parts);
}

std::string slowest_text(const Trial& trial, bool verbose) {
  // The profile does not look inside a compiled subgraph.
  if (trial.nodes && trial.nodes->subgraphs > 0 && trial.slowest_ops.size() == 1) return "";
  Strings parts;
  for (const OperatorTime& one : trial.slowest_ops) {
    if (verbose || parts.size() < kSlowestListed)
      parts.push_back(fmt::format("{} {:.0f}%", one.op, 100 * one.share));
  }
  return listed(parts);
}

std::string best_text(const Trial& best, const Trial& on_cpu) {
  if (!best.latency_ms || !on_cpu.latency_ms || best.latency_ms->p50 <= 0 || is_cpu_trial(best))
    return trial_name(best);
  const double ratio = on_cpu.latency_ms->p50 / best.latency_ms->p50;
  return ratio < kClearSpeedup ? trial_name(best) + ", about as fast as the CPU"
                               : fmt::format("{}, {:.1f} times as fast as the CPU", trial_name(best), ratio);
}

}  // namespace

std::string milliseconds_text(double milliseconds) {
  const int decimals = milliseconds >= 100 ? 0 : milliseconds >= 10 ? 1 : milliseconds >= 1 ? 2 : 3;
  return fmt::format("{:.{}f}", milliseconds, decimals);
}

std::string trial_name(const Trial& trial) {
  std::string name = provider_label(trial.provider);
  if (trial.threads)
    return fmt::format("{}, {}", name, counted(static_cast<std::size_t>(*trial.threads), "thread"));
  if (!trial.device || is_cpu_trial(trial)) return name;
  return fmt::format("{} ({}{})", name, *trial.device,
                     trial.device_index ? fmt::format(" {}", *trial.device_index) : "");
}

std::string trial_outcome(const Trial& trial) {
  if (trial.state != TrialState::failed || !trial.stage) return std::string(name_of(trial.state));
  return trial.stage == TrialStage::output ? "differs" : trial.stage->text + " failed";
}

TrialRows trial_rows(const Report& report, const TriedModel& model, bool verbose) {
  const EnvironmentVerdict* environment = environment_of(report, model.environment);
  TrialRows rows{
      model.model +
          (environment != nullptr && report.environments.size() > 1 ? " in " + environment->path : ""),
      {{"provider", "result", "nodes", "load ms", "first ms", "p50 ms", "p95 ms", "peak MiB", "max diff"}}};
  std::vector<const Trial*> trials;
  for (const Trial& trial : report.trials) {
    if (trial.trial_id == model.trial_id && trial.environment == model.environment) trials.push_back(&trial);
  }
  const auto add = [&](const std::string& label, const Strings& lines) {
    for (const std::string& line : lines)
      rows.details.emplace_back(&line == &lines.front() ? label : "", line);
  };
  const auto add_for_each = [&](const std::string& label, const auto& text_of) {
    Strings lines;
    for (const Trial* trial : trials) {
      if (const std::string text = text_of(*trial); !text.empty())
        lines.push_back(trial_name(*trial) + ": " + text);
    }
    add(label, lines);
  };
  for (const Trial* trial : trials) {
    rows.table.push_back(table_row(*trial));
    if (trial->is_best && trials.size() > 1) add("best", {best_text(*trial, *trials.front())});
  }
  add_for_each("skipped", [](const Trial& one) {
    return one.state == TrialState::skipped ? one.reason.value_or("") : "";
  });
  add_for_each("left to CPU", [&](const Trial& one) { return fallback_text(one, verbose); });
  add_for_each("most time", [&](const Trial& one) { return one.threads ? "" : slowest_text(one, verbose); });
  add("inputs", input_lines(model, verbose));
  Strings sizes;
  for (const auto& [name, size] : model.dimensions) sizes.push_back(fmt::format("{}={}", name, size));
  if (!sizes.empty()) add("--dim", {listed(sizes)});
  return rows;
}

}  // namespace ortvet
