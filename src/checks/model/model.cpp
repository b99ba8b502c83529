// Whether one runtime can load the goal's models, judging by their files.
#include "checks/checks.h"
#include "checks/model/kernels.h"
#include "checks/model/trials.h"
#include "checks/runtime/failure_text.h"

namespace ortvet {
namespace {

constexpr std::size_t kOperatorsShown = 8;

/// The first later release that loads the model, according to the tables.
std::vector<Remedy> newer_runtime(const CheckContext& context, const Runtime& runtime, const Model& model) {
  const Operators& operators = context.knowledge.operators();
  const Version own = version_or_zero(runtime.version);
  // Before the oldest release whose kernels are known, advice would be a guess.
  const std::int64_t first =
      std::clamp<std::int64_t>(own.part(1), operators.oldest_runtime().part(1) - 1, 10000) + 1;
  for (Version next{.release = {own.part(0), first}};
       const auto reads = context.knowledge.runtime_reads(next); ++next.release[1]) {
    const auto kernels = reads_versions_of(*reads, model) ? operators.kernels_of(next) : nullptr;
    if (!kernels || !find_gaps(model, context.knowledge, {next.str(), *kernels, true}).unsupported.empty())
      continue;
    return {context.ecosystem().upgrade_runtime(context, next)};
  }
  return {};
}

struct Coverage {
  OperatorGaps gaps;
  bool known = false;
};

Coverage coverage_of(const CheckContext& context, const Runtime& runtime, const Model& model) {
  const Operators& operators = context.knowledge.operators();
  const auto recorded = context.facts.bulk.find(runtime.kernels.value_or(""));
  const bool own = recorded != context.facts.bulk.end();
  const auto kernels =
      own ? operators.kernels_in(recorded->second) : operators.kernels_of(version_or_zero(runtime.version));
  if (!kernels) return {};
  const auto adds_nothing = [](const std::string& name) {
    return name == kCpuProvider || name == "AzureExecutionProvider";
  };
  const bool ordinary = std::ranges::all_of(runtime.providers, adds_nothing) && !runtime.training &&
                        !context.has_vendor_runtime();
  return {find_gaps(model, context.knowledge, {runtime.version, *kernels, own || ordinary}), true};
}

/// A copy of the model that the runtime reads.
Remedy readable_copy(const Model& model, const OnnxVersions& reads) {
  CopyModel copy{model.name};
  Strings changes;
  if (model.ir_version > reads.ir) {
    copy.ir_version = reads.ir;
    changes.push_back(fmt::format("is marked IR {}", reads.ir));
  }
  if (!opsets_fit(model, reads)) {
    for (const auto& [domain, place] : model.unused_imports) copy.dropped_imports.push_back(place);
    std::ranges::sort(copy.dropped_imports);
    changes.emplace_back("has no unused opset imports");
  }
  return {
      .text = fmt::format("Make a copy that {}, and load the copy.{}", prose_list(changes),
                          copy.ir_version ? " If a field occurs twice, protobuf uses the last value." : ""),
      .operations = {copy}};
}

std::optional<Issue> too_new(const CheckContext& context, const Runtime& runtime, const Model& model,
                             const OnnxVersions& reads, const Coverage& coverage) {
  const bool ir_fits = model.ir_version <= reads.ir;
  if (ir_fits && opsets_fit(model, reads)) return std::nullopt;
  Model used{.opsets = model.opsets};
  std::erase_if(used.opsets, [&](const auto& entry) { return model.unused_imports.contains(entry.first); });
  const bool by_ml = model.opset_of(kOnnxDomain) <= reads.opset;
  const std::string opset_gap = fmt::format(
      "{} {} {}opset {}, and {} reads up to {}", model.name, opsets_fit(used, reads) ? "imports" : "uses",
      by_ml ? "ai.onnx.ml " : "", model.opset_of(by_ml ? kOnnxMlDomain : kOnnxDomain), context.runtime_name(),
      by_ml ? reads.ml : reads.opset);
  Issue issue{.finding = {.id = ir_fits ? "model.opset-too-new"_id : "model.ir-too-new"_id,
                          .subjects = {context.runtime_subject()},
                          .title = ir_fits ? opset_gap
                                           : fmt::format("{} is IR {}, and {} reads up to IR {}", model.name,
                                                         model.ir_version, context.runtime_name(), reads.ir)},
              .remedies = newer_runtime(context, runtime, model),
              .required = true};
  Strings& evidence = issue.finding.evidence;
  if (opsets_fit(used, reads) && !opsets_fit(model, reads))
    evidence.emplace_back("no node uses the domain ai.onnx.ml, but the runtime checks each import");
  if (!opsets_fit(used, reads)) {
    evidence.push_back(
        ir_fits ? "changing only the opset number does not work, because operators differ between opsets"
                : "lowering ir_version would not be enough: " + opset_gap);
  } else if (model.ir_needed > reads.ir && !ir_fits) {
    evidence.push_back(fmt::format("ir_version cannot be lowered: the model uses {}, from IR {}",
                                   model.ir_needed_for, model.ir_needed));
  } else if (!coverage.known || !coverage.gaps.unsupported.empty()) {
    evidence.push_back(fmt::format(
        "{} may not be enough: {}", ir_fits ? "dropping that import" : "lowering ir_version",
        coverage.known ? coverage.gaps.unsupported.front() : "this runtime's kernels are not known"));
  } else {
    if (!ir_fits) evidence.push_back(fmt::format("the model uses nothing that came after IR {}", reads.ir));
    issue.remedies.push_back(readable_copy(model, reads));
  }
  const bool names_ml = reads.ml > 0 && model.opset_of(kOnnxMlDomain) > reads.ml;
  issue.remedies.push_back(
      {.text =
           fmt::format("Export the model again, for opset {} or lower{} and IR {} or lower.", reads.opset,
                       names_ml ? fmt::format(", ai.onnx.ml opset {} or lower,", reads.ml) : "", reads.ir)});
  return issue;
}

Issue unsupported(const CheckContext& context, const Runtime& runtime, const Model& model, Strings lacks) {
  Issue issue{.finding = {.id = "model.op-unsupported"_id,
                          .subjects = {context.runtime_subject()},
                          .title = fmt::format("{} cannot run {} of {}", context.runtime_name(),
                                               counted(lacks.size(), "operator"), model.name)},
              .remedies = newer_runtime(context, runtime, model),
              .required = true};
  lacks.resize(std::min(lacks.size(), kOperatorsShown));
  issue.finding.evidence = lacks;
  issue.remedies.push_back(
      {.text = "Export the model again with other types, such as float32, or for another opset."});
  // Only the CPU provider's kernels are known.
  for (const Proof& proof : runtime.proofs) {
    if (proof.provider == kCpuProvider || proof.failed_stage ||
        context.goal.providers == Strings{kCpuProvider})
      continue;
    issue.finding.title = fmt::format("The CPU provider cannot run all of {}, and {} was not checked",
                                      model.name, short_provider_name(proof.provider));
    issue.finding.id = "model.not-judged"_id;
    issue.finding.severity = Severity::warning;
    issue.unknown = true;
  }
  if (issue.unknown) issue.remedies.insert(issue.remedies.begin(), try_remedy(context, {model.name}));
  return issue;
}

Issue custom_operators(const CheckContext& context, const Model& model, const std::string& domain,
                       Strings names) {
  names.resize(std::min(names.size(), kOperatorsShown));
  const bool extensions = is_in(domain, {"ai.onnx.contrib", "com.microsoft.extensions"});
  return {
      {.id = "model.custom-op-missing"_id,
       .subjects = {context.runtime_subject()},
       .title = fmt::format("{} uses operators of '{}', which {} does not have", model.name, domain,
                            context.runtime_name()),
       .evidence = {"the model uses " + prose_list(names)}},
      {{.text = fmt::format("{} with SessionOptions.register_custom_ops_library. If your program already "
                            "does, ignore this finding.",
                            extensions ? "Install onnxruntime-extensions, and register its get_library_path()"
                                       : "Register the library that implements them,")}}};
}

std::optional<Issue> locale_missing(const CheckContext& context, const Runtime& runtime, const Model& model) {
  const auto asks_for_it = [&](const OperatorUse& use) {
    const bool names_another = std::ranges::any_of(use.settings, [](const std::string& setting) {
      return setting.starts_with("locale=") && setting != "locale=en_US.UTF-8";
    });
    return !names_another && matching(context.knowledge.releases.locale_use, use, runtime.version) != nullptr;
  };
  if (std::ranges::none_of(model.operators, asks_for_it) || context.facts.system.english_locale != false)
    return std::nullopt;
  return Issue{
      .finding = {.id = "system.locale-missing"_id,
                  .subjects = {Subject::system(Subject::kLocale)},
                  .title = fmt::format("{} needs the locale en_US.UTF-8, which is not installed", model.name),
                  .evidence = {"the model has a StringNormalizer that names no other locale"}},
      .remedies = {{.text = "Generate the locale as root. The package `locales` must be installed.",
                    .operations = {GenerateEnglishLocale{}}}},
      .required = true};
}

/// The newest ORT format that a release reads. Empty if the tables do not cover the release.
std::optional<int> newest_ort_format(const Knowledge& knowledge, const Version& release) {
  std::optional<int> newest;
  for (const auto& [first, format] : knowledge.releases.ort_format) {
    if (version_or_zero(first) <= release) newest = std::max(newest.value_or(0), format);
  }
  return knowledge.runtime_reads(release) ? newest : std::nullopt;
}

/// For a model in the ORT format, or one that is over ortvet's limits.
Issue not_read(const CheckContext& context, const Runtime& runtime, const Model& model) {
  const auto& format = model.ort_format_version;
  const auto newest = newest_ort_format(context.knowledge, version_or_zero(runtime.version));
  if (!format || !newest || *format <= *newest) {
    return {
        .finding = {.id = "model.not-judged"_id,
                    .severity = Severity::warning,
                    .title = fmt::format("{} is {}, so {} not judged", model.name, model.problem,
                                         format && newest ? "its operators were" : "it was"),
                    .evidence = {format && newest
                                     ? fmt::format("its format version is {}, and {} reads up to {}", *format,
                                                   context.runtime_name(), *newest)
                                     : "not checked: its versions, and whether the build has its kernels"}},
        .remedies = {try_remedy(context, {model.name})},
        .unknown = true,
        .required = true};
  }
  Issue issue{.finding = {.id = "model.format-unsupported"_id,
                          .subjects = {context.runtime_subject()},
                          .title = fmt::format("{} is in ORT format {}, and {} reads up to {}", model.name,
                                               *format, context.runtime_name(), *newest)},
              .required = true};
  for (const auto& [first, its_format] : context.knowledge.releases.ort_format) {
    if (its_format == *format)
      issue.remedies.push_back(context.ecosystem().upgrade_runtime(context, version_or_zero(first)));
  }
  issue.remedies.push_back(
      {.text = "Convert the original .onnx file again, with the release that loads the model."});
  return issue;
}

void judge_files(const CheckContext& context, const Runtime& runtime, const Model& model, Issues& found) {
  if (model.kind == Model::Kind::ort || model.kind == Model::Kind::too_complex)
    found.push_back(not_read(context, runtime, model));
  if (model.kind != Model::Kind::onnx) return;
  if (is_minimal_build(context)) {
    found.push_back(
        {.finding = {.id = "model.format-unsupported"_id,
                     .subjects = {context.runtime_subject()},
                     .title = context.runtime_name() + " is a minimal build, which reads only .ort files",
                     .evidence = {"this build refuses every ONNX model"}},
         .remedies = {{.text =
                           "Convert the model with `python -m onnxruntime.tools.convert_onnx_models_to_ort`, "
                           "from a full build of the same release."}},
         .required = true});
    return;
  }
  const auto reads = context.runtime_reads();
  const Coverage coverage = coverage_of(context, runtime, model);
  if (auto issue = reads ? too_new(context, runtime, model, *reads, coverage) : std::nullopt) {
    found.push_back(*issue);
  } else if (!reads || !coverage.known) {
    found.push_back(inconclusive(
        fmt::format("The {} of {} were not checked", reads ? "operators" : "versions", model.name),
        {.message =
             context.runtime_name() + " does not list what it supports, and is newer than ortvet's tables"}));
    found.back().finding.id = "model.not-judged"_id;
    found.back().remedies.push_back({.text = "Upgrade ortvet, or give it newer tables with --knowledge."});
    found.back().required = true;
  } else if (!coverage.gaps.unsupported.empty()) {
    found.push_back(unsupported(context, runtime, model, coverage.gaps.unsupported));
  }
  for (const auto& [domain, names] : coverage.gaps.custom)
    found.push_back(custom_operators(context, model, domain, names));
  if (auto issue = locale_missing(context, runtime, model)) found.push_back(*issue);
}

/// A note that the required providers ran only the proof model.
void note_other_providers(const CheckContext& context, const Strings& models, Issues& found) {
  Strings others;
  for (const ProviderVerdict& provider : provider_verdicts(context)) {
    if (provider.name != kCpuProvider && provider.state == ProviderState::verified &&
        is_in(provider.name, context.goal.providers))
      others.push_back(short_provider_name(provider.name));
  }
  if (others.empty()) return;
  found.push_back(
      {{.id = "model.not-judged"_id,
        .severity = Severity::info,
        .title = fmt::format(
            "Only the CPU's kernels were judged for {}; {} ran only ortvet's small test model",
            models.size() == 1 ? models.front() : counted(models.size(), "model"), prose_list(others))},
       {try_remedy(context, models)}});
}

}  // namespace

void check_model(const CheckContext& context, Issues& found) {
  const Runtime* runtime = context.imported();
  if (runtime == nullptr) {
    // An application's release is judged by the tables, so that one plan also covers the model.
    const auto& read = context.environment.runtime;
    const bool must_answer =
        (context.environment.application || context.facts.image) && context.is_files_only() && read;
    Runtime release{.version =
                        must_answer || context.environment.application ? context.release_in_files() : ""};
    for (const ProviderFiles& files : read ? read->provider_files : std::vector<ProviderFiles>()) {
      release.providers.push_back(files.provider);
      release.proofs.push_back({files.provider});
    }
    for (const Model& model : context.goal.models) {
      if (must_answer || context.knowledge.runtime_reads(version_or_zero(release.version)))
        judge_files(context, release, model, found);
    }
    return;
  }
  Strings loadable;
  for (const Model& model : context.goal.models) {
    Issues from_files;
    judge_files(context, *runtime, model, from_files);
    if (context.goal.needs_trials) {
      judge_trial(context, model, std::move(from_files), found);
      continue;
    }
    if (from_files.empty() && model.is_worth_trying()) loadable.push_back(model.name);
    std::ranges::move(from_files, std::back_inserter(found));
  }
  if (!loadable.empty()) note_other_providers(context, loadable, found);
}

}  // namespace ortvet
