// The wording and the filters that all report formats share.
#pragma once

#include "ortvet/report.h"

namespace ortvet {

/// Pairs of a label and a text. An empty label continues the one before.
using Details = std::vector<std::pair<std::string, std::string>>;

inline const EnvironmentVerdict* environment_of(const Report& report, const std::optional<std::string>& id) {
  return find_by(report.environments, &EnvironmentVerdict::id, id);
}

/// A Python that was merely discovered, and has nothing to do with ONNX Runtime.
inline bool is_irrelevant(const EnvironmentVerdict* environment) {
  return environment != nullptr && environment->role <= EnvironmentRole::candidate &&
         environment->status == Status::ok;
}

/// With one problem in each environment, the plan would only repeat the first fixes.
bool plan_adds_something(const Report& report);

/// The lines of a fix's or a step's diff. Empty if it edits no file.
inline Strings diff_lines(const std::optional<std::string>& diff) { return split(diff.value_or(""), "\n"); }

/// What the user does, in order: the edits, and then the commands.
template <class FixOrStep>
Strings lines_of_step(const FixOrStep& step) {
  Strings lines = diff_lines(step.diff);
  lines.insert(lines.end(), step.commands.begin(), step.commands.end());
  return lines;
}

/// How to have the plan's edits of a project made. Empty if the plan has none that ortvet can make.
std::string edit_project_hint(const Report& report);

/// "CUDA" for "CUDAExecutionProvider".
inline std::string provider_label(const std::string& name) {
  return replace_all(name, "ExecutionProvider", "");
}

/// "CPU verified, CUDA broken (libraries)".
std::string provider_list(const EnvironmentVerdict& environment, bool verbose = false);
/// Why the environment was checked, as "because ...". Empty if the user named it, or if it was discovered.
std::string choice_text(const EnvironmentVerdict& environment);

/// `environment` is the one that the finding is about, or null.
std::string confirmation_sentence(Confirmation confirmation, const EnvironmentVerdict* environment);
/// The status, except for a log that shows a mistake in the program. Its status is ok, but the program fails.
std::string_view verdict_word(const Report& report);
/// "Windows, Python 3.11, PyInstaller". Empty if the report is not on a log, or the log shows
/// nothing of its setting.
std::string setting_text(const Report& report);

/// Joins the parts that are not empty.
inline std::string listed(Strings parts, std::string_view separator = ", ") {
  std::erase(parts, "");
  return join(parts, separator);
}

}  // namespace ortvet
