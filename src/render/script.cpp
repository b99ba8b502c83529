// The plan as a script for the machine's shell. Untrusted text appears only in single-line comments.
#include "render/render.h"
#include "render/wording.h"

namespace ortvet {
namespace {

constexpr int kCommentWidth = 100;

/// PowerShell also ends a line at U+2028 and U+2029.
std::string on_one_line(std::string text) {
  for (const char* end : {"\u2028", "\u2029"}) text = replace_all(std::move(text), end, " ");
  return text;
}

class ScriptWriter {
 public:
  explicit ScriptWriter(const Report& report) : report_(report) {}

  std::string write() {
    const bool posix = report_.shell == Shell::posix;
    text_ = posix ? "#!/bin/sh\n" : "";
    comment(fmt::format("{}: {}", upper(name_of(report_.status)), report_.summary));
    if (report_.plan.empty()) {
      comment(report_.status <= Status::warning ? "There is nothing to fix." : "ortvet has no fix for this.");
      return text_;
    }
    if (std::ranges::any_of(report_.plan, &Step::automatic))
      comment(
          "`ortvet fix --apply` runs the automatic steps. `ortvet check` shows the evidence and the "
          "alternatives.");
    if (const std::string hint = edit_project_hint(report_); !hint.empty()) comment(hint);
    if (report_.image) {
      comment(
          "Add these lines at the end of the Dockerfile's last stage. A FROM line replaces that stage's "
          "own.");
    } else {
      text_ += posix ? "set -e\n"
                     : "$ErrorActionPreference = 'Stop'\n$PSNativeCommandUseErrorActionPreference = $true\n";
    }
    int number = 0;
    for (const Step& step : report_.plan) write_step(++number, step);
    return text_;
  }

 private:
  void comment(const std::string& words) {
    Page page({.width = kCommentWidth});
    page.paragraph(0, on_one_line(words));
    for (const std::string& line : split(page.text(), "\n")) text_ += "# " + line + "\n";
  }

  void write_step(int number, const Step& step) {
    text_ += '\n';
    comment(fmt::format("{}. {}", number, step.summary));
    const auto* environment = find_by(report_.environments, &EnvironmentVerdict::id, step.environment);
    comment(fmt::format(
        "{}; fixes {}{}.",
        step.automatic                            ? "Automatic"
        : step.edits_project                      ? "Changes the project's files"
        : report_.image && !step.commands.empty() ? "In the Dockerfile"
                                                  : "By hand",
        prose_list(step.resolves),
        environment != nullptr && report_.environments.size() > 1 ? " in " + environment->path : ""));
    if (step.diff) comment("Make these edits:");
    for (const std::string& line : diff_lines(step.diff))
      text_ += "#   " + on_one_line(printable(line)) + "\n";
    const bool is_held = step.caution || step.diff;
    if (is_held && !step.commands.empty())
      comment(step.caution ? "If you accept that, uncomment these commands:"
                           : "Then uncomment these commands:");
    // With a control character replaced, the command would no longer be the same.
    const bool is_intact = std::ranges::all_of(
        step.commands, [](const std::string& command) { return printable(command) == command; });
    if (!is_intact)
      comment(
          "This step is commented out, because a path in it holds a control character that this shell's "
          "quoting cannot show. Rename that path, or use `ortvet fix --apply`, which needs no shell.");
    for (const std::string& command : step.commands)
      text_ += (is_held || !is_intact ? "# " + on_one_line(printable(command)) : command) + "\n";
  }

  const Report& report_;
  std::string text_;
};

}  // namespace

std::string render_script(const Report& report, const Style& /*style*/) {
  return ScriptWriter(report).write();
}

}  // namespace ortvet
