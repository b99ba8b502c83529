// For a CI step's summary and for a bug report: the verdict and the fixes are visible, and the facts are
// collapsed.
#include "render/markdown_page.h"
#include "render/render.h"
#include "render/run_rows.h"
#include "render/text_facts.h"
#include "render/trial_rows.h"

namespace ortvet {
namespace {

Strings lines_of(std::string_view text) {
  Strings lines(1);
  for (const char c : trim(text, "\n")) {
    if (c == '\n') {
      lines.emplace_back();
    } else {
      lines.back() += c;
    }
  }
  return lines;
}

class MarkdownWriter {
 public:
  MarkdownWriter(const Report& report, bool verbose) : report_(report), verbose_(verbose) {}

  std::string write() {
    page_.heading(2, "ortvet: " + markdown_status(verdict_word(report_)));
    page_.paragraph(markdown_text(report_.summary));
    if (const std::string setting = setting_text(report_); !setting.empty())
      page_.paragraph("The log is from: " + markdown_text(setting));
    write_environments();
    for (const TriedModel& model : report_.tried_models) write_trials(trial_rows(report_, model, false));
    Strings notes;
    for (const Finding& finding : report_.findings) {
      if (is_irrelevant(environment_of(report_, finding.environment))) continue;
      if (finding.severity != Severity::info || finding.log || finding.id == "log.unrecognised") {
        write_finding(finding);
      } else {
        notes.push_back(fmt::format("{} ({})", markdown_text(finding.title), markdown_code(finding.id)));
        for (const Operation& operation :
             finding.fixes.empty() ? Operations() : finding.fixes.front().operations) {
          if (std::holds_alternative<TryModels>(operation))
            notes.back() += ": " + markdown_code(finding.fixes.front().commands.front());
        }
      }
    }
    if (plan_adds_something(report_)) write_plan();
    if (const std::string hint = edit_project_hint(report_); !hint.empty()) page_.paragraph(hint);
    if (!notes.empty()) page_.heading(3, "Notes");
    page_.list(notes);
    for (const RunSection& section :
         report_.run ? run_sections(*report_.run, verbose_) : std::vector<RunSection>()) {
      page_.heading(3, markdown_text(section.heading));
      write_details(section.details);
    }
    Page facts({});
    write_facts(report_, true, facts);
    if (!trim(facts.text()).empty()) {
      page_.fold("Environment and machine");
      page_.block("text", lines_of(facts.text()));
      page_.end_fold();
    }
    page_.paragraph(fmt::format("<sub>ortvet {}, knowledge of {}, probed {}</sub>",
                                markdown_text(report_.ortvet), markdown_text(report_.knowledge_date),
                                markdown_text(report_.probed_at)));
    return page_.text();
  }

 private:
  void write_environments() {
    std::vector<Strings> rows{{"Environment", "Status", "Python", "ONNX Runtime", "onnx", "Providers"}};
    for (const EnvironmentVerdict& one : report_.environments) {
      if (is_irrelevant(&one) || report_.host.is_target_platform) continue;
      rows.push_back({markdown_code(one.path), markdown_status(name_of(one.status)),
                      one.python ? markdown_text(one.python->version) : "",
                      one.runtime ? markdown_text(one.runtime->title()) : "",
                      one.onnx ? markdown_text(one.onnx->version) : "", markdown_text(provider_list(one))});
    }
    page_.table(rows);
    for (const EnvironmentVerdict& one : report_.environments) {
      if (const std::string why = choice_text(one); !why.empty())
        page_.paragraph(fmt::format("{} was chosen {}.", markdown_code(one.path), markdown_text(why)));
    }
  }

  void write_trials(TrialRows rows) {
    page_.heading(3, markdown_text(rows.heading));
    for (Strings& cells : rows.table) std::ranges::transform(cells, cells.begin(), markdown_text);
    page_.table(rows.table);
    write_details(rows.details);
  }

  void write_details(const Details& rows) {
    Strings details;
    std::string current;
    for (const auto& [label, text] : rows) {
      if (!label.empty()) current = label;
      details.push_back(fmt::format("**{}:** {}", markdown_text(current), markdown_text(text)));
    }
    page_.list(details);
  }

  void write_finding(const Finding& finding) {
    page_.heading(3, markdown_text(finding.title));
    const EnvironmentVerdict* environment = environment_of(report_, finding.environment);
    page_.paragraph(fmt::format(
        "**{}** {}{}{}", name_of(finding.severity), markdown_code(finding.id),
        environment != nullptr && report_.environments.size() > 1 ? " in " + markdown_code(environment->path)
                                                                  : "",
        finding.confirmation ? ". " + markdown_text(confirmation_sentence(*finding.confirmation, environment))
                             : ""));
    Strings evidence = finding.evidence;
    if (finding.log)
      evidence.insert(evidence.begin(), fmt::format("line {}: {}", finding.log->number, finding.log->text));
    page_.block("text", evidence);
    for (const Fix& fix : finding.fixes) {
      page_.paragraph(fmt::format(
          "**{}:** {}{}", &fix == &finding.fixes.front() ? "Fix" : "Or", markdown_text(fix.summary),
          fix.cost && finding.fixes.size() > 1 ? " Cost: " + markdown_text(*fix.cost) + "." : ""));
      page_.block("diff", diff_lines(fix.diff));
      page_.commands(report_.shell, fix.commands);
    }
  }

  void write_plan() {
    page_.heading(3, "Plan");
    int number = 0;
    for (const Step& step : report_.plan) {
      page_.paragraph(fmt::format("**{}.** {}", ++number, markdown_text(step.summary)));
      page_.block("diff", diff_lines(step.diff));
      page_.commands(report_.shell, step.commands);
    }
  }

  const Report& report_;
  bool verbose_;
  MarkdownPage page_;
};

}  // namespace

std::string render_markdown(const Report& report, const Style& style) {
  return MarkdownWriter(report, style.verbose).write();
}

}  // namespace ortvet
