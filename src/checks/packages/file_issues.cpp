#include "checks/packages/file_issues.h"

#include "checks/packages/install_prediction.h"

namespace ortvet {

Issue file_not_judged(std::string title, Strings evidence, std::string advice) {
  return {.finding = {.id = "install.not-judged"_id,
                      .severity = Severity::warning,
                      .title = std::move(title),
                      .evidence = std::move(evidence)},
          .remedies = {{.text = std::move(advice)}},
          .unknown = true,
          .required = true};
}

std::string how_to_select(const Selection& offered) {
  constexpr std::size_t kChoicesShown = 12;
  Strings choices;
  for (const auto& [names, flag] : {std::pair{offered.extras, "--extra"}, {offered.groups, "--group"}}) {
    Strings shown = names;
    remove_repeats(shown);
    shown.resize(std::min(shown.size(), kChoicesShown));
    if (!shown.empty()) choices.push_back(fmt::format("{} {}", flag, prose_list(shown, "or")));
  }
  return "Say what you install, with " + join(choices, ", or with ") + ".";
}

Issue unsupported_target(const CheckContext& context, const std::string& file, const std::string& reason) {
  return {
      .finding = {.id = "install.unsupported-target"_id,
                  .subjects = {Subject::file(file), Subject::python(Subject::kVersion)},
                  .title = fmt::format("{} is not for {}", file, python_and_platform(context)),
                  .evidence = {reason}},
      .remedies = {{.text = "Check a Python and a platform that the project supports, with --python-version "
                            "and --platform, or add this one to the project."}},
      .required = true};
}

}  // namespace ortvet
