// What the files of a runtime show when the user asks that nothing be run. The checks that use the tables are
// in packages/static_checks.cpp.
#include "checks/runtime/files_only.h"
#include "checks/checks.h"
#include "checks/packages/package_set.h"
#include "checks/runtime/native.h"

namespace ortvet {
std::optional<Issue> fault_in_package(const CheckContext& context, const Package& package) {
  const std::string name = context.runtime_name();
  const Subjects subjects{context.runtime_subject()};
  if (has_foreign_wheel(context)) {
    return Issue{{.id = "ort.library-not-found"_id,
                  .subjects = subjects,
                  .title = name + " was built for another Python or platform",
                  .evidence = {fmt::format("the wheel is tagged {}, and this Python is {}",
                                           package.wheel_tags.front(), context.python().wheel_tag)}},
                 context.ecosystem().reinstall_runtime(context)};
  }
  // If several distributions are installed, all but the last look damaged. That has its own finding.
  if (package.damage && !package.damage->missing.empty() && !context.has_conflicting_runtimes()) {
    return Issue{{.id = "ort.broken-install"_id,
                  .subjects = subjects,
                  .title = name + " is installed, but its files are damaged",
                  .evidence = damaged_files(package)},
                 context.ecosystem().reinstall_runtime(context)};
  }
  if (context.environment.package("numpy") != nullptr || context.prediction().planned("numpy") != nullptr)
    return std::nullopt;
  return Issue{{.id = "ort.import-failed"_id,
                .subjects = {context.runtime_subject(), Subject::package("numpy")},
                .title = name + " needs numpy, which is not installed",
                .evidence = {"no directory on sys.path has NumPy's metadata"}},
               {{{.packages = {"numpy"}}}}};
}

std::optional<Issue> fault_in_platform(const CheckContext& context, const Linkage& linkage) {
  auto issue = native_cause(context, {base_name(linkage.path), context.runtime_subject()}, linkage);
  if (issue) issue->finding.evidence = {"ortvet read " + linkage.path};
  return issue;
}

std::optional<Issue> fault_in_library(const CheckContext& context, const Linkage& linkage) {
  const std::string name = base_name(linkage.path);
  const Subjects subjects{context.runtime_subject()};
  if (linkage.problem) {
    return Issue{{.id = "ort.broken-install"_id,
                  .subjects = subjects,
                  .title = fmt::format("{} cannot be loaded: {}", name, *linkage.problem),
                  .evidence = {"ortvet read " + linkage.path}},
                 context.ecosystem().reinstall_runtime(context)};
  }
  // Nothing is resolved for a library of another architecture.
  if (linkage.resolved.empty() && linkage.missing.empty()) return std::nullopt;
  if (!linkage.too_old.empty()) {
    const MissingVersion& gap = linkage.too_old.front();
    return Issue{
        {.id = gap.version.starts_with("GLIBC_") ? "system.glibc-too-old"_id : "system.libstdcxx-too-old"_id,
         .subjects = {Subject::library(base_name(gap.path))},
         .title = fmt::format("{} needs a {} with {}", name, base_name(gap.path), gap.version),
         .evidence = {fmt::format("the loader finds {}, which provides only up to {}", gap.path, gap.has)}},
        {{.text = "Use an older release, or run on a newer system."}}};
  }
  if (linkage.missing.empty()) return std::nullopt;
  Issue issue{{.id = "ort.library-not-found"_id},
              {{.text = "Install those libraries, or add their directory to the loader's search path."}}};
  Strings names;
  for (const MissingLibrary& missing : linkage.missing) names.push_back(missing.name);
  std::ranges::transform(names, std::back_inserter(issue.finding.subjects), Subject::library);
  issue.finding.title = fmt::format("{} needs {}, which the loader would not find", name, prose_list(names));
  issue.finding.evidence = {"ortvet followed the loader's search order from " + linkage.path};
  return issue;
}

void check_runtime_files(const CheckContext& context, Issues& found) {
  const Package* package = context.runtime_package();
  const auto& runtime = context.environment.runtime;
  std::optional<Issue> issue = package != nullptr            ? fault_in_package(context, *package)
                               : runtime && runtime->linkage ? fault_in_library(context, *runtime->linkage)
                                                             : std::nullopt;
  // An application is judged further by the tables.
  if (context.environment.application) {
    if (auto platform =
            runtime && runtime->linkage ? fault_in_platform(context, *runtime->linkage) : std::nullopt)
      issue = std::move(platform);
  } else if (!issue && (package == nullptr || !PackageSet(context).is_untested(kRuntime))) {
    issue = inconclusive(context.runtime_name() + " was read but not run",
                         {.message = "ortvet's tables describe only the wheels on the package index"});
    issue->remedies = {{.text = "Check again without --no-run."}};
  }
  if (!issue) return;
  issue->required = context.goal.requires_runtime();
  found.push_back(*issue);
}

}  // namespace ortvet
