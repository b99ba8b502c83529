// `ortvet fix`. With --apply, the dialogue and the installers' output go to standard error, and only the new
// report to standard output.
#include <iostream>
#include <mutex>

#include "app/apply.h"
#include "cli/check_request.h"
#include "cli/console.h"
#include "fixes/commands.h"
#include "fixes/projects/manager.h"
#include "platform/exit_hook.h"
#include "render/render.h"
#include "render/wording.h"

namespace ortvet {
namespace {

/// One problem can hide another, which appears only after the first is fixed.
constexpr int kMaxRounds = 3;

class FixRunner {
 public:
  FixRunner(const Invocation& invocation, const CheckRequest& request)
      : invocation_(invocation), request_(request), style_(style_for(stderr, invocation.host.variables)) {}

  Result<CheckResult> run(CheckResult answer) {
    const Snapshot before = answer.snapshot;
    const auto finish = [&] {
      stop_.request_stop();
      print_undo_once(before);
    };
    const ExitHook hook(finish);
    try {
      auto last = run_rounds(std::move(answer));
      finish();
      return last;
    } catch (const std::exception&) {
      finish();
      throw;
    }
  }

 private:
  Result<CheckResult> run_rounds(CheckResult answer) {
    for (int round = 0; round < kMaxRounds && !failed_; ++round) {
      const std::vector<Step> steps = new_automatic_steps(answer.report);
      if (steps.empty() && round == 0) say(why_nothing_runs(answer.report));
      if (steps.empty()) break;
      print_stderr(render_plan(answer.report, style_));
      if (!invocation_.arguments.edit_project) show_environment_only(answer);
      if (!agrees(steps.size(), answer.report.plan.size())) break;
      for (const Step& step : steps) run(step, answer.snapshot);
      if (!invocation_.arguments.edit_project && !failed_) note_what_will_not_last(answer);
      if (stop_.stop_requested()) break;
      auto next = request_.answer();
      ORTVET_TRY(next);
      answer = *std::move(next);
    }
    print_stderr(warnings_);
    return answer;
  }

  static const char* why_nothing_runs(const Report& report) {
    if (report.plan.empty()) return "There is nothing to fix.";
    return std::ranges::any_of(report.plan, &Step::is_automatic_with_edits)
               ? "Nothing was changed, because the fix edits the project's files. Add --edit-project to "
                 "allow that."
               : "No step is automatic, so nothing was changed.";
  }

  static const Project* project_of(const Step& step, const Snapshot& snapshot) {
    const Environment* environment = find_by(snapshot.facts.environments, &Environment::id, step.environment);
    return environment != nullptr && environment->project ? &*environment->project : nullptr;
  }

  void show_environment_only(const CheckResult& answer) const {
    for (const Step& step : answer.report.plan) {
      if (step.environment_only.empty()) continue;
      say("Without --edit-project, ortvet changes only the environment, with these commands:",
          shell_commands(step.environment_only, answer.report.shell));
    }
  }

  /// The next check may find nothing wrong, so the step that makes the fix last is shown again at the end.
  void note_what_will_not_last(const CheckResult& answer) {
    for (const Step& step : answer.report.plan) {
      const Project* project = project_of(step, answer.snapshot);
      if (!step.edits_project || project == nullptr || manager_of(project->manager) == nullptr ||
          !is_in(step.environment.value_or(""), changed_environments_))
        continue;
      Page page(style_);
      page.paragraph(
          0,
          fmt::format("This fix will not last: no project file was changed, so the next `{}` will undo it.",
                      sync_command(*project)),
          Ink::yellow);
      page.paragraph(0,
                     step.diff ? "To make it last, make these edits, and run any commands below them:"
                               : "To make it last, run:",
                     Ink::bold);
      for (const std::string& line : lines_of_step(step)) page.command(2, line);
      warnings_ += page.text() + "\n";
    }
  }

  /// A step that did not help the first time is not tried again.
  std::vector<Step> new_automatic_steps(const Report& report) const {
    std::vector<Step> steps = report.plan;
    for (Step& step : steps) {
      if (!step.edits_project) continue;
      step.edits_project = invocation_.arguments.edit_project;
      step.automatic = step.edits_project ? step.is_automatic_with_edits : !step.environment_only.empty();
      if (!step.edits_project) step.operations = step.environment_only;
    }
    std::erase_if(steps, [&](const Step& step) {
      return !step.automatic || std::ranges::find(done_, step.operations) != done_.end();
    });
    return steps;
  }

  void say(const std::string& text, const Strings& commands = {}) const {
    Page page(style_);
    page.paragraph(0, text, Ink::bold);
    for (const std::string& command : commands) page.command(2, command);
    print_stderr(page.text() + "\n");
  }

