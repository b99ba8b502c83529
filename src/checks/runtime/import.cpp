// Why onnxruntime does not import, or cannot run a model on the CPU. The first cause that fits is the
// finding.
#include "checks/checks.h"
#include "checks/providers/failed_provider.h"
#include "checks/runtime/failure_text.h"
#include "checks/runtime/native.h"
#include "formats/python/requirement.h"

namespace ortvet {
namespace {

/// The file or directory that Python imports, if it is not the installed package.
std::optional<std::string> shadowing_path(const CheckContext& context) {
  const auto& runtime = context.environment.runtime;
  if (!context.ecosystem().has_packages()) return std::nullopt;
  if (!runtime || !runtime->import.origin || runtime->import.is_namespace) return std::nullopt;
  const std::string& origin = *runtime->import.origin;
  if (!base_name(origin).starts_with("__init__.")) return origin;
  const Package* package = context.runtime_package();
  const std::string folder = parent_of(origin);
  // With no package to shadow, the directory is the runtime: a vendored copy, or a build.
  return package != nullptr && parent_of(folder) != package->location ? std::optional(folder) : std::nullopt;
}

Issue shadowed(const CheckContext& context, const std::string& path,
               const std::optional<FailureText>& failure_text) {
  const Package* package = context.runtime_package();
  Issue issue{{.id = "ort.shadowed-import"_id,
               .subjects = {context.runtime_subject(), Subject::file(path)},
               .severity = failure_text ? Severity::error : Severity::info,
               .title = fmt::format("{} is imported in place of ONNX Runtime", path),
               .evidence = failure_text ? failure_text->evidence() : Strings{}}};
  if (package != nullptr) {
    issue.finding.title =
        fmt::format("{} is imported in place of the installed {} {}", path, package->name, package->version);
    issue.finding.evidence.push_back(
        fmt::format("{} comes before {} on sys.path", parent_of(path), package->location));
  }
  issue.finding.related = {Subject::variable("PYTHONPATH")};
  if (const auto& runtime = context.environment.runtime)
    issue.finding.subjects.push_back(Subject::file(runtime->import.origin.value_or("")));
  Remedy rename{.text = "Rename that file or directory.", .operations = {RenamePath{path}}};
  if (package == nullptr) rename.needs = runtime_needs_of_goal(context);
  issue.remedies.push_back(rename);
  if (package != nullptr) {
    issue.remedies.push_back({.text = parent_of(path) == context.environment.context.cwd
                                          ? "Run your program from another directory."
                                          : "Remove the directory that contains it from PYTHONPATH."});
  }
  return issue;
}

std::optional<Issue> numpy_abi(const CheckContext& context, const FailureText& failure_text) {
  const Package* numpy = context.environment.package("numpy");
  if (numpy == nullptr) return std::nullopt;
  const Version version = version_or_zero(numpy->version);
  const std::string& numpy2 = context.knowledge.releases.numpy2;
  const auto issue = [&](FailureTag tag, const std::string& title, std::vector<Remedy> remedies) {
    return Issue{{.id = "ort.numpy-abi"_id,
                  .subjects = {failure_text.subject, Subject::package("numpy")},
                  .title = title,
                  .evidence = failure_text.evidence(tag)},
                 std::move(remedies)};
  };
  // No message gives a release, so use the newest NumPy that the runtime accepts.
  const Needs newer{.packages = {"numpy>" + version.str()}, .newest = {"numpy"}};
  const Needs older{.packages = {"numpy<2"}};
  const Package* package = context.runtime_package();
  const bool knows_numpy_2 =
      package != nullptr && !context.has_vendor_runtime() && satisfies(package->version, numpy2);
  const bool is_certain = failure_text.has(FailureTag::numpy_1_module);
  if (version.part(0) >= 2 &&
      (is_certain || (failure_text.has(FailureTag::numpy_mismatch) && !knows_numpy_2))) {
    return issue(
        is_certain ? FailureTag::numpy_1_module : FailureTag::numpy_mismatch,
        fmt::format("{} was built for NumPy 1, and NumPy {} is installed", failure_text.component,
                    numpy->version),
        {{older}, {{.packages = {kRuntime + numpy2}, .reinstalled = {kRuntime}, .kept = {"numpy"}}}});
  }
  if (failure_text.has(FailureTag::numpy_too_old)) {
    return issue(
        FailureTag::numpy_too_old,
        fmt::format("{} was built for a newer NumPy than {}", failure_text.component, numpy->version),
        {{newer}});
  }
  if (!failure_text.has(FailureTag::numpy_mismatch)) return std::nullopt;
  return issue(FailureTag::numpy_mismatch,
               fmt::format("{} imports a module that was built for another NumPy than {}",
                           failure_text.component, numpy->version),
               {{.needs = version.part(0) >= 2 ? older : newer,
                 .text = "The message does not say which NumPy the module needs, so this may not help.",
                 .guess = true},
                context.ecosystem().debug_command(context, failure_text.module)});
}

std::optional<Issue> foreign_binding(const CheckContext& context, const FailureText& failure_text) {
  const Package* package = context.runtime_package();
  const auto& python = context.environment.python;
  if (!python || failure_text.at_run) return std::nullopt;
  Issue issue{{.id = "ort.library-not-found"_id,
               .subjects = {failure_text.subject},
               .evidence = failure_text.evidence()}};
  if (package == nullptr) {
    if (!failure_text.value(FailureTag::missing_module, "module").starts_with("onnxruntime.capi"))
      return std::nullopt;
    const std::string folder = parent_of(failure_text.import.origin.value_or(""));
    issue.finding.title = fmt::format("{} has no compiled extension for this Python", folder);
    issue.remedies.push_back(
        {runtime_needs_of_goal(context), "Rename that directory.", {RenamePath{folder}}});
    return issue;
  }
  if (!has_foreign_wheel(context)) return std::nullopt;
  issue.finding.related = {Subject::python(Subject::kVersion)};
  issue.finding.title = fmt::format("{} was built for another Python or platform", failure_text.component);
  issue.finding.evidence.push_back(fmt::format("the wheel is tagged {}, and this Python is {}",
                                               package->wheel_tags.front(), python->wheel_tag));
  issue.remedies = context.ecosystem().reinstall_runtime(context);
  return issue;
}

std::optional<Issue> other_library_loaded(const CheckContext& context, const FailureText& failure_text) {
  if (!failure_text.has(FailureTag::other_runtime)) return std::nullopt;
  Issue issue{
      {.id = "ort.api-version-mismatch"_id,
       .subjects = {failure_text.subject},
       .title = fmt::format("{} loads the library of another ONNX Runtime release", failure_text.component),
       .evidence = failure_text.evidence(FailureTag::other_runtime)}};
  Remedy unset{.text =
                   "Stop the loader from finding the other copy first. If you need these variables, remove "
                   "only that copy's directory from them."};
  for (const auto& [name, value] : context.environment.context.env) {
    if (name != "LD_PRELOAD" && name != "LD_LIBRARY_PATH") continue;
    issue.finding.evidence.push_back(fmt::format("{}={}", name, value));
    issue.finding.related.push_back(Subject::variable(name));
    unset.operations.emplace_back(UnsetVariable{name});
  }
  issue.remedies =
      unset.operations.empty() ? context.ecosystem().reinstall_runtime(context) : std::vector{unset};
  return issue;
}

std::optional<Linkage> own_linkage(const CheckContext& context) {
  const auto& runtime = context.environment.runtime;
  return runtime ? runtime->linkage : std::nullopt;
}

std::optional<Issue> machine_incompatible(const CheckContext& context, const FailureText& failure_text) {
  return native_cause(context, failure_text, own_linkage(context));
}

std::optional<Issue> missing_library(const CheckContext& context, const FailureText& failure_text) {
  const Linkage linkage = own_linkage(context).value_or(Linkage{});
  // Windows does not say which DLL is missing.
  const auto is_named = [&](const MissingLibrary& missing) {
    return failure_text.names(missing.name) || failure_text.has(FailureTag::dll_not_loaded);
  };
  if (std::ranges::none_of(linkage.missing, is_named)) return std::nullopt;
  FailedProvider failed{context, {}, {}, failure_text, linkage};
  for (const MissingLibrary& missing : linkage.missing) {
    const Product* product = context.knowledge.accelerators.product_of(missing.name);
    if (const Provider* provider =
            product != nullptr ? context.knowledge.provider(product->provider) : nullptr)
      failed.provider = *provider;
  }
  auto issue = missing_libraries(failed);
  if (!issue) return std::nullopt;
  issue->finding.evidence.push_back(failure_text.evidence().front());
  if (failed.provider.name.empty()) {
    issue->finding.id = "ort.library-not-found"_id;
  } else {
    issue->finding.provider = failed.provider.name;
  }
  if (std::ranges::any_of(linkage.missing, [](const MissingLibrary& missing) {
        return library_stem(missing.name).starts_with("libonnxruntime");
      }))
    issue->remedies = context.ecosystem().reinstall_runtime(context);
  return issue;
}

/// A package's own list of files tells more, so this check is only for a runtime without a package.
std::optional<Issue> damaged_library(const CheckContext& context, const FailureText& failure_text) {
  const auto problem = own_linkage(context).value_or(Linkage{}).problem;
  if (context.ecosystem().has_packages() || !problem) return std::nullopt;
  return Issue{{.id = "ort.broken-install"_id,
                .subjects = {failure_text.subject},
                .title = fmt::format("{} cannot be loaded: {}",
                                     base_name(own_linkage(context).value_or(Linkage{}).path), *problem),
                .evidence = failure_text.evidence()},
               context.ecosystem().reinstall_runtime(context)};
}

/// A file of the package that is not native code, or a package that it needs, is gone.
std::optional<Issue> missing_script(const CheckContext& context, const FailureText& failure_text) {
  if (!context.environment.application ||
      !(failure_text.failure.type == "MODULE_NOT_FOUND" || failure_text.has(FailureTag::missing_module)))
    return std::nullopt;
  return Issue{{.id = "ort.broken-install"_id,
                .subjects = {failure_text.subject},
                .title = failure_text.component + " cannot be loaded, because files are missing",
                .evidence = failure_text.evidence(FailureTag::missing_module)},
               context.ecosystem().reinstall_runtime(context)};
}

std::optional<Issue> damaged(const CheckContext& context, const FailureText& failure_text) {
  const Package* package = context.runtime_package();
  if (package == nullptr || (!package->damage && !failure_text.import.is_namespace)) return std::nullopt;
  Issue issue{{.id = "ort.broken-install"_id,
               .subjects = {failure_text.subject},
               .title = fmt::format("{} is installed, but its files are damaged", failure_text.component),
               .evidence = failure_text.evidence()},
              context.ecosystem().reinstall_runtime(context)};
  std::ranges::copy(damaged_files(*package), std::back_inserter(issue.finding.evidence));
  return issue;
}

std::optional<Issue> cause_of(const CheckContext& context, const FailureText& failure_text) {
  if (auto found = shadowed_dependency(context, failure_text, "ort.import-failed"_id)) return found;
  for (const auto cause : {machine_incompatible, foreign_binding, illegal_instruction, numpy_abi,
                           other_library_loaded, missing_library, damaged_library, missing_script}) {
    if (auto found = cause(context, failure_text)) return found;
  }
  if (auto found = missing_dependency(context, failure_text, "ort.import-failed"_id)) return found;
  // Conflicting distributions explain any other failure, and check_conflicts reports them.
  if (context.has_conflicting_runtimes()) return std::nullopt;
  if (auto found = damaged(context, failure_text)) return found;
  if (auto found = below_floor(context, failure_text)) return found;
  if (!failure_text.at_run) return unexplained(context, failure_text, "ort.import-failed"_id);
  Issue issue = unexplained(context, failure_text, "ep.init-failed"_id);
  issue.finding.title = failure_text.component + " imports, but cannot run a model on the CPU";
  issue.finding.provider = kCpuProvider;
  issue.remedies.back() = {
      .text = "Report this to whoever made the build, with the output of `ortvet snapshot`."};
  return issue;
}

}  // namespace

void check_import(const CheckContext& context, Issues& found) {
  const Environment& environment = context.environment;
  if (environment.failure || !environment.holds_runtime() ||
      (environment.application && !environment.runtime))
    return;
  auto failure_text = runtime_failure(context);
  if (!environment.runtime) {
    failure_text =
        failure_text_of(context.knowledge, context.runtime_name(), context.runtime_subject(), "onnxruntime",
                        {.is_namespace = true, .failure = Failure{}}, {.message = "no such module"});
  }
  std::optional<Issue> issue;
  if (const auto path = shadowing_path(context)) {
    issue = shadowed(context, *path, failure_text);
  } else if (failure_text && failure_text->failure.inconclusive()) {
    issue = inconclusive(failure_text->at_run ? "Running a model on the CPU" : "Loading onnxruntime",
                         failure_text->failure);
    issue->remedies.push_back(context.ecosystem().debug_command(context, "onnxruntime"));
  } else if (failure_text && is_minimal_build(context)) {
    issue = inconclusive("No model was run",
                         {.message = "this is a minimal build, and ortvet's models are ONNX"});
  } else if (failure_text) {
    issue = cause_of(context, *failure_text);
  }
  if (!issue) return;
  issue->required = failure_text && context.goal.requires_runtime();
  found.push_back(*issue);
}

}  // namespace ortvet
