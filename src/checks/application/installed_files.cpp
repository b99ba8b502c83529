// Whether an application has the runtime, with all the files that this platform needs.
#include "checks/application/copy_facts.h"
#include "checks/checks.h"
#include "checks/runtime/failure_text.h"

namespace ortvet {

namespace {

constexpr std::size_t kNamesShown = 5;

std::string some_of(Strings names) {
  if (names.size() > kNamesShown) {
    const std::size_t more = names.size() - kNamesShown;
    names.resize(kNamesShown);
    names.push_back(fmt::format("{} more", more));
  }
  return prose_list(names);
}

Issue unreadable_project(const Project& project, bool is_judged) {
  const std::string file = text_after(project.unreadable.value_or(""), "", ":");
  Issue issue =
      inconclusive("The project's files could not be read", {.message = project.unreadable.value_or("")});
  issue.remedies = {{.text = fmt::format("Correct {}, and check again.", file)}};
  issue.unknown = !is_judged;
  if (is_judged)
    issue.finding.evidence = {"what is installed was judged, but not what the next install would give"};
  return issue;
}

Issue not_installed(const CheckContext& context, const Application& application) {
  const auto& project = context.environment.project;
  Issue issue{{.id = "ort.not-installed"_id, .subjects = {context.runtime_subject()}},
              context.ecosystem().change_runtime(context, {.install = true})};
  Finding& finding = issue.finding;
  if (project && !project->has_environment) {
    finding.title = fmt::format("The dependencies of the {} project in {} are not installed yet",
                                project->manager.text, project->directory);
    for (const RuntimeCopy& copy : application.listed)
      finding.evidence.push_back("an install gives " + origin_of(copy));
    if (application.listed.empty())
      finding.evidence.push_back("not installed: " + some_of(application.unread_dependencies));
  } else if (application.binding_version) {
    finding.title = "The program has the binding of ONNX Runtime, but no package with its native library";
    finding.evidence = {"the binding is release " + *application.binding_version};
  } else {
    finding.title = fmt::format("{} has no ONNX Runtime",
                                project ? "The project in " + project->directory : context.environment.path);
    finding.evidence = {project ? "neither the project nor one of its dependencies needs it"
                                : "none of its files belongs to ONNX Runtime"};
  }
  return issue;
}

Issue damaged_copy(const CheckContext& context, const RuntimeCopy& copy) {
  Issue issue{{.id = "ort.broken-install"_id,
               .subjects = {Subject::package(copy.package)},
               .title = copy.title() + " cannot be loaded, because files are missing or damaged",
               .evidence = copy.damaged_files},
              context.ecosystem().reinstall_runtime(context)};
  issue.finding.evidence.push_back(origin_of(copy));
  return issue;
}

Issue copy_for_other_platform(const CheckContext& context, const RuntimeCopy& copy) {
  const std::string& platform = context.environment.application.value().platform;
  const Strings platforms = platforms_of(context, copy).value_or(Strings{});
  Issue issue{{.id = "ort.library-not-found"_id,
               .subjects = {Subject::package(copy.package)},
               .title = fmt::format("{} has no native library for {}", copy.title(), platform),
               .evidence = {platforms.empty() ? "it has no native library at all"
                                              : "it has libraries for " + prose_list(platforms),
                            origin_of(copy)}},
              context.ecosystem().reinstall_runtime(context)};
  if (const Artifact* release = context.knowledge.artifacts().find(copy.package, copy.version);
      release != nullptr && is_in(platform, release->platforms))
    issue.finding.evidence.emplace_back(
        "the published package has that library, so it was removed, as a build for another platform may do");
  return issue;
}

/// The first copy that the application needs, and that cannot be loaded.
std::optional<Issue> unusable_copy(const CheckContext& context, const Application& application) {
  const std::vector<RuntimeCopy>& copies = application.judged_copies();
  const auto lacks = [&](const RuntimeCopy& copy) { return lacks_platform(context, copy); };
  const bool one_is_enough = context.ecosystem().copies_share_files();
  for (const RuntimeCopy& copy : copies) {
    if (copy.is_for_development && &copy != &copies.front()) continue;
    if (!copy.damaged_files.empty()) return damaged_copy(context, copy);
    if (one_is_enough ? std::ranges::all_of(copies, lacks) : lacks(copy))
      return copy_for_other_platform(context, copy);
  }
  return std::nullopt;
}

Issue foreign_packages(const CheckContext& context, const Application& application) {
  return {{.id = "ort.library-not-found"_id,
           .subjects = {Subject::package(application.foreign_packages.front())},
           .title = "The project's packages were installed for another platform",
           .evidence = {fmt::format(
                            "not for this machine ({}, {}): {}", application.platform,
                            context.facts.system.libc.empty() ? "its own libc" : context.facts.system.libc,
                            some_of(application.foreign_packages)),
                        "a package that uses ONNX Runtime needs these, and fails on import"}},
          context.ecosystem().reinstall_runtime(context)};
}

Issue binding_newer_than_runtime(const CheckContext& context, const RuntimeCopy& copy,
                                 const std::string& binding) {
  return {{.id = "ort.api-version-mismatch"_id,
           .subjects = {context.runtime_subject()},
           .severity = Severity::warning,
           .title = fmt::format("The binding is release {}, and its native library is the older {}", binding,
                                copy.version),
           .evidence = {"a call that the older library does not have crashes the program"}},
          {context.ecosystem().upgrade_runtime(context, version_or_zero(binding))}};
}

}  // namespace

void check_application_files(const CheckContext& context, Issues& found) {
  const Application& application = context.environment.application.value();
  const auto& project = context.environment.project;
  const auto add = [&](Issue issue) {
    issue.required =
        context.goal.requires_runtime() && (issue.unknown || issue.finding.severity == Severity::error);
    found.push_back(std::move(issue));
  };
  const bool is_unreadable = project && project->unreadable;
  if (is_unreadable) add(unreadable_project(*project, !application.copies.empty()));
  if (!context.environment.holds_runtime() && !is_unreadable) add(not_installed(context, application));
  if (auto issue = unusable_copy(context, application)) {
    add(*std::move(issue));
  } else if (!application.foreign_packages.empty()) {
    add(foreign_packages(context, application));
  }
  if (application.copies.empty()) return;
  const RuntimeCopy& copy = application.copies.front();
  if (const auto& binding = application.binding_version;
      binding && version_or_zero(version_or_zero(*binding).series()) > version_or_zero(copy.version))
    add(binding_newer_than_runtime(context, copy, *binding));
  if (!application.unread_dependencies.empty()) {
    add({{.id = "probe.failed"_id,
          .severity = Severity::info,
          .title = "Some dependencies are not installed, and may bring another ONNX Runtime",
          .evidence = {"not installed: " + some_of(application.unread_dependencies)}},
         context.ecosystem().change_runtime(context, {.install = true})});
  }
}

}  // namespace ortvet
