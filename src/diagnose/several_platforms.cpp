#include "diagnose/several_platforms.h"

#include <fmt/format.h>

#include "formats/python/wheel_tag.h"

namespace ortvet {

Report merge_platform_reports(std::vector<Report> reports) {
  Report merged = reports.front();
  merged.environments.clear();
  merged.findings.clear();
  merged.plan.clear();
  // No one system describes them all.
  merged.host = {.is_target_platform = true};
  std::size_t passed = 0;
  for (Report& report : reports) {
    EnvironmentVerdict& environment =
        merged.environments.emplace_back(std::move(report.environments.front()));
    const std::string tag = environment.python.value_or(PythonSummary{}).wheel_tag;
    environment.id = environment.path = WheelTag::parse(tag).value_or(WheelTag{}).platform;
    environment.status = report.status;
    environment.platform_summary = std::move(report.summary);
    for (Finding& finding : report.findings)
      merged.findings.emplace_back(std::move(finding)).environment = environment.id;
    for (Step& step : report.plan) merged.plan.emplace_back(std::move(step)).environment = environment.id;
    merged.status = std::max(merged.status, report.status);
    if (report.status <= Status::warning) ++passed;
  }
  std::ranges::stable_sort(merged.findings, std::greater(), &Finding::severity);
  merged.summary = passed == reports.size() ? fmt::format("All {} platforms pass.", passed)
                                            : fmt::format("{} of {} platforms {}.", passed, reports.size(),
                                                          passed == 1 ? "passes" : "pass");
  return merged;
}

}  // namespace ortvet
