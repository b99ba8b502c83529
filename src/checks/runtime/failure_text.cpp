#include "checks/runtime/failure_text.h"

#include <re2/re2.h>

#include "checks/application/copy_facts.h"
#include "knowledge/failure_tags.h"

namespace ortvet {
namespace {

constexpr std::size_t kOutputLinesShown = 8;
constexpr std::size_t kFilesShown = 3;
constexpr std::size_t kLineLength = 400;

Subject subject_of(const CheckContext& context, const std::string& slot) {
  return slot == kRuntime ? context.runtime_subject() : Subject::package(slot);
}

std::string named_with_version(const CheckContext& context, const std::string& name) {
  if (name == kRuntime) return context.runtime_name();
  const Package* package = context.environment.package(name);
  return package != nullptr ? name + " " + package->version : name;
}

}  // namespace

std::string short_error_line(std::string line) {
  // ONNX Runtime puts each error's source file and C++ signature before its cause.
  static const RE2 kSourceLocation(
      R"(\S+\.(?:cc|cpp|cu|h):\d+ [^()]*\([^()]*\)(?: const)?(?: \[with [^\]]*\])? )");
  // The replacement can take quadratic time.
  line.resize(std::min(line.size(), kLineLength * 10));
  RE2::GlobalReplace(&line, kSourceLocation, "");
  if (line.size() > kLineLength) line.replace(kLineLength, std::string::npos, "...");
  return line;
}

std::string FailureText::value(FailureTag tag, const std::string& name) const {
  return has(tag) && tags->at(tag).values.contains(name) ? tags->at(tag).values.at(name) : "";
}

Strings FailureText::evidence(std::optional<FailureTag> tag) const {
  const Strings summary = split(failure.summary(), "\n");
  Strings lines{
      fmt::format("{}: {}",
                  at_run           ? "running a model"
                  : module.empty() ? "loading the library"
                                   : "import " + module,
                  summary.empty() ? "" : short_error_line(std::string(trim(summary.front(), ": "))))};
  const std::string line = tag && has(*tag) ? short_error_line(tags->at(*tag).line) : "";
  if (!contains(lines.front(), line)) lines.push_back(line);
  return lines;
}

FailureText failure_text_of(const Knowledge& knowledge, std::string component, Subject subject,
                            std::string module, const Import& import, const Failure& failure) {
  const std::string text = failure.message + "\n" + import.output + "\n" + failure.output;
  return {std::move(component),
          std::move(subject),
          std::move(module),
          import,
          failure,
          text,
          !import.failure,
          find_failure_tags(knowledge, text)};
}

std::optional<FailureText> runtime_failure(const CheckContext& context) {
  const auto& runtime = context.environment.runtime;
  if (!runtime) return std::nullopt;
  const Proof* proof = find_by(runtime->proofs, &Proof::provider, kCpuProvider);
  const auto& failure =
      runtime->import.failure || proof == nullptr ? runtime->import.failure : proof->failure;
  if (!failure) return std::nullopt;
  return failure_text_of(context.knowledge, context.runtime_name(), context.runtime_subject(),
                         context.ecosystem().module(), runtime->import, *failure);
}

std::optional<std::string> package_at_fault(const CheckContext& context, const FailureText& failure_text) {
  for (const std::string& frame : failure_text.failure.frames) {
    for (const Package& package : context.environment.packages) {
      if (!is_within(frame, package.location) || frame.size() <= package.location.size()) continue;
      const std::string module = text_after(frame.substr(package.location.size() + 1), "", "/\\.");
      if (module == "onnxruntime") return kRuntime;
      if (auto name = context.knowledge.package_of_module(module)) return name;
    }
  }
  return std::nullopt;
}

bool is_minimal_build(const CheckContext& context) {
  const auto failure_text = runtime_failure(context);
  return failure_text && failure_text->at_run && failure_text->has(FailureTag::minimal_build);
}

bool has_foreign_wheel(const CheckContext& context) {
  const Package* package = context.runtime_package();
  const auto& python = context.environment.python;
  const auto own = python ? WheelTag::parse(python->wheel_tag) : std::nullopt;
  if (package == nullptr || package->wheel_tags.empty() || !own) return false;
  return std::ranges::none_of(package->wheel_tags, [target = *own](const std::string& text) {
    const auto tag = WheelTag::parse(text);
    return !tag || target.accepts(*tag);
  });
}

Strings damaged_files(const Package& package) {
  Strings lines;
  const Damage damage = package.damage.value_or(Damage{});
  for (auto [label, files] :
       {std::pair("missing", damage.missing), std::pair("not the size that was installed", damage.changed)}) {
    if (files.size() > kFilesShown) {
      files.resize(kFilesShown);
      files.emplace_back("more");
    }
    if (!files.empty()) lines.push_back(fmt::format("{}: {}", label, prose_list(files)));
  }
  return lines;
}

bool plugin_installed(const CheckContext& context, const std::string& provider) {
  const Provider* known = context.knowledge.provider(provider);
  return known != nullptr && std::ranges::any_of(known->plugins, [&](const Plugin& plugin) {
           return context.environment.package(plugin.distribution) != nullptr;
         });
}

bool overwritten_by_other_runtime(const CheckContext& context, const std::string& provider) {
  if (const auto& application = context.environment.application) {
    const Runtime* runtime = context.imported();
    const auto has_it = [&](const RuntimeCopy& copy) {
      return !copy.is_for_development && has_provider_file(context, copy, provider);
    };
    return context.ecosystem().copies_share_files() && application->copies.size() > 1 &&
           (runtime != nullptr ? !is_in(provider, runtime->providers)
                               : !has_it(application->copies.front())) &&
           std::ranges::any_of(application->copies, has_it);
  }
  const Provider* known = context.knowledge.provider(provider);
  return known != nullptr && context.has_conflicting_runtimes() &&
         std::ranges::any_of(context.environment.runtime_packages(),
                             [&](const Package* owner) { return is_in(owner->name, known->distributions); });
}

std::optional<Issue> illegal_instruction(const CheckContext& context, const FailureText& failure_text) {
  // NumPy checks the CPU itself, unless it crashes first.
  constexpr FailureTag kNumpyCheck = FailureTag::numpy_baseline;
  if (!is_in(failure_text.failure.type, {"SIGILL", "STATUS_ILLEGAL_INSTRUCTION"}) &&
      !failure_text.has(kNumpyCheck))
    return std::nullopt;
  const std::string culprit =
      failure_text.has(kNumpyCheck) ? "numpy" : package_at_fault(context, failure_text).value_or("");
  const std::string blamed = culprit.empty() ? failure_text.component : named_with_version(context, culprit);
  Issue issue{{.id = "cpu.illegal-instruction"_id,
               .subjects = {culprit.empty() ? failure_text.subject : subject_of(context, culprit)},
               .title = blamed + " uses instructions that this CPU lacks",
               .evidence = failure_text.evidence(kNumpyCheck)}};
  issue.finding.related = {failure_text.subject};
  if (!failure_text.failure.frames.empty())
    issue.finding.evidence.push_back("the failure happened in " + failure_text.failure.frames.front());
  const Baseline* baseline = find_by(context.knowledge.releases.baseline, &Baseline::package, culprit);
  const Package* package = context.environment.package(culprit);
  if (baseline != nullptr && (package == nullptr || !satisfies(package->version, baseline->without))) {
    issue.finding.evidence.push_back(fmt::format("its newer wheels need {}", prose_list(baseline->features)));
    issue.remedies.push_back({{.packages = {culprit + baseline->without}}});
  }
  const auto& variables = context.environment.context.env;
  if (const auto forced = variables.find("OPENBLAS_CORETYPE");
      forced != variables.end() && culprit == "numpy") {
    issue.finding.evidence.push_back(
        fmt::format("{}='{}' makes NumPy use the code for that CPU", forced->first, forced->second));
    issue.remedies.push_back(
        {.text = "Let OpenBLAS detect the CPU.", .operations = {UnsetVariable{forced->first}}});
  }
  if (context.is_emulated())
    issue.remedies.push_back(
        {.text = "Use a Python for this CPU. The emulator offers fewer instructions than a real CPU."});
  issue.remedies.push_back(
      {.text = "In a virtual machine, pass the host's CPU through (QEMU and Proxmox call that CPU type "
               "\"host\"). Otherwise build that package on this machine."});
  return issue;
}

std::optional<Issue> shadowed_dependency(const CheckContext& context, const FailureText& failure_text,
                                         const std::string& id) {
  Strings suspects = failure_text.failure.frames;
  if (context.environment.numpy_origin) suspects.push_back(*context.environment.numpy_origin);
  const auto& packages = context.environment.packages;
  for (const std::string& file : suspects) {
    const bool among_packages = find_by(packages, &Package::location, parent_of(file)) != nullptr;
    if (among_packages || !is_in(parent_of(file), context.user_directories())) continue;
    return Issue{{.id = id,
                  .subjects = {Subject::file(file)},
                  .title = fmt::format("Your {} is imported in place of the module of that name", file),
                  .evidence = failure_text.evidence()},
                 {{.text = "Rename your file.", .operations = {RenamePath{file}}}}};
  }
  return std::nullopt;
}

std::optional<Issue> missing_dependency(const CheckContext& context, const FailureText& failure_text,
                                        const std::string& id) {
  const std::string module = failure_text.value(FailureTag::missing_module, "module");
  auto name = context.knowledge.package_of_module(module);
  // A binding that finds no NumPy does not always say so.
  if (!name && !context.environment.numpy_origin && failure_text.names("numpy")) name = "numpy";
  if (!name || name == failure_text.module) return std::nullopt;
  const bool installed = context.environment.package(*name) != nullptr;
  Needs needs{.packages = {*name}};
  if (installed) needs.reinstalled = {*name};
  return Issue{{.id = id,
                .subjects = {failure_text.subject, Subject::package(*name)},
                .title = fmt::format("{} needs {}, which is {}", failure_text.component, *name,
                                     installed ? "installed with files missing" : "not installed"),
                .evidence = failure_text.evidence(FailureTag::missing_module)},
               {{needs}}};
}

Issue unexplained(const CheckContext& context, const FailureText& failure_text, const std::string& id) {
  const std::string own = failure_text.module == "onnx" ? "onnx" : kRuntime;
  const std::string culprit = package_at_fault(context, failure_text).value_or(own);
  Issue issue{{.id = id,
               .subjects = {failure_text.subject, subject_of(context, culprit)},
               .title = fmt::format("{} {}{}", failure_text.component,
                                    failure_text.module.empty()            ? "fails to load"
                                    : failure_text.failure.kind == "crash" ? "crashes on import"
                                                                           : "fails to import",
                                    culprit == own ? "" : ", inside " + named_with_version(context, culprit)),
               .evidence = failure_text.evidence()}};
  const Strings output = split(failure_text.failure.output, "\n");
  for (std::size_t i = output.size() - std::min(output.size(), kOutputLinesShown); i < output.size(); ++i) {
    if (!contains(issue.finding.evidence.front(), output[i]))
      issue.finding.evidence.push_back(short_error_line(output[i]));
  }
  if (culprit != kRuntime || (context.runtime_package() != nullptr && !context.has_vendor_runtime())) {
    issue.remedies.push_back({.needs = {.reinstalled = {culprit}},
                              .text = "ortvet does not know the cause, so this may not help.",
                              .guess = true});
  }
  issue.remedies.push_back(context.ecosystem().debug_command(context, failure_text.module));
  return issue;
}

Issue inconclusive(const std::string& doing, const Failure& failure) {
  Issue issue{.finding = {.id = "probe.failed"_id,
                          .severity = Severity::warning,
                          .title = doing + ": " + failure.summary()},
              .unknown = true};
  const Strings output = split(failure.output, "\n");
  if (!output.empty()) issue.finding.evidence.push_back(short_error_line(output.back()));
  if (failure.kind == "sandbox")
    issue.remedies.push_back({.text = "Run `ortvet check` from a shell, or relax the service's sandbox with "
                                      "`systemctl edit ortvet`."});
  if (failure.kind == "timeout")
    issue.remedies.push_back({.text = "If this machine is just slow, raise --probe-timeout."});
  return issue;
}

}  // namespace ortvet
