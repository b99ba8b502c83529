// Several copies of the runtime in one application, now or after the next install.
#include "checks/application/copy_facts.h"
#include "checks/checks.h"
#include "checks/runtime/failure_text.h"

namespace ortvet {

namespace {

std::vector<RuntimeCopy> copies_in_production(std::vector<RuntimeCopy> copies) {
  std::erase_if(copies, [](const RuntimeCopy& copy) { return copy.is_for_development; });
  return copies;
}

Strings titles_of(const std::vector<RuntimeCopy>& copies) {
  Strings titles;
  for (const RuntimeCopy& copy : copies) add_once(titles, copy.title());
  return titles;
}

Issue several_copies(const CheckContext& context, const std::vector<RuntimeCopy>& copies,
                     const std::string& ending) {
  Issue issue{{.id = "ort.conflicting-packages"_id, .title = prose_list(titles_of(copies)) + " " + ending},
              context.ecosystem().change_runtime(context, {.one_copy = true})};
  for (const RuntimeCopy& copy : copies) {
    issue.finding.subjects.push_back(Subject::package(copy.package));
    issue.finding.evidence.push_back(origin_of(copy));
  }
  return issue;
}

/// As on a class path: each file comes from the first copy that has it.
std::optional<Issue> copies_hide_each_other(const CheckContext& context, std::vector<RuntimeCopy> copies) {
  // A copy for another platform beside one for this is a way to ship for both.
  std::erase_if(copies, [&](const RuntimeCopy& copy) {
    return copy.is_for_development || lacks_platform(context, copy);
  });
  if (titles_of(copies).size() < 2) return std::nullopt;
  Issue issue = several_copies(context, copies, "have the same files, and only one is used");
  issue.finding.evidence.push_back(fmt::format(
      "{} comes first here, and another build or launcher may change that order", copies.front().title()));
  issue.finding.severity = Severity::warning;
  for (const std::string& provider : context.goal.providers) {
    if (!overwritten_by_other_runtime(context, provider)) continue;
    issue.finding.title = fmt::format("{} hides {}, which has the {} provider", copies.front().title(),
                                      copies.back().title(), short_provider_name(provider));
    issue.finding.severity = Severity::error;
    issue.required = true;
  }
  return issue;
}

/// Each copy has its own files, and all may be loaded into one process.
std::optional<Issue> copies_in_one_process(const CheckContext& context, const Application& application) {
  const std::vector<RuntimeCopy>& copies = application.judged_copies();
  if (titles_of(copies).size() < 2 && !(application.joint_load && application.joint_load->failure))
    return std::nullopt;
  const auto reason = conflict_among(context, copies);
  const auto failure = application.joint_load.value_or(JointLoad{}).failure;
  if (failure && failure->inconclusive())
    return inconclusive("Loading every copy of ONNX Runtime in one process", *failure);
  const bool fails = application.joint_load ? failure.has_value() : reason.has_value();
  Issue issue =
      several_copies(context, copies, fails ? "cannot be loaded in one process" : "are both dependencies");
  Strings& evidence = issue.finding.evidence;
  if (failure)
    evidence.push_back("importing them all: " + short_error_line(text_after(failure->summary(), "", "\n")));
  if (fails && reason) evidence.push_back(*reason);
  const std::vector<RuntimeCopy> in_production = copies_in_production(copies);
  const bool stops_program =
      fails && (in_production.size() == copies.size() || conflict_among(context, in_production));
  if (stops_program) {
    issue.required = false;
    issue.remedies.push_back({.text = "If no process of yours imports both, ignore this finding."});
    return issue;
  }
  if (!fails && application.joint_load)
    evidence.emplace_back("one process imported them all, and ran a model on each");
  evidence.push_back(fmt::format("the rest of this report is about {}", copies.front().title()));
  issue.finding.severity = Severity::info;
  return issue;
}

/// What is wrong with the copies that the lock has, and not with those that are installed.
std::optional<std::string> fault_of_next_install(const CheckContext& context,
                                                 const Application& application) {
  const std::vector<RuntimeCopy> listed = copies_in_production(application.listed);
  if (listed.empty() || titles_of(listed) == titles_of(copies_in_production(application.copies)))
    return std::nullopt;
  if (conflict_among(context, listed))
    return prose_list(titles_of(listed)) + ", which cannot be loaded in one process";
  const RuntimeCopy& first = listed.front();
  if (lacks_platform(context, first))
    return fmt::format("{}, which has no library for {}", first.title(), application.platform);
  const auto reads = context.knowledge.runtime_reads(version_or_zero(first.version));
  for (const Model& model : context.goal.models) {
    if (reads && !reads_versions_of(*reads, model))
      return fmt::format("{}, which cannot load {}", first.title(), model.name);
  }
  return std::nullopt;
}

}  // namespace

void check_application_copies(const CheckContext& context, Issues& found) {
  const Application& application = context.environment.application.value();
  if (auto issue = context.ecosystem().copies_share_files()
                       ? copies_hide_each_other(context, application.judged_copies())
                       : copies_in_one_process(context, application))
    found.push_back(*std::move(issue));
}

void check_next_install(const CheckContext& context, Issues& found) {
  const Application& application = context.environment.application.value();
  const auto& project = context.environment.project;
  const auto is_error = [](const Issue& issue) { return issue.finding.severity == Severity::error; };
  if (!project || application.copies.empty() || std::ranges::any_of(found, is_error)) return;
  const auto fault = fault_of_next_install(context, application);
  if (!fault) return;
  found.push_back({{.id = "project.lock-broken"_id,
                    .subjects = {context.runtime_subject()},
                    .severity = Severity::warning,
                    .title = "The next install will bring " + *fault,
                    .evidence = {fmt::format("{} does not match what is installed, which is {}",
                                             project->lock_file.value_or(project->manifest_file.value_or("")),
                                             prose_list(titles_of(application.copies)))}},
                   context.ecosystem().change_runtime(context, {.one_copy = true})});
}

}  // namespace ortvet
