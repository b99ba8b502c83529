// The verdict, then any trials, then each problem, then the one plan and short alternatives, then what was
// checked. If the plan would only repeat each problem's first fix, the fixes are shown under their problems
// instead.
#include <span>

#include "render/render.h"
#include "render/run_rows.h"
#include "render/text_facts.h"
#include "render/trial_rows.h"

namespace ortvet {
namespace {

constexpr std::size_t kTextIndent = 9;
constexpr std::size_t kDetailIndent = 15;
constexpr std::size_t kMaxAlternatives = 3;

Ink ink_of(Severity severity) {
  return severity == Severity::info ? Ink::bold : severity == Severity::error ? Ink::red : Ink::yellow;
}

class Writer {
 public:
  Writer(const Report& report, const Style& style) : report_(report), style_(style), page_(style) {}

  std::string write_plan_alone() {
    write_verdict();
    write_steps(true);
    page_.gap();
    return page_.text();
  }

  std::string write() {
    write_verdict();
    write_platforms();
    for (const TriedModel& model : report_.tried_models)
      write_trials(trial_rows(report_, model, style_.verbose));
    for (const Finding& finding : report_.findings) {
      if (!is_irrelevant(environment_of(report_, finding.environment))) write_finding(finding);
    }
    write_plan();
    if (const std::string hint = edit_project_hint(report_); !hint.empty()) {
      page_.gap();
      page_.paragraph(0, hint);
    }
    if (has_left_out_fixes_) {
      page_.gap();
      page_.paragraph(
          0, fmt::format("Add {} to see every alternative with its commands.", style_.verbose_option),
          Ink::faint);
    }
    for (const RunSection& section :
         report_.run ? run_sections(*report_.run, style_.verbose) : std::vector<RunSection>()) {
      page_.gap();
      page_.paragraph(0, section.heading, Ink::bold);
      write_details(section.details);
    }
    write_facts(report_, style_.verbose, page_);
    return std::string(trim(page_.text(), "\n")) + "\n";
  }

 private:
  void write_verdict() {
    page_.row(upper(verdict_word(report_)), ink_of(report_.status), kTextIndent, report_.summary, Ink::bold);
    if (const std::string setting = setting_text(report_); !setting.empty())
      page_.paragraph(kTextIndent, "The log is from: " + setting, Ink::faint);
  }

  void write_platforms() {
    for (const EnvironmentVerdict& platform : report_.environments) {
      if (platform.platform_summary.empty()) continue;
      if (&platform == &report_.environments.front()) page_.gap();
      page_.row(name_of(platform.status), ink_of(platform.status), kTextIndent,
                platform.path + ": " + platform.platform_summary);
    }
  }

  void write_trials(const TrialRows& rows) {
    page_.gap();
    page_.paragraph(0, rows.heading, Ink::bold);
    page_.table(2, rows.table, kTrialTextColumns);
    page_.gap();
    write_details(rows.details);
  }

  void write_details(const Details& details) {
    for (const auto& [label, text] : details)
      page_.row(label.empty() ? "" : "  " + label, Ink::faint, kDetailIndent, text);
  }

  std::string place_of(const std::optional<std::string>& id) const {
    const auto* environment = environment_of(report_, id);
    return environment != nullptr && report_.environments.size() > 1 ? "in " + environment->path : "";
  }

  void write_fix(std::string_view label, const std::string& summary, const Strings& commands) {
    page_.row(label, Ink::green, kTextIndent, summary);
    for (const std::string& command : commands) page_.command(kTextIndent + 2, command);
  }

  void write_finding(const Finding& finding) {
    page_.gap();
    page_.row(name_of(finding.severity), ink_of(finding.severity), kTextIndent,
              fmt::format("{} [{}]", finding.title, finding.id));
    if (const std::string place = place_of(finding.environment); !place.empty())
      page_.paragraph(kTextIndent, place, Ink::faint);
    if (finding.log)
      page_.row("    line", Ink::faint, kTextIndent,
                fmt::format("{}: {}", finding.log->number, finding.log->text));
    if (finding.confirmation)
      page_.row("    here", Ink::faint, kTextIndent,
                confirmation_sentence(*finding.confirmation, environment_of(report_, finding.environment)));
    if (finding.severity != Severity::info || report_.log) {
      for (const std::string& line : finding.evidence)
        page_.row("       -", Ink::faint, kTextIndent, line, Ink::faint);
    }
    if (!style_.verbose && plan_adds_something(report_) && is_in_plan(finding)) {
      collect_alternatives(finding);
    } else {
      write_fixes(finding);
    }
  }