  bool agrees(std::size_t automatic, std::size_t all) const {
    if (invocation_.arguments.yes) return true;
    print_stderr(fmt::format("Run {}? [y/N] ",
                             automatic == all ? "this plan" : "its " + counted(automatic, "automatic step")));
    std::string line;
    const bool answered = static_cast<bool>(std::getline(std::cin, line));
    if (is_in(lower(trim(line)), {"y", "yes"})) return true;
    print_stderr(answered ? "" : "\n");
    say(answered ? "The plan was not run."
                 : "There was no answer, so the plan was not run. Use --yes to skip the question.");
    return false;
  }

  void run(const Step& step, const Snapshot& snapshot) {
    const Environment* environment = find_by(snapshot.facts.environments, &Environment::id, step.environment);
    const std::scoped_lock lock(changing_);
    if (failed_ || environment == nullptr || stop_.stop_requested()) return;
    done_.push_back(step.operations);
    // An application's install only makes it match its project's files, which leaves nothing to undo.
    needs_undo_ = needs_undo_ || !environment->application || step.edits_project;
    Host host = invocation_.host;
    host.stop = stop_.get_token();
    const auto applied =
        apply_step(step, *environment, host, [&](const Operation& operation, bool is_dry_run) {
          Page page(style_);
          page.command(0, is_dry_run ? "Checking the replacement with a dry run"
                                     : "$ " + shell_text(operation, shell_of(snapshot.facts)));
          print_stderr(page.text());
        });
    failed_ = !applied;
    if (failed_) print_error("the fix stopped: " + applied.error().message);
    if (applied) add_once(changed_environments_, environment->id);
    if (const auto& project = environment->project; applied && step.edits_project && project) {
      if (project->manifest_file)
        add_once(edited_files_, path_in(project->directory, *project->manifest_file));
      if (project->lock_file && !environment->application)
        add_once(edited_files_, path_in(project->directory, *project->lock_file));
      for (const Operation& operation : step.operations) {
        const auto* run = std::get_if<RunInProject>(&operation);
        for (const std::string& file : run != nullptr ? run->written_files : Strings())
          add_once(edited_files_, file);
      }
    }
    print_stderr("\n");
  }

  /// The exit hook's thread may call this function, which then waits for the installer to end.
  void print_undo_once(const Snapshot& before) {
    const std::scoped_lock lock(changing_);
    if (!std::exchange(needs_undo_, false)) return;
    const Strings commands = undo_commands(before, *invocation_.knowledge);
    if (!edited_files_.empty())
      say(fmt::format("Changed {}. Review and commit the changes, or revert them to undo the fix.",
                      prose_list(edited_files_)));
    if (commands.empty() && !edited_files_.empty()) return;
    say(commands.empty() ? "No package version changed, so there is nothing to undo." : "To go back:",
        commands);
  }

  const Invocation& invocation_;
  const CheckRequest& request_;
  Style style_;
  std::vector<Operations> done_;
  Strings changed_environments_;
  Strings edited_files_;
  std::string warnings_;
  bool failed_ = false;
  std::stop_source stop_;
  /// Held while an installer runs.
  std::mutex changing_;
  bool needs_undo_ = false;
};

}  // namespace

Result<int> run_fix(const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  if (arguments.yes && !arguments.apply) return fail("--yes needs --apply");
  if (arguments.edit_project && !arguments.apply) return fail("--edit-project needs --apply");
  if (arguments.apply && (!arguments.where.snapshot.empty() || arguments.where.names_target_platform()))
    return fail(
        "--apply changes this machine, so it cannot be used with --snapshot, --platform or --python-version");
  if (arguments.apply && !arguments.where.image.empty())
    return fail(
        "--apply cannot change an image; without it, `ortvet fix` prints the lines for the Dockerfile");
  if (arguments.apply && arguments.no_run)
    return fail("--apply runs an installer, so it cannot be used with --no-run");
  const auto format = format_named<Report>(arguments.format);
  ORTVET_TRY(format);
  const auto request = CheckRequest::read(invocation);
  ORTVET_TRY(request);
  auto answer = request->answer();
  ORTVET_TRY(answer);
  if (arguments.apply) answer = FixRunner(invocation, *request).run(*std::move(answer));
  ORTVET_TRY(answer);
  const auto render = !arguments.apply && format->name == "text" ? render_script : format->render;
  ORTVET_TRY(print(
      render(answer->report, style_for(stdout, invocation.host.variables, invocation.arguments.verbose))));
  return exit_status(answer->report.status);
}

}  // namespace ortvet
