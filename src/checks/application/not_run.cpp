// What a goal requires of an application whose runtime was not run: it is not installed yet, or was only
// read.
#include "checks/application/copy_facts.h"
#include "checks/checks.h"
#include "checks/runtime/failure_text.h"

namespace ortvet {

namespace {

std::optional<Issue> provider_not_shipped(const CheckContext& context, const Provider& provider) {
  const Application& application = context.environment.application.value();
  const RuntimeCopy* copy = application.main_copy();
  if (copy == nullptr || provider.library.empty() || !copy->damaged_files.empty() ||
      lacks_platform(context, *copy) || overwritten_by_other_runtime(context, provider.name))
    return std::nullopt;
  const Artifact* release = context.knowledge.artifacts().find(copy->package, copy->version);
  const bool is_published =
      release != nullptr && provider.vendor == "nvidia" && release->offers_cuda(application.platform);
  if (copy->path ? has_provider_file(context, *copy, provider.name) : release == nullptr || is_published)
    return std::nullopt;
  const bool may_be_left_out = release == nullptr || is_published;
  Issue issue{{.id = may_be_left_out ? "ep.library-missing"_id : "ep.not-in-build"_id,
               .subjects = {context.runtime_subject(), Subject::provider(provider.name)},
               .provider = provider.name,
               .title = fmt::format("{} does not have {}, which the {} provider needs", copy->title(),
                                    library_name_on(context.facts.system.os, provider.library),
                                    short_provider_name(provider.name)),
               .evidence = {origin_of(*copy)}},
              context.ecosystem().change_runtime(
                  context, {.provider = provider.name, .provider_files = may_be_left_out})};
  issue.last_resort = "Use a build that has this provider.";
  return issue;
}

}  // namespace

void check_application_not_run(const CheckContext& context, Issues& found) {
  const Goal& goal = context.goal;
  if (context.imported() != nullptr) return;
  Strings unproven;
  for (const std::string& name : goal.providers) {
    const Provider* provider = context.knowledge.provider(name);
    if (auto issue = provider != nullptr ? provider_not_shipped(context, *provider) : std::nullopt) {
      issue->required = true;
      found.push_back(*std::move(issue));
    } else if (name != kCpuProvider && !context.facts.image) {
      unproven.push_back(fmt::format("the {} provider", short_provider_name(name)));
    }
  }
  if (goal.training || goal.ortmodule) unproven.emplace_back("training");
  if (goal.dlpack) unproven.emplace_back("DLPack");
  if (goal.needs_trials) unproven.emplace_back("your model");
  const auto is_blocked = [](const Issue& issue) {
    return issue.unknown || issue.finding.severity == Severity::error;
  };
  const bool was_read = context.is_files_only() && context.environment.runtime;
  if ((was_read && unproven.empty()) || std::ranges::any_of(found, is_blocked)) return;
  Issue issue = inconclusive(
      unproven.empty() ? "The runtime was not run"
                       : "Only running the runtime can prove " + prose_list(unproven),
      context.environment.failure.value_or(Failure{.message = "ortvet found no library to load"}));
  issue.remedies = {{.text = context.facts.image
                                 ? context.how_to_prove()
                                 : "Check again without --no-run, or use `ortvet run -- COMMAND`."}};
  issue.required = goal.requires_runtime();
  found.push_back(issue);
}

void check_launcher(const CheckContext& context, Issues& found) {
  const auto& launcher = context.environment.application.value().launcher;
  if (!launcher || launcher->path || !launcher->version.empty() || context.imported() == nullptr) return;
  found.push_back(
      {{.id = "probe.failed"_id,
        .severity = Severity::info,
        .title = fmt::format("No {} was found, so the runtime's library was loaded without its binding",
                             launcher->name)},
       {{.text =
             fmt::format("Put the {} that runs your program on PATH, and check again.", launcher->name)}}});
}

}  // namespace ortvet
