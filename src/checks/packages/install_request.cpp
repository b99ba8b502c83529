// Whether pip can get each package of the goal's install, and resolve them all.
#include "checks/checks.h"
#include "checks/packages/package_set.h"
#include "checks/packages/request_needs.h"
#include "checks/runtime/failure_text.h"

namespace ortvet {
namespace {

constexpr std::size_t kLinesShown = 6;

std::string without_wheel(const Strings& names) {
  return fmt::format("Leave out {}, or use the developers' own builds, or build from source.",
                     prose_list(names));
}

std::string without_dependency(const Strings& apps, const Strings& lacking) {
  return fmt::format("Leave out {}, or build {} from source.", prose_list(apps), prose_list(lacking));
}

bool lacks_a_dependency(const RequestedPackage& requested) {
  return requested.is_in_apps_table && requested.lacking != requested.requirement.name;
}

/// The provider that a package is for, if this system cannot have that provider.
const Provider* impossible_provider_of(const CheckContext& context, const std::string& name) {
  for (const Provider& provider : context.knowledge.providers.provider) {
    if (is_in(name, provider.distributions) ||
        find_by(provider.plugins, &Plugin::distribution, name) != nullptr)
      return provider.exists_on(context.facts.system.os) ? nullptr : &provider;
  }
  return nullptr;
}

/// The same request with plain onnxruntime, and the markers that keep one requirements file for all systems.
Remedy plain_runtime_instead(const CheckContext& context, const std::string& name, const Provider& provider) {
  std::vector<RequestedPackage> requested = context.prediction().requested;
  for (RequestedPackage& one : requested) {
    if (one.requirement.name == name) one.requirement = {.name = "onnxruntime"};
  }
  // The marker names the provider's only system, or else this system.
  const bool has_one_system = provider.systems.size() == 1;
  const std::string& os = has_one_system ? provider.systems.front() : context.facts.system.os;
  const auto line = [&](const std::string& package, bool is_there) {
    return fmt::format("`{}; sys_platform {} \"{}\"`", package,
                       is_there ? "==" : "!=", os == "windows" ? "win32" : os);
  };
  return {.needs = needs_of_request(requested, context.prediction(), runtime_needs_of_whole_goal(context)),
          .text = fmt::format("In a requirements file for several systems, write two lines: {} and {}.",
                              line("onnxruntime", !has_one_system), line(name, has_one_system)),
          .manual = true};
}

Issue no_wheel(const CheckContext& context, const RequestedPackage& requested) {
  const InstallPrediction& prediction = context.prediction();
  const std::string& name = requested.requirement.name;
  Issue issue{
      {.id = "install.no-wheel"_id,
       .subjects = {Subject::package(requested.lacking), Subject::python(Subject::kVersion)},
       .title = fmt::format("{} {} no wheel for {}", requested.label(),
                            requested.lacking == name ? "has" : "needs " + requested.lacking + ", which has",
                            python_and_platform(context)),
       .evidence = {requested.reason}}};
  issue.required = true;
  issue.needs_working_set = has_installable_wheel(context.inventory(), requested);
  if (issue.needs_working_set) return issue;
  if (const Provider* provider = impossible_provider_of(context, requested.lacking)) {
    issue.finding.evidence.push_back(fmt::format("the {} provider does not exist on {}",
                                                 short_provider_name(provider->name),
                                                 system_name(context.facts.system.os)));
    if (requested.slot == kRuntime) issue.remedies = {plain_runtime_instead(context, name, *provider)};
    // The app may have a variant for the CPU.
    issue.needs_working_set = lacks_a_dependency(requested);
    issue.last_resort =
        fmt::format("Leave out {}{}.", lacks_a_dependency(requested) ? name : requested.lacking,
                    is_in(requested.lacking, provider->distributions) ? ", and use onnxruntime" : "");
    return issue;
  }
  RequestedPackage any_release = requested;
  any_release.requirement.specifier = {};
  issue.remedies = {
      {.needs = needs_of_request(prediction.requested, prediction, needs_besides_request(context)),
       .in_other_python = true},
      {.needs = needs_of_request({any_release}, {}, {}), .fallback = true, .in_other_python = true}};
  if (lacks_a_dependency(requested)) {
    issue.last_resort = without_dependency({name}, {requested.lacking});
  } else if (requested.slot == kRuntime ||
             (!requested.is_in_apps_table && !build_flags_for(context, name).empty())) {
    issue.build_flags = build_flags_for(context, name);
    if (issue.build_flags == Strings{} && name != "onnxruntime")
      issue.last_resort = "That build has only the CPU provider.";
    if (const Provider* cuda = context.knowledge.provider(kCudaProvider);
        cuda != nullptr && context.is_jetson() && name == kCudaDistribution)
      issue.last_resort = cuda->otherwise;
  } else {
    issue.last_resort = without_wheel({requested.lacking});
  }
  return issue;
}

Remedy compile_anyway(const CheckContext& context) {
  Remedy remedy{.text = "If you want to compile from source, add --ignore install.source-fallback."};
  if (context.shell() == Shell::posix) return remedy;
  remedy.text = "To compile anyway, first give pip a temporary directory with a short path.";
  remedy.operations = {MakeDirectory{"C:\\t"}, SetVariable{"TMP", "C:\\t"}, SetVariable{"TEMP", "C:\\t"}};
  return remedy;
}

Strings risks_of_compiling(const CheckContext& context) {
  Strings risks{"compiling needs a C++ toolchain, and often fails"};
  if (context.shell() == Shell::powershell)
    risks.emplace_back(
        "MSBuild stops with FTK1011 when a path under pip's temporary directory is longer than 260 "
        "characters, even with long paths on");
  if (const auto& windows = context.facts.system.windows; windows && windows->temporary_folder_length)
    risks.push_back(fmt::format("the temporary directory uses {} of those characters here",
                                windows->temporary_folder_length.value_or(0)));
  return risks;
}

/// One issue for every package that pip would compile.
std::optional<Issue> would_compile(const CheckContext& context) {
  const InstallPrediction& prediction = context.prediction();
  Finding finding{.id = "install.source-fallback"_id};
  Strings names;
  for (const PlannedInstall& planned : prediction.installs) {
    if (!planned.compiled) continue;
    const std::string& name = planned.package_version.name;
    names.push_back(planned.package_version.str());
    finding.subjects.push_back(Subject::package(name));
    const auto requested = std::ranges::find(
        prediction.requested, name, [](const RequestedPackage& one) { return one.requirement.name; });
    finding.evidence.push_back(requested == prediction.requested.end()
                                   ? fmt::format("{} needs {}", planned.needed_by, name)
                               : requested->reason.empty() ? "you ask for " + requested->label()
                                                           : requested->label() + ": " + requested->reason);
  }
  if (names.empty()) return std::nullopt;
  finding.subjects.push_back(Subject::python(Subject::kVersion));
  finding.title = fmt::format("pip would compile {}, which {} no wheel for {}", prose_list(names),
                              names.size() == 1 ? "has" : "have", python_and_platform(context));
  std::ranges::copy(risks_of_compiling(context), std::back_inserter(finding.evidence));
  return Issue{.finding = finding, .remedies = {compile_anyway(context)}, .needs_working_set = true};
}

/// Several packages have no wheel of any release for this Python. They share one cause: this Python.
Issue python_lacks_wheels(const CheckContext& context, const std::vector<const RequestedPackage*>& lacking,
                          const std::vector<const PlannedInstall*>& compiled) {
  // The runtime has the most possible fixes, such as a source build.
  const auto runtime = std::ranges::find_if(lacking, [&](const RequestedPackage* requested) {
    return no_wheel(context, *requested).build_flags.has_value();
  });
  Issue issue = no_wheel(context, runtime == lacking.end() ? *lacking.front() : **runtime);
  Finding& finding = issue.finding;
  finding.evidence.clear();
  Strings names;
  Strings asked;
  for (const RequestedPackage* requested : lacking) {
    add_once(names, requested->lacking);
    add_once(asked, lacks_a_dependency(*requested) ? requested->requirement.name : requested->lacking);
    finding.evidence.push_back(requested->label() +
                               (requested->lacking == requested->requirement.name ? ": " : " needs ") +
                               requested->reason);
  }
  if (!issue.build_flags)
    issue.last_resort = asked == names ? without_wheel(names) : without_dependency(asked, names);
  Strings releases;
  for (const PlannedInstall* planned : compiled) {
    add_once(names, planned->package_version.name);
    releases.push_back(planned->package_version.str());
  }
  if (!compiled.empty()) {
    finding.evidence.push_back("pip would compile " + prose_list(releases));
    std::ranges::copy(risks_of_compiling(context), std::back_inserter(finding.evidence));
  }
  finding.subjects = {Subject::python(Subject::kVersion)};
  for (const std::string& name : names) finding.subjects.push_back(Subject::package(name));
  finding.title = fmt::format("{} has no wheels for {}", python_and_platform(context), prose_list(names));
  return issue;
}

void check_missing_wheels(const CheckContext& context, Issues& found) {
  const InstallPrediction& prediction = context.prediction();
  std::vector<const RequestedPackage*> lacking;
  Strings reported;
  for (const RequestedPackage& requested : prediction.requested) {
    if (requested.lacking.empty() || is_in(requested.requirement.name, reported)) continue;
    reported.push_back(requested.requirement.name);
    if (has_installable_wheel(context.inventory(), requested)) {
      found.push_back(no_wheel(context, requested));
    } else {
      lacking.push_back(&requested);
    }
  }
  std::vector<const PlannedInstall*> compiled;
  for (const PlannedInstall& planned : prediction.installs) {
    if (planned.compiled && !is_in("install.source-fallback"_id, context.goal.ignore))
      compiled.push_back(&planned);
  }
  if (lacking.empty()) {
    if (auto issue = would_compile(context)) found.push_back(*std::move(issue));
  } else {
    found.push_back(lacking.size() + compiled.size() == 1 ? no_wheel(context, *lacking.front())
                                                          : python_lacks_wheels(context, lacking, compiled));
  }
}

Issue without_extra(const MissingExtra& missing) {
  const Requirement& requirement = missing.requirement;
  return {
      {.id = "install.extra-missing"_id,
       .subjects = {Subject::package(requirement.name)},
       .severity = Severity::warning,
       .title = fmt::format("pip would go back to {} {}, which has no extra '{}'", requirement.name,
                            missing.chosen.str(), missing.extra),
       .evidence = {missing.reason, "pip would warn, and install anyway"}},
      {{.text = fmt::format("Ask for {}{}>={}, and check again. ortvet then says what that release needs.",
                            requirement.name, requirement.bracketed_extras(), missing.newest.str())}}};
}

/// Whether the checks have said something about an ONNX Runtime, or the install fails anyway.
bool is_runtime_judged(const CheckContext& context) {
  const InstallPrediction& prediction = context.prediction();
  return PackageSet(context).at(kRuntime) != nullptr || !prediction.conflict.empty() ||
         std::ranges::any_of(prediction.requested,
                             [](const RequestedPackage& one) { return !one.lacking.empty(); }) ||
         std::ranges::any_of(prediction.wheel_files, [&](const WheelName& file) {
           return is_runtime_wheel(file, context.knowledge);
         });
}

bool is_unexamined_app(const CheckContext& context, const InstallVerdict& verdict) {
  const AppPackage* package =
      verdict.unexamined ? context.knowledge.app_package(text_after(verdict.requirement, "", "[<>=!~"))
                         : nullptr;
  return package != nullptr && package->app;
}

/// Most apps bring the plain onnxruntime, which would overwrite any other distribution.
bool may_bring_second_runtime(const CheckContext& context, const InstallVerdict& verdict) {
  const PackageVersion* runtime =
      is_unexamined_app(context, verdict) ? PackageSet(context).at(kRuntime) : nullptr;
  return runtime != nullptr && runtime->name != "onnxruntime";
}

/// Empty if every package was looked into.
Strings why_a_runtime_may_be_hidden(const CheckContext& context) {
  Strings names;
  Strings lines;
  for (const InstallVerdict& verdict : context.prediction().verdicts) {
    if (verdict.unexamined) names.push_back(verdict.requirement);
    if (lines.size() < kLinesShown && is_unexamined_app(context, verdict))
      lines.push_back(verdict.requirement + ": " + verdict.reason.value_or(""));
    const bool went_back = verdict.state == InstallState::wheel && verdict.reason && !verdict.unexamined;
    if (went_back && lines.size() < kLinesShown)
      lines.push_back(fmt::format("{} would be {}: {}", verdict.requirement, verdict.version.value_or(""),
                                  verdict.reason.value_or("")));
  }
  if (names.empty()) return {};
  if (const std::size_t count = names.size(); count > kLinesShown) {
    names.resize(kLinesShown - 1);
    names.push_back(fmt::format("{} more", count - names.size()));
  }
  lines.insert(lines.begin(), {"the packages that ortvet knows would install no ONNX Runtime",
                               "not looked into: " + prose_list(names)});
  return lines;
}

}  // namespace

void check_wheels(const CheckContext& context, Issues& found) {
  const InstallPrediction& prediction = context.prediction();
  check_missing_wheels(context, found);
  for (const std::string& name : prediction.wrong_wheels) {
    found.push_back({.finding = {.id = "install.wrong-wheel"_id,
                                 .subjects = {Subject::file(name), Subject::python(Subject::kVersion)},
                                 .title = fmt::format("{} is not for {}", name, python_and_platform(context)),
                                 .evidence = {"this Python accepts tags up to " +
                                              context.wheel_tag().value_or(WheelTag{}).str()}},
                     .remedies = {{.text = "Use the wheel for this Python and platform, or the Python that "
                                           "this wheel was built for. Renaming the file does not help."}},
                     .required = true});
  }
  for (const MissingExtra& missing : prediction.missing_extras) found.push_back(without_extra(missing));
  if (prediction.conflict.empty()) return;
  Strings evidence = prediction.conflict;
  remove_repeats(evidence);
  evidence.resize(std::min(evidence.size(), kLinesShown));
  found.push_back({.finding = {.id = "install.dependency-conflict"_id,
                               .subjects = prediction.conflicting,
                               .title = "pip would find no set of versions that meets these requirements",
                               .evidence = evidence},
                   .required = true,
                   .needs_working_set = true});
  // The working sets relax only the requirements on known packages.
  for (const Subject& subject : prediction.conflicting) {
    if (context.knowledge.wheels_of(subject.name).of(subject.name).empty() &&
        is_in(subject.name, prediction.blamed))
      found.back().remedies.push_back(
          {.text = fmt::format("Change or remove your bound on {}.", subject.name)});
  }
}

void check_install_is_known(const CheckContext& context, Issues& found) {
  if (!context.wheel_tag()) {
    found.push_back(inconclusive("What pip would install is not known",
                                 {.message = "ortvet could not tell which wheels this Python accepts"}));
    found.back().finding.id = "install.not-judged"_id;
    found.back().required = true;
    return;
  }
  const InstallPrediction& prediction = context.prediction();
  Strings lines;
  for (const InstallVerdict& verdict : prediction.verdicts) {
    if (verdict.state == InstallState::unknown && lines.size() < kLinesShown)
      lines.push_back(verdict.requirement + ": " + verdict.reason.value_or(""));
    if (lines.size() < kLinesShown && may_bring_second_runtime(context, verdict))
      lines.push_back(
          fmt::format("{} may bring a second runtime: {}", verdict.requirement, verdict.reason.value_or("")));
  }
  const auto is_judged = [&](const InstallVerdict& verdict) {
    return verdict.state != InstallState::not_judged || is_unexamined_app(context, verdict);
  };
  if (prediction.gave_up) lines.emplace_back("there are too many combinations to try; pin a few versions");
  const bool none_judged = std::ranges::none_of(prediction.verdicts, is_judged);
  // A manifest whose runtime is in an extra already has the finding that says which extra to choose.
  const auto says_why = [](const Issue& issue) { return issue.finding.id == "install.not-judged"_id; };
  if (lines.empty() && std::ranges::any_of(found, says_why)) return;
  std::string title = "ortvet cannot tell whether every package installs";
  if (none_judged) {
    title = "ortvet knows none of these packages";
    lines = {
        "ortvet knows ONNX, ONNX Runtime and its plugins, NumPy, torch, and well-known apps that use them"};
  } else if (lines.empty() && !is_runtime_judged(context)) {
    title = "ortvet cannot tell whether these packages bring an ONNX Runtime";
    lines = why_a_runtime_may_be_hidden(context);
  }
  if (lines.empty()) return;
  found.push_back(
      {.finding =
           {.id = "install.not-judged"_id, .severity = Severity::warning, .title = title, .evidence = lines},
       .remedies = {{.text = "Run ortvet with --resolve, which asks the installer itself, or give "
                             "ortvet newer tables with --knowledge."}},
       .unknown = true,
       .required = true,
       .needs_working_set = !prediction.left_to_other_source.empty()});
}

}  // namespace ortvet
