// Whether the program of an image can start, with the Python that its packages were installed for.
#include "checks/checks.h"
#include "checks/image/image_checks.h"
#include "checks/runtime/files_only.h"
#include "formats/image/config.h"

namespace ortvet {
namespace {

/// "3.12" for a directory below lib/python3.12.
std::string python_of_folder(const std::string& folder) {
  const std::string version = text_after(folder, "/python3.", "/");
  return version.empty() ? "" : "3." + version;
}

/// The ways to give a virtual environment the version of Python that it was made with.
std::vector<Remedy> relink_remedies(const CheckContext& context, const std::string& version) {
  const auto& pythons = context.facts.image.value().base_pythons;
  const std::string& venv = context.python().prefix;
  if (pythons.contains(version))
    return {{.text = fmt::format("Link the virtual environment to this image's Python {}. Its packages stay.",
                                 version),
             .operations = {RelinkEnvironment{venv, version, pythons.at(version)}}}};
  Remedy base = use_base_image(fmt::format("python:{}-slim", version),
                               fmt::format("Use Python {}, as the stage that made the virtual environment "
                                           "does, and link the environment to it.",
                                           version));
  base.operations.emplace_back(RelinkEnvironment{venv, version, "python" + version});
  return {base,
          {.text = "Build the virtual environment in a stage that has the same base image as the last one."}};
}

Issue program_lacks_libraries(const CheckContext& context, const Linkage& linkage) {
  const std::string own = context.facts.cpu.architecture;
  if (linkage.architecture != own) {
    return {{.id = "cpu.arch-mismatch"_id,
             .title = fmt::format("{} is built for {}, and the image is for {}", linkage.path,
                                  linkage.architecture, own)},
            {{.text = fmt::format("Take it from a stage that is built for linux/{}. Such a stage has no "
                                  "`--platform=$BUILDPLATFORM`.",
                                  architecture_for_docker(own))}}};
  }
  auto issue = fault_in_platform(context, linkage);
  if (!issue) issue = fault_in_library(context, linkage);
  Issue found =
      issue.value_or(Issue{{.id = "system.library-missing"_id, .title = linkage.path + " lacks a library"}});
  if (found.finding.id == "ort.library-not-found"_id) found.finding.id = "system.library-missing"_id;
  add_glibc_base_image(context, found);
  add_system_packages(context, linkage, found);
  return found;
}

Issue start_issue(const CheckContext& context, const StartFault& fault) {
  if (fault.linkage) return program_lacks_libraries(context, *fault.linkage);
  Issue issue{{.id = "image.cannot-start"_id}};
  Finding& finding = issue.finding;
  if (fault.problem == StartProblem::denied && !fault.denied.empty()) {
    finding.title = fmt::format("The user {} may not read {}", context.facts.image.value().user, fault.path);
    finding.evidence = {"closed to that user: " + prose_list(fault.denied)};
    // Others need only to pass through the directories above, which may hold secrets.
    Strings words =
        fault.denied.back() == fault.path ? Strings{"chmod", "-R", "a+rX"} : Strings{"chmod", "a+x"};
    words.insert(words.end(), fault.denied.begin(), fault.denied.end());
    issue.remedies = {{.text = "Let every user read it, or install it where that user can.",
                       .operations = {RunTool{words}}}};
  } else if (fault.problem == StartProblem::not_executable) {
    finding.title = fault.path + " is not executable";
    issue.remedies = {{.text = "Make it executable.", .operations = {RunTool{{"chmod", "a+x", fault.path}}}}};
  } else if (context.python().virtual_environment) {
    const std::string version = version_or_zero(context.python().version).series();
    finding.title = fmt::format("The virtual environment {} needs a Python {} that is not in the image",
                                context.python().prefix, version);
    finding.evidence = {fault.path + " is a link that leads nowhere"};
    issue.remedies = relink_remedies(context, version);
  } else {
    finding.title = fmt::format("{} is {}", fault.path,
                                fault.problem == StartProblem::broken_link
                                    ? "a link that leads nowhere, or back to itself"
                                : is_absolute(fault.path) ? "not in the image"
                                                          : "not on the image's PATH");
    issue.remedies = {{.text = "Copy it into the image, or correct the ENTRYPOINT or CMD line. If a volume "
                               "brings it, ignore this finding."}};
    if (!fault.environment) finding.severity = Severity::warning;
  }
  return issue;
}

std::optional<Issue> venv_of_other_python(const CheckContext& context) {
  const Interpreter& python = context.python();
  const std::string own = version_or_zero(python.version).series();
  for (const std::string& folder : context.facts.image.value().runtime_folders) {
    const std::string version = python_of_folder(folder);
    if (!python.virtual_environment || !is_within(folder, python.prefix) || version.empty() || version == own)
      continue;
    return Issue{
        {.id = "ort.library-not-found"_id,
         .subjects = {Subject::file(folder), Subject::python(Subject::kVersion)},
         .title = fmt::format("The virtual environment {} was made with Python {}, and now starts Python {}",
                              python.prefix, version, own),
         .evidence = {fmt::format("ONNX Runtime is in {}, which Python {} does not read", folder, own)}},
        relink_remedies(context, version)};
  }
  return std::nullopt;
}

}  // namespace

void check_image_start(const CheckContext& context, Issues& found) {
  const auto id = context.is_machine() ? std::nullopt : std::optional(context.environment.id);
  const StartFault* fault = find_by(context.facts.image.value().start_faults, &StartFault::environment, id);
  auto issue = fault != nullptr                       ? start_issue(context, *fault)
               : !context.environment.holds_runtime() ? venv_of_other_python(context)
                                                      : std::nullopt;
  if (!issue) return;
  if (fault != nullptr)
    issue->finding.subjects.push_back(Subject::file(fault->linkage ? fault->linkage->path : fault->path));
  issue->ends_checks = !context.is_machine();
  issue->required = issue->ends_checks && context.goal.requires_runtime();
  found.push_back(*std::move(issue));
}

void check_image_search_path(const CheckContext& context, Issues& found) {
  const auto missing = std::ranges::find_if(
      found, [](const Issue& issue) { return issue.finding.id == "ort.not-installed"_id; });
  if (missing == found.end() || !context.environment.python) return;
  const Image& image = context.facts.image.value();
  const Strings& others = context.environment.other_pythons_with_runtime;
  std::vector<Remedy>& remedies = missing->remedies;
  if (!others.empty() && image.program.starts_with("python") && !contains(image.program, "/"))
    remedies.insert(remedies.begin(), {.text = "Put the Python that has ONNX Runtime first on PATH.",
                                       .operations = {PrependPath{"PATH", parent_of(others.front())}}});
  for (const std::string& folder : image.runtime_folders) {
    missing->finding.subjects.push_back(Subject::file(folder));
    missing->finding.evidence.push_back(
        fmt::format("ONNX Runtime is in {}, which this Python does not read", folder));
    const std::string version = python_of_folder(folder);
    if (others.empty() && folder.starts_with("/usr/local/lib/") && folder.ends_with("/site-packages") &&
        !version.empty() && version != version_or_zero(context.python().version).series())
      remedies.insert(remedies.begin(),
                      use_base_image(fmt::format("python:{}-slim", version),
                                     fmt::format("Use Python {}, which those packages are for.", version)));
  }
}

}  // namespace ortvet
