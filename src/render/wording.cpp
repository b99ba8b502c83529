#include "render/wording.h"

namespace ortvet {

bool plan_adds_something(const Report& report) {
  return std::ranges::any_of(report.plan, [&](const Step& step) {
    const Finding* finding = find_by(report.findings, &Finding::id, step.resolves.front());
    const bool is_first_fix = finding != nullptr && !finding->fixes.empty() &&
                              lines_of_step(finding->fixes.front()) == lines_of_step(step);
    return step.resolves.size() > 1 || (!is_first_fix && report.environments.size() <= 1) ||
           std::ranges::count(report.plan, step.environment, &Step::environment) > 1;
  });
}

std::string edit_project_hint(const Report& report) {
  return std::ranges::any_of(report.plan, &Step::is_automatic_with_edits)
             ? "`ortvet fix --apply --edit-project`, with the same goal, makes these changes to the project."
             : "";
}

std::string provider_list(const EnvironmentVerdict& environment, bool verbose) {
  Strings providers;
  for (const ProviderVerdict& provider : environment.providers) {
    if (provider.is_unused_remote && !verbose) continue;
    Strings details;
    if (provider.stage) details.push_back(*provider.stage);
    if (provider.state == ProviderState::broken && environment.status == Status::ok)
      details.emplace_back("not required");
    for (const ProofDevice& device : provider.devices) {
      details.push_back(device.kind + (device.index ? fmt::format(" {}", *device.index) : "") +
                        (device.name ? ": " + *device.name : ""));
    }
    if (const auto& module = provider.after_import) details.push_back("after import " + *module);
    providers.push_back(fmt::format("{} {}{}", provider_label(provider.name), name_of(provider.state),
                                    details.empty() ? "" : " (" + join(details, "; ") + ")"));
  }
  return listed(providers);
}

std::string choice_text(const EnvironmentVerdict& environment) {
  const auto& reason = environment.chosen_because;
  if (reason == ChoiceReason::surrounding_project) return "because the working directory is in its project";
  if (reason == ChoiceReason::entry_point) return "because the image's entry point starts it";
  std::string why = reason == ChoiceReason::activated ? "because it is the activated environment"
                    : reason == ChoiceReason::shell_with_runtime
                        ? "because it is the shell's Python, and has ONNX Runtime"
                    : reason == ChoiceReason::shell ? "because it is the shell's Python"
                                                    : "";
  if (why.empty() || !environment.surrounding_project) return why;
  return fmt::format("{}; use --project to check the environment of {}", why,
                     *environment.surrounding_project);
}

std::string_view verdict_word(const Report& report) {
  return report.log && report.log->outcome == LogOutcome::mistake ? "mistake" : name_of(report.status);
}

std::string setting_text(const Report& report) {
  if (!report.log) return {};
  const LogSetting& setting = report.log->setting;
  const auto named = [](const std::optional<std::string>& value) {
    const std::map<std::string, std::string> names{
        {"linux", "Linux"},  {"windows", "Windows"},        {"darwin", "macOS"}, {"android", "Android"},
        {"ios", "iOS"},      {"python", "Python"},          {"java", "Java"},    {"dotnet", ".NET"},
        {"node", "Node.js"}, {"web", "a browser"},          {"rust", "Rust"},    {"go", "Go"},
        {"dart", "Dart"},    {"native", "a native program"}};
    const auto found = names.find(value.value_or(""));
    return found == names.end() ? value.value_or("") : found->second;
  };
  return listed({listed({named(setting.os), setting.architecture.value_or("")}, " "),
                 setting.libc == "musl" ? "musl" : "", setting.in_container ? "a container" : "",
                 setting.language == "python" ? listed({"Python", setting.python_version.value_or("")}, " ")
                                              : named(setting.language),
                 setting.packaging.value_or(""),
                 setting.runtime_version ? "ONNX Runtime " + *setting.runtime_version : ""});
}

std::string confirmation_sentence(Confirmation confirmation, const EnvironmentVerdict* environment) {
  return confirmation == Confirmation::confirmed
             ? (environment != nullptr ? "Confirmed in " + environment->path + "."
                                       : "Confirmed on this machine.")
         : confirmation == Confirmation::contradicted
             ? "Not present now on this machine. It was fixed, or the log is from another machine."
             : "ortvet cannot check that on this machine.";
}

}  // namespace ortvet
