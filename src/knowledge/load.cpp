#include <set>

#include "formats/python/requirement.h"
#include "formats/text/log_text.h"
#include "formats/text/pattern.h"
#include "formats/text/phrase_finder.h"
#include "formats/text/toml_codec.h"
#include "knowledge/condition.h"
#include "knowledge/knowledge.h"

namespace ortvet {
namespace {

Result<> check_specifier(const std::string& text) {
  if (!Specifier::parse(text)) return fail("'{}' is not a version specifier", text);
  return {};
}

Result<> check_requirement(const std::string& text) {
  if (!Requirement::parse(text)) return fail("'{}' is not a requirement", text);
  return {};
}

Result<> validate(const FindingsTable& table) {
  std::set<std::string> ids;
  for (const CatalogueEntry& entry : table.finding) {
    if (!ids.insert(entry.id).second) return fail("'{}' is listed twice", entry.id);
    if (entry.summary.empty() || entry.explanation.empty())
      return fail("'{}' needs a summary and an explanation", entry.id);
  }
  return {};
}

Result<> validate(const CpuTable& table) {
  for (const CpuAdvice& advice : table.advice) {
    for (const Strings* names : {&advice.with_any, &advice.without}) {
      for (const std::string& name : *names) {
        if (find_by(table.feature, &CpuFeature::name, name) == nullptr)
          return fail("'{}' is not a listed feature", name);
      }
    }
  }
  return {};
}

Result<> validate(const BoardsTable& table) {
  for (const auto& [l4t, jetpack] : table.jetpack) {
    if (!Version::parse(l4t) || !Version::parse(jetpack))
      return fail("'{}' = '{}' are not versions", l4t, jetpack);
  }
  return {};
}

Result<> validate(const ProvidersTable& table) {
  for (const FallbackMessage& message : table.fallback_message) {
    if (const std::string problem = Pattern(message.match).problem(); !problem.empty())
      return fail("the pattern for '{}' is wrong: {}", message.reason, problem);
  }
  for (const Provider& provider : table.provider) {
    if (!provider.name.ends_with("ExecutionProvider"))
      return fail("'{}' must end in ExecutionProvider", provider.name);
    for (const Plugin& plugin : provider.plugins) ORTVET_TRY(check_specifier(plugin.runtime));
    for (const DeviceChoice& choice : provider.choose) ORTVET_TRY(check_specifier(choice.runtimes));
  }
  return {};
}

Result<> validate(const ReleasesTable& table) {
  ORTVET_TRY(check_specifier(table.dlpack));
  ORTVET_TRY(check_specifier(table.numpy2));
  for (const Distribution& distribution : table.distribution)
    ORTVET_TRY(check_specifier(distribution.versions));
  for (const SystemFloor& floor : table.floor) ORTVET_TRY(check_specifier(floor.runtimes));
  for (const LongestPath& entry : table.longest_path) ORTVET_TRY(check_specifier(entry.versions));
  for (const Baseline& baseline : table.baseline) ORTVET_TRY(check_specifier(baseline.without));
  for (const MissingKernels& entry : table.missing_kernels) ORTVET_TRY(check_specifier(entry.runtimes));
  for (const auto* patterns : {&table.refusal, &table.locale_use}) {
    for (const NodePattern& pattern : *patterns) ORTVET_TRY(check_specifier(pattern.runtimes));
  }
  for (const Bound& bound : table.bound) {
    ORTVET_TRY(check_specifier(bound.versions));
    ORTVET_TRY(check_requirement(bound.requirement));
  }
  return {};
}

Result<> validate(const WheelsTable& table) {
  for (const auto& [package, releases] : table.releases) {
    for (const Release& release : releases) {
      if (!Version::parse(release.version)) return fail("{} '{}' is not a version", package, release.version);
      ORTVET_TRY(check_specifier(release.python));
      for (const std::string& requirement : release.requirements) ORTVET_TRY(check_requirement(requirement));
    }
  }
  return {};
}

Result<> validate(const AppsTable& table) {
  for (const auto& [name, package] : table.packages) {
    if (package.releases.empty()) return fail("{} has no releases", name);
    for (const std::string& requirement : package.requirements) ORTVET_TRY(check_requirement(requirement));
    for (const ReleaseGroup& group : package.releases) {
      const Strings versions = split(group.versions, " ");
      const auto is_version = [](const std::string& text) { return Version::parse(text).has_value(); };
      if (versions.empty() || !std::ranges::all_of(versions, is_version))
        return fail("{} '{}' is not a list of versions", name, group.versions);
      ORTVET_TRY(check_specifier(group.python));
      if (!table.release_of(package, group))
        return fail("{} {} has a position that is not in its list", name, versions.front());
    }
  }
  return {};
}

Result<> validate(const AcceleratorsTable& table) {
  for (const OnDemand& entry : table.on_demand) ORTVET_TRY(check_specifier(entry.runtimes));
  for (const GpuBound& bound : table.gpu_bound) {
    ORTVET_TRY(check_specifier(bound.gpus));
    ORTVET_TRY(check_specifier(bound.versions));
  }
  for (const CudaRelease& release : table.cuda) {
    ORTVET_TRY(check_specifier(release.runtimes));
    ORTVET_TRY(check_specifier(release.built));
    for (const auto* libraries : {&release.library, &release.dll}) {
      for (const CudaLibrary& library : *libraries) ORTVET_TRY(check_requirement(library.package));
    }
  }
  return {};
}

Result<> validate(const CudaBuildsTable& table) {
  for (const CudaWheel& wheel : table.build) {
    if (!Version::parse(wheel.version)) return fail("'{}' is not a version", wheel.version);
  }
  return {};
}

Result<> validate(const ArtifactsTable& table) {
  for (const Artifact& artifact : table.release) {
    if (!Version::parse(artifact.version)) return fail("'{}' is not a version", artifact.version);
  }
  return {};
}

Result<> validate(const BuildsTable& table) {
  Strings specifiers{table.read, table.trains, table.nvcc_takes_four};
  Strings flags = table.cross;
  for (const BuildTag& tag : table.tag)
    specifiers.insert(specifiers.end(), {"==" + tag.version, tag.pythons});
  for (const ToolNeed& need : table.need)
    specifiers.insert(specifiers.end(), {need.versions, need.needs, need.gcc});
  for (const CompilerWarns& warns : table.warns)
    specifiers.insert(specifiers.end(), {warns.versions, warns.gcc});
  for (const GpuSupport& gpu : table.gpu) specifiers.push_back(gpu.cuda);
  for (const auto& [name, flag] : table.flags) {
    specifiers.push_back(flag.versions);
    if (!is_in(flag.takes, {"0", "1", "?", "+", "*"}))
      return fail("{} cannot take '{}' values", name, flag.takes);
  }
  for (const Implication& entry : table.implies) flags.insert(flags.end(), {entry.flag, entry.implies});
  for (const SdkKind& sdk : table.sdk) flags.insert(flags.end(), {sdk.flag, sdk.home});
  for (const FlagConflict& conflict : table.conflict) {
    specifiers.push_back(conflict.versions);
    flags.insert(flags.end(), conflict.flags.begin(), conflict.flags.end());
    if (conflict.flags.empty()) return fail("a conflict needs flags");
  }
  for (const StaleDownload& stale : table.stale) {
    if (std::ranges::any_of(stale.run, &Strings::empty) || std::ranges::any_of(stale.add, &Strings::empty))
      return fail("the fix for {} has an empty list", stale.name);
  }
  for (const std::string& specifier : specifiers) ORTVET_TRY(check_specifier(specifier));
  for (const std::string& flag : flags) {
    if (!table.flags.contains(flag)) return fail("'{}' is not a listed flag", flag);
  }
  if (std::min(table.memory.ample_per_job, table.memory.ample_per_nvcc_thread) <= 0)
    return fail("the memory per job and per nvcc thread must be above 0");
  return {};
}

Result<> check_patterns(const Strings& expressions, const std::string& owner) {
  for (const std::string& expression : expressions) {
    if (const std::string problem = Pattern(expression).problem(); !problem.empty())
      return fail("a pattern of '{}' is wrong: {}", owner, problem);
  }
  return {};
}

Result<> check_signature(const Signature& signature) {
  const auto is_short = [](const std::string& phrase) {
    return letters_of(phrase).size() < PhraseFinder::kShortest;
  };
  const bool is_for_lines = !signature.when.empty() || !signature.faults.empty() || !signature.match.empty();
  const auto too_short = std::ranges::find_if(signature.phrases, is_short);
  if ((signature.phrases.empty() && !is_for_lines) || too_short != signature.phrases.end())
    return fail("a signature of '{}' needs phrases of {} letters or more{}", signature.id,
                PhraseFinder::kShortest,
                too_short == signature.phrases.end() ? "" : ", unlike '" + *too_short + "'");
  ORTVET_TRY(Condition::parse(signature.when));
  for (const SignatureFix& fix : signature.fix) ORTVET_TRY(Condition::parse(fix.when));
  ORTVET_TRY(check_specifier(signature.releases));
  return check_patterns({signature.match, signature.near, signature.unless}, signature.id);
}

Result<> validate(const SignaturesTable& table) {
  for (const Signature& signature : table.signature) ORTVET_TRY(check_signature(signature));
  return {};
}

Result<> validate(const LogFormsTable& table) {
  const ErrorWords& errors = table.errors;
  if (errors.words.empty() || errors.match.empty()) return fail("[errors] needs words and a match");
  ORTVET_TRY(check_patterns({errors.match, errors.quiet_line, errors.quiet_level, errors.zero}, "errors"));
  for (const Signature& clue : table.clue) ORTVET_TRY(check_signature(clue));
  for (const auto* forms : {&table.setting, &table.form}) {
    for (const LogForm& form : *forms) {
      ORTVET_TRY(Condition::parse(form.when));
      ORTVET_TRY(check_patterns({form.match}, "form"));
    }
  }
  return {};
}

Result<> validate(const ErrorCodesTable& table) {
  for (const auto& [api, codes] : table.codes) {
    for (const ErrorCode& code : codes) {
      if (code.is.empty() || code.means.empty()) return fail("a code of {} needs `is` and `means`", api);
    }
  }
  return {};
}

Result<> validate(const OperatorsTable& table) {
  if (!Version::parse(table.oldest) || !Version::parse(table.newest))
    return fail("'oldest' and 'newest' must be versions");
  if (table.schemas.empty() || table.kernels.empty()) return fail("the table needs schemas and kernels");
  return {};
}

template <class Table>
Result<> read_table(const std::string& name, const std::map<std::string, std::string>& newer, Table& table) {
  const auto found = newer.find(name);
  Result<> result = decode_toml(found == newer.end() ? embedded_knowledge().at(name) : found->second, table);
  if (result && (table.source.empty() || table.date.empty()))
    result = fail("the table must give its source and date");
  if (result && found != newer.end()) result = validate(table);
  return result ? result : fail("{}: {}", name, result.error().message);
}

/// A newer copy is read at once, so that a mistake in it shows at the start.
template <class Table, class Loaded>
Result<> read_on_first_use(const std::string& name, const std::map<std::string, std::string>& newer,
                           std::shared_future<Loaded>& loaded) {
  std::optional<Table> given;
  if (newer.contains(name)) ORTVET_TRY(read_table(name, newer, given.emplace()));
  loaded = std::async(std::launch::deferred, [name, given = std::move(given)]() mutable {
    if (!given) static_cast<void>(read_table(name, {}, given.emplace()));
    return Loaded(std::move(*given));
  });
  return {};
}

}  // namespace

Result<Knowledge> Knowledge::load(const std::map<std::string, std::string>& newer) {
  Knowledge knowledge;
  // This table takes as long as the five below together.
  auto builds = std::async([&] { return read_table("builds.toml", newer, knowledge.builds); });
  ORTVET_TRY(read_on_first_use<FindingsTable>("findings.toml", newer, knowledge.findings_));
  ORTVET_TRY(read_table("cpu.toml", newer, knowledge.cpu));
  ORTVET_TRY(read_table("boards.toml", newer, knowledge.boards));
  ORTVET_TRY(read_table("providers.toml", newer, knowledge.providers));
  ORTVET_TRY(read_table("releases.toml", newer, knowledge.releases));
  ORTVET_TRY(read_table("accelerators.toml", newer, knowledge.accelerators));
  ORTVET_TRY(builds.get());
  ORTVET_TRY(read_on_first_use<WheelsTable>("wheels.toml", newer, knowledge.wheels_));
  knowledge.has_embedded_wheels_ = !newer.contains("wheels.toml");
  ORTVET_TRY(read_on_first_use<AppsTable>("apps.toml", newer, knowledge.apps_));
  knowledge.has_embedded_apps_ = !newer.contains("apps.toml");
  ORTVET_TRY(read_on_first_use<ArtifactsTable>("artifacts.toml", newer, knowledge.artifacts_));
  ORTVET_TRY(read_on_first_use<CudaBuildsTable>("cuda_builds.toml", newer, knowledge.cuda_builds_));
  ORTVET_TRY(read_on_first_use<OperatorsTable>("operators.toml", newer, knowledge.operators_));
  ORTVET_TRY(read_on_first_use<SignaturesTable>("signatures.toml", newer, knowledge.signatures_));
  ORTVET_TRY(read_on_first_use<SignaturesTable>("known_bugs.toml", newer, knowledge.known_bugs_));
  ORTVET_TRY(read_on_first_use<LogFormsTable>("log_forms.toml", newer, knowledge.log_forms_));
  ORTVET_TRY(read_on_first_use<ErrorCodesTable>("error_codes.toml", newer, knowledge.error_codes_));
  return knowledge;
}

}  // namespace ortvet
