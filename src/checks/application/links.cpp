// Whether the loader gives a program the runtime that it was built with, and its other libraries.
#include "checks/checks.h"
#include "checks/runtime/failure_text.h"
#include "checks/runtime/files_only.h"

namespace ortvet {

namespace {

Remedy on_library_path(const CheckContext& context, const Strings& folders) {
  const bool is_windows = context.facts.system.is_windows();
  const char* name = is_windows ? "PATH" : "LD_LIBRARY_PATH";
  return {.text = fmt::format("Put {} first in {}, wherever the program is started.",
                              folders.size() == 1 ? "its directory" : "their directories", name),
          .operations = {PrependPath{name, join(folders, is_windows ? ";" : ":")}}};
}

/// The ways to make the loader take this file.
std::vector<Remedy> ways_to_load(const CheckContext& context, const ProgramLinks& links,
                                 const FittingLibrary& library) {
  const std::string folder = parent_of(library.path);
  if (context.facts.system.is_windows())
    return {
        {.text = fmt::format("Copy {} and the DLLs beside it into the program's directory.", library.path)}};
  const bool is_missing = !links.linkage.resolved.contains(links.name);
  std::vector<Remedy> remedies;
  if (is_missing && library.is_in_loader_config)
    remedies.push_back({.text = "Update the loader's cache, which does not list the library yet.",
                        .operations = {UpdateLoaderCache{"", context.needs_sudo()}}});
  if (library.wins_on_library_path) remedies.push_back(on_library_path(context, {folder}));
  if (links.variable == "LD_PRELOAD") {
    remedies.push_back(on_library_path(context, {folder}));
    remedies.back().text = "Stop preloading the other release. " + remedies.back().text;
    remedies.back().operations.insert(remedies.back().operations.begin(), UnsetVariable{"LD_PRELOAD"});
  } else {
    remedies.push_back({.text = fmt::format("Link {} with `-Wl,--disable-new-dtags,-rpath,{}` before any "
                                            "other -rpath, so that no variable is needed. "
                                            "Until the next build, patchelf does the same.",
                                            base_name(links.needed_by), folder),
                        .operations = {PrependRpath{links.needed_by, folder}}});
  }
  if (is_missing && !library.is_in_loader_config)
    remedies.push_back(
        {.text = "Add its directory to the loader's configuration, for every program on this machine.",
         .operations = {UpdateLoaderCache{folder, context.needs_sudo()}}});
  // A wheel has the library under its full version only.
  for (Remedy& remedy : remedies) {
    if (base_name(library.path) != links.name)
      remedy.operations.insert(remedy.operations.begin(),
                               MakeLink{base_name(library.path), path_in(folder, links.name)});
  }
  return remedies;
}

Issue runtime_not_given(const CheckContext& context, const ProgramLinks& links, const MissingVersion* other) {
  const std::string who = base_name(links.needed_by);
  const std::string wanted = std::string(trim("ONNX Runtime " + links.release.value_or("")));
  Issue issue{{.id = other != nullptr ? "ort.api-version-mismatch"_id : "ort.library-not-found"_id,
               .subjects = {context.runtime_subject(), Subject::library(links.name)}}};
  Finding& finding = issue.finding;
  finding.related = {Subject::variable("LD_LIBRARY_PATH"), Subject::variable("LD_PRELOAD")};
  if (other != nullptr) {
    finding.title = fmt::format("{} needs {}, and the loader gives it {}", who, wanted,
                                other->has.empty() ? "another build" : text_after(other->has, "VERS_", ""));
    finding.evidence = {fmt::format("the loader takes {}{}", other->path,
                                    links.variable ? ", through " + *links.variable : ""),
                        fmt::format("the program stops with: version `{}' not found", other->version)};
  } else {
    finding.title = fmt::format("{} needs {}, and the loader does not find {}", who, wanted, links.name);
    const Strings& searched = links.linkage.searched;
    finding.evidence = {"searched: " + (searched.empty() ? "" : join(searched, ", ") + " and ") +
                        "the system's directories"};
    const MissingLibrary* missing = find_by(links.linkage.missing, &MissingLibrary::name, links.name);
    if (missing != nullptr && missing->wrong_architecture)
      finding.evidence.push_back(*missing->wrong_architecture + " is for another CPU");
  }
  for (const FittingLibrary& library : links.fitting) finding.evidence.push_back(library.path + " would fit");
  if (!links.fitting.empty()) issue.remedies = ways_to_load(context, links, links.fitting.front());
  if (links.fitting.empty()) {
    issue.remedies.push_back({.text = fmt::format("ortvet found no such library. Download it "
                                                  "from https://github.com/microsoft/onnxruntime/releases{}, "
                                                  "unpack it beside the program, and check again.",
                                                  links.release ? "/tag/v" + *links.release : "")});
  }
  if (other != nullptr)
    issue.remedies.push_back({.text = "Build the program again with the release that it gets now."});
  return issue;
}

Issue other_libraries_missing(const CheckContext& context, const Linkage& linkage) {
  Issue issue{{.id = "system.library-missing"_id}};
  Strings names;
  Strings folders;
  std::size_t nearby = 0;
  for (const MissingLibrary& missing : linkage.missing) {
    names.push_back(base_name(missing.name));
    issue.finding.subjects.push_back(Subject::library(missing.name));
    issue.finding.evidence.push_back(fmt::format("{} needs {}", missing.needed_by, missing.name));
    const FoundLibrary* copy = find_by(linkage.nearby, &FoundLibrary::name, missing.name);
    if (copy == nullptr) continue;
    ++nearby;
    add_once(folders, parent_of(copy->path));
  }
  issue.finding.title = fmt::format("{} cannot start, because the loader does not find {}",
                                    base_name(context.environment.path), prose_list(names));
  if (nearby == names.size()) issue.remedies.push_back(on_library_path(context, folders));
  issue.remedies.push_back(
      {.text = "Install those libraries, or add their directory to the loader's search path."});
  return issue;
}

Issue opened_at_run_time(const CheckContext& context, const ProgramLinks& links) {
  const auto& runtime = context.environment.runtime;
  Issue issue = inconclusive(
      "The program's code chooses its ONNX Runtime",
      {.message = links.variable && runtime
                      ? fmt::format("{} was checked, but not which API version the program asks of it",
                                    runtime->binary)
                      : "it opens the library when it runs, so its file does not show which"});
  issue.remedies = {{.text = "Run `ortvet run -- COMMAND`, which sees the library and the version. Or give "
                             "the library with --library."}};
  return issue;
}

/// The program's API version is not in its file, and Windows' own copy is old.
Issue gets_windows_copy(const CheckContext& context, const std::string& library) {
  return {
      .finding = {.id = "ort.api-version-mismatch"_id,
                  .subjects = {Subject::system(Subject::kWindowsRuntime)},
                  .severity = Severity::warning,
                  .title =
                      fmt::format("The program gets Windows' own {}, and may have been built for a newer one",
                                  context.runtime_name()),
                  .evidence = {library + " comes before every directory on PATH"}},
      .remedies =
          {{.text =
                "Copy the onnxruntime.dll that the program was built with into the program's directory."}},
      .unknown = true};
}

std::optional<Issue> fault_in_links(const CheckContext& context, const ProgramLinks& links) {
  const Linkage& linkage = links.linkage;
  if (auto issue = fault_in_platform(context, linkage)) return issue;
  const auto given = linkage.resolved.find(links.name);
  const bool is_given = given != linkage.resolved.end();
  const MissingVersion* other =
      is_given ? find_by(linkage.too_old, &MissingVersion::path, given->second) : nullptr;
  if (!links.name.empty() && !linkage.problem && (!is_given || other != nullptr))
    return runtime_not_given(context, links, other);
  if (!linkage.missing.empty()) return other_libraries_missing(context, linkage);
  if (auto issue = fault_in_library(context, linkage)) return issue;
  if (links.opens_at_run_time) return opened_at_run_time(context, links);
  if (is_given && lower(base_name(parent_of(given->second))) == "system32")
    return gets_windows_copy(context, given->second);
  return std::nullopt;
}

}  // namespace

void check_program_links(const CheckContext& context, Issues& found) {
  const auto& links = context.environment.application.value().links;
  auto issue = links ? fault_in_links(context, *links) : std::nullopt;
  if (!issue) return;
  issue->required = context.goal.requires_runtime();
  found.push_back(*std::move(issue));
}

}  // namespace ortvet
