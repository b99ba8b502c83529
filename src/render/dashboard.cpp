#include "render/dashboard.h"

#include "render/wording.h"

namespace ortvet {

DashboardReport dashboard_report(const Report& report, std::optional<std::string> default_environment) {
  const HostSummary& host = report.host;
  DashboardReport result{.report = report,
                         .default_environment = std::move(default_environment),
                         .machine = {rows_of(system_facts(host)), rows_of(cpu_facts(host)),
                                     rows_of(device_facts(host)), rows_of(tool_facts(host))}};
  if (report.model) result.model = rows_of(model_facts(*report.model));
  for (const EnvironmentVerdict& environment : report.environments) {
    const Launcher launcher =
        environment.application.value_or(ApplicationSummary{}).launcher.value_or(Launcher{});
    const Strings subtitle{environment.runtime ? environment.runtime->title() : "no ONNX Runtime",
                           environment.python ? "Python " + environment.python->version : "",
                           listed({launcher.name, launcher.version}, " ")};
    result.environments[environment.id] = {listed(subtitle, " · "), is_irrelevant(&environment),
                                           rows_of(environment_facts(environment, host))};
  }
  return result;
}

}  // namespace ortvet