  void write_fixes(const Finding& finding) {
    if (finding.fixes.empty()) return;
    const Fix& first = finding.fixes.front();
    const bool repeats =
        previous_ != nullptr && !first.commands.empty() &&
        std::ranges::equal(previous_->fixes, finding.fixes, {}, lines_of_step<Fix>, lines_of_step<Fix>);
    previous_ = &finding;
    if (repeats) {
      write_fix("    fix", "The same as above.", {});
      return;
    }
    std::vector<Fix> alternatives;
    for (const Fix& fix : finding.fixes) {
      if (&fix != &first && !style_.verbose) {
        alternatives.push_back(fix);
        continue;
      }
      write_fix(&fix == &first ? "    fix" : "     or", fix.summary, lines_of_step(fix));
      if (fix.cost && finding.fixes.size() > 1)
        page_.paragraph(kTextIndent + 2, "cost: " + *fix.cost, Ink::faint);
    }
    write_short(alternatives);
  }

  bool is_in_plan(const Finding& finding) const {
    return finding.severity != Severity::info && !finding.fixes.empty() &&
           std::ranges::any_of(report_.plan, [&](const Step& step) {
             return is_in(finding.id, step.resolves) &&
                    (!finding.environment || !step.environment || step.environment == finding.environment) &&
                    (!step.commands.empty() || step.summary == finding.fixes.front().summary);
           });
  }

  void collect_alternatives(const Finding& finding) {
    for (const Fix& fix : finding.fixes) {
      if (!fix.commands.empty() &&
          std::ranges::count(report_.plan, lines_of_step(fix), lines_of_step<Step>) > 0)
        continue;
      has_left_out_fixes_ = has_left_out_fixes_ || !fix.commands.empty();
      if (&fix == &finding.fixes.front() || is_in(fix.summary, collected_)) continue;
      collected_.push_back(fix.summary);
      alternatives_.push_back({fmt::format("For {} only: {}", finding.id, fix.summary), {}, fix.cost});
    }
  }

  void write_short(std::span<const Fix> alternatives) {
    has_left_out_fixes_ = has_left_out_fixes_ || alternatives.size() > kMaxAlternatives;
    for (const Fix& fix : alternatives.first(std::min(alternatives.size(), kMaxAlternatives))) {
      write_fix("     or", fix.summary + (fix.cost ? " Cost: " + *fix.cost + "." : ""), {});
      has_left_out_fixes_ = has_left_out_fixes_ || !fix.commands.empty();
    }
  }

  void write_plan() {
    if (!plan_adds_something(report_)) return;
    page_.gap();
    page_.paragraph(0, "Plan", Ink::bold);
    write_steps(false);
    if (alternatives_.empty()) return;
    page_.gap();
    page_.paragraph(0, "Alternatives", Ink::bold);
    write_short(alternatives_);
  }

  void write_steps(bool with_labels) {
    int number = 0;
    for (const Step& step : report_.plan) {
      const std::string note =
          listed({with_labels && !step.automatic && !step.is_automatic_with_edits ? "by hand" : "",
                  place_of(step.environment)});
      write_fix(fmt::format("{:>6}.", ++number),
                note.empty() ? step.summary : fmt::format("({}) {}", note, step.summary),
                lines_of_step(step));
    }
  }

  const Report& report_;
  Style style_;
  Page page_;
  /// The alternatives for the findings that the plan fixes, and their original summaries.
  std::vector<Fix> alternatives_;
  Strings collected_;
  bool has_left_out_fixes_ = false;
  const Finding* previous_ = nullptr;
};

}  // namespace

std::string render_text(const Report& report, const Style& style) { return Writer(report, style).write(); }

std::string render_plan(const Report& report, const Style& style) {
  return Writer(report, style).write_plan_alone();
}

}  // namespace ortvet
