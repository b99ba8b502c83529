#include "render/junit_page.h"
#include "render/markdown_page.h"
#include "render/render.h"
#include "render/text_facts.h"
#include "render/trial_rows.h"

namespace ortvet {
namespace {

constexpr std::size_t kFleetIndent = 9;
constexpr std::size_t kSpreadIndent = 15;

std::string device_count(std::int64_t devices) {
  return counted(static_cast<std::size_t>(devices), "device");
}

std::string cause_name(const FleetCause& cause) {
  return listed({cause.id, cause.provider.value_or("")}, " ");
}

std::string cause_heading(const FleetCause& cause) {
  return fmt::format("{}: {}", cause.devices == 0 ? "The question" : device_count(cause.devices),
                     cause.summary);
}

/// The cause's titles, and then some of its devices.
Strings cause_lines(const FleetCause& cause) {
  // The summary has the title of a fault in the question.
  if (cause.devices == 0) return {};
  Strings lines;
  Strings names;
  for (const ValueCount& title : cause.titles)
    lines.push_back(fmt::format("{} ({})", title.value, title.devices));
  for (const DeviceName& device : cause.examples) names.push_back(device.name);
  if (std::ssize(names) < cause.devices)
    names.push_back(fmt::format("{} more", cause.devices - std::ssize(names)));
  lines.push_back("on " + prose_list(names));
  return lines;
}

std::string plan_heading(const GroupPlan& plan) {
  const bool has_commands =
      std::ranges::any_of(plan.steps, [](const GroupStep& step) { return !step.commands.empty(); });
  return fmt::format("For {}{}:", device_count(plan.devices),
                     has_commands ? ", with PYTHON set to the interpreter" : "");
}

std::vector<std::pair<std::string, std::string>> spread_rows(const FleetDistribution& distribution) {
  std::vector<std::pair<std::string, std::string>> rows;
  for (const auto& [name, shares] :
       {std::pair("runtimes", &distribution.runtimes), std::pair("providers", &distribution.providers),
        std::pair("pythons", &distribution.pythons), std::pair("cpus", &distribution.architectures),
        std::pair("systems", &distribution.systems)}) {
    Strings parts;
    for (const ValueCount& share : *shares)
      parts.push_back(fmt::format("{} ({})", share.value, share.devices));
    if (!parts.empty()) rows.emplace_back(name, join(parts, ", "));
  }
  return rows;
}

/// The first row is the header.
std::vector<Strings> fleet_trial_table(const FleetReport& fleet) {
  std::vector<Strings> rows{
      {"model", "provider", "ran on", "failed on", "fastest p50 ms", "median", "slowest"}};
  for (const FleetTrial& trial : fleet.trials) {
    Strings& cells = rows.emplace_back(
        Strings{trial.model, trial.provider, std::to_string(trial.ran), std::to_string(trial.failed)});
    const LatencyRange range = trial.p50_ms.value_or(LatencyRange{});
    for (const double time : {range.fastest, range.median, range.slowest})
      cells.push_back(trial.p50_ms ? milliseconds_text(time) : "");
  }
  return rows;
}

void add_group_plans(const char* label, const std::vector<GroupPlan>& plans, Page& page) {
  for (const GroupPlan& plan : plans) {
    page.row(label, Ink::green, kFleetIndent, plan_heading(plan));
    for (const GroupStep& step : plan.steps) {
      if (step.commands.empty()) page.paragraph(kFleetIndent + 2, step.summary);
      for (const std::string& command : step.commands) page.command(kFleetIndent + 2, command);
    }
  }
}

void add_group_plans(const std::vector<GroupPlan>& plans, MarkdownPage& page) {
  for (const GroupPlan& plan : plans) {
    page.paragraph(plan_heading(plan));
    for (const GroupStep& step : plan.steps) {
      if (step.commands.empty()) page.paragraph(markdown_text(step.summary));
      page.commands(plan.shell, step.commands);
    }
  }
}

}  // namespace

std::string render_text(const FleetReport& fleet, const Style& style) {
  Page page(style);
  page.row(upper(name_of(fleet.status)), ink_of(fleet.status), kFleetIndent, fleet.summary, Ink::bold);
  for (const FleetCause& cause : fleet.causes) {
    page.gap();
    page.row(name_of(cause.status), ink_of(cause.status), kFleetIndent,
             fmt::format("{} [{}]", cause_heading(cause), cause_name(cause)));
    for (const std::string& line : cause_lines(cause))
      page.row("       -", Ink::faint, kFleetIndent, line, Ink::faint);
    add_group_plans("    fix", cause.plans, page);
  }
  page.gap();
  add_group_plans("upgrade", fleet.upgrades, page);
  page.gap();
  if (!fleet.trials.empty()) page.table(2, fleet_trial_table(fleet), 2);
  page.gap();
  for (const auto& [name, text] : spread_rows(fleet.distribution))
    page.row("  " + name, Ink::faint, kSpreadIndent, text);
  return std::string(trim(page.text(), "\n")) + "\n";
}

std::string render_markdown(const FleetReport& fleet, const Style& /*style*/) {
  MarkdownPage page;
  page.heading(2, "ortvet fleet: " + markdown_status(name_of(fleet.status)));
  page.paragraph(markdown_text(fleet.summary));
  for (const FleetCause& cause : fleet.causes) {
    page.heading(3, markdown_text(cause_heading(cause)));
    page.paragraph(fmt::format("**{}** {}", name_of(cause.status), markdown_code(cause_name(cause))));
    page.block("text", cause_lines(cause));
    add_group_plans(cause.plans, page);
  }
  if (!fleet.upgrades.empty()) page.heading(3, "Upgrade");
  add_group_plans(fleet.upgrades, page);
  std::vector<Strings> trials = fleet_trial_table(fleet);
  for (Strings& cells : trials) std::ranges::transform(cells, cells.begin(), markdown_text);
  page.table(trials);
  std::vector<Strings> rows{{"Spread", "Devices"}};
  for (const auto& [name, text] : spread_rows(fleet.distribution))
    rows.push_back({name, markdown_text(text)});
  page.table(rows);
  return page.text();
}

std::string render_junit(const FleetReport& fleet, const Style& /*style*/) {
  JunitSuite suite{"ortvet fleet", {{"verdict", junit_result(fleet.status), fleet.summary}}};
  for (const FleetCause& cause : fleet.causes) {
    JunitCase& one = suite.cases.emplace_back(JunitCase{cause_name(cause),
                                                        junit_result(std::min(cause.status, fleet.status)),
                                                        cause_heading(cause), cause_lines(cause)});
    // Enough other devices meet the goal.
    if (cause.status > Status::warning && fleet.status <= Status::warning)
      one.result = JunitCase::Result::skipped;
  }
  return junit_document({suite});
}

}  // namespace ortvet
