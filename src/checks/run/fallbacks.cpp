// The providers that a program asked for and did not get.
//
// The earlier checks have judged the environment. But what the program did counts more than ortvet's own
// test: a program may load its libraries in its own way. So an earlier issue is kept only if it explains what
// went wrong.
#include "checks/checks.h"
#include "checks/run/run_view.h"
#include "checks/runtime/failure_text.h"

namespace ortvet {
namespace {

/// The sessions that asked for one provider, and did not get it.
struct LostProvider {
  std::string name;
  Sessions sessions;
  bool is_required = false;
  bool is_expected = true;
};

bool is_required_provider(const CheckContext& context, const std::string& name) {
  const Provider* provider = context.knowledge.provider(name);
  return std::ranges::any_of(run_requirements(context.goal), [&](const RunRequirement& one) {
    return one.provider == (provider != nullptr ? provider->name : name);
  });
}

bool is_for_required_device(const CheckContext& context, const WatchedSession& session,
                            const std::string& name) {
  const Provider* provider = context.knowledge.provider(name);
  return provider != nullptr && is_in(provider->device, context.goal.devices) &&
         !is_expected_fallback(context, session, name);
}

std::vector<LostProvider> lost_in(const CheckContext& context) {
  std::vector<LostProvider> all;
  for (const WatchedSession* session : sessions_in(context)) {
    for (const std::string& name : lost_providers(context.knowledge, *session)) {
      auto lost = std::ranges::find(all, name, &LostProvider::name);
      if (lost == all.end()) lost = all.insert(lost, {name});
      lost->sessions.push_back(session);
      lost->is_required |=
          is_required_provider(context, name) || is_for_required_device(context, *session, name);
      lost->is_expected &= !lost->is_required && is_expected_fallback(context, *session, name);
    }
  }
  return all;
}

/// "the CPU", or "CUDA".
std::string replacement_of(const CheckContext& context, const LostProvider& lost) {
  const Strings active = active_accelerators(context.knowledge, *lost.sessions.front());
  return active.empty() ? "the CPU" : short_provider_name(active.front());
}

Strings fallback_evidence(const CheckContext& context, const LostProvider& lost) {
  Strings lines = session_evidence(lost.sessions);
  for (const WatchedSession* session : lost.sessions) {
    if (!session->provider_errors.contains(lost.name)) continue;
    lines.push_back("ONNX Runtime said: " +
                    short_error_line(join(split(session->provider_errors.at(lost.name), "\n"), " ")));
    break;
  }
  const Provider* provider = context.knowledge.provider(lost.name);
  for (const FailedSearch& search : context.goal.run->missing_libraries) {
    if (provider != nullptr && !provider->library.empty() &&
        is_in(provider->library, {search.name, base_name(search.needed_by)}))
      lines.push_back("the loader did not find " + search.name);
  }
  return lines;
}

bool is_blocking(const Issue& issue) { return issue.finding.severity == Severity::error && !issue.unknown; }

/// Moves out of `checked` the issues that keep a provider from working.
Issues take_causes(Issues& checked, const std::string& provider) {
  const auto is_own = [&](const Issue& issue) {
    return issue.finding.provider == provider &&
           (is_blocking(issue) || issue.finding.id == "ep.needs-torch-import"_id);
  };
  // Two distributions that overwrite each other have one finding, which names no provider.
  const bool has_own = std::ranges::any_of(checked, is_own);
  const auto rest = std::ranges::stable_partition(checked, [&](const Issue& issue) {
    return has_own ? !is_own(issue)
                   : issue.finding.provider || !is_blocking(issue) ||
                         issue.finding.id != "ort.conflicting-packages"_id;
  });
  Issues causes(rest.begin(), rest.end());
  checked.erase(rest.begin(), rest.end());
  return causes;
}

Issue unexplained_fallback(const CheckContext& context, const LostProvider& lost) {
  Issue issue{{.id = "run.provider-fallback"_id,
               .subjects = {Subject::provider(lost.name)},
               .provider = lost.name,
               .title = fmt::format("The program asked for {}, and {} used {} instead",
                                    short_provider_name(lost.name), models_name(lost.sessions),
                                    replacement_of(context, lost))}};
  const Provider* meant = context.knowledge.provider(lost.name);
  if (lost.is_expected) {
    if (replacement_of(context, lost) == "the CPU")
      issue.finding.title += "; this machine has no device for it";
  } else if (meant != nullptr && meant->name != lost.name) {
    issue.finding.title =
        fmt::format("The program asked for '{}', which is not the name of a provider", lost.name);
    issue.remedies = {{.text = fmt::format("Write \"{}\".", meant->name)}};
  } else if (const auto& model = lost.sessions.front()->model;
             model && meant != nullptr && !context.is_machine()) {
    issue.remedies = {{.text =
                           "Check the options that the program gives this provider. This command tries the "
                           "model without them.",
                       .operations = {TryModels{{*model},
                                                context.ecosystem().flag(),
                                                context.environment.path,
                                                {lower(short_provider_name(lost.name))}}}}};
  } else {
    issue.remedies = {
        {.text = "Check that this build of ONNX Runtime has the provider, and check the name and the "
                 "options that the program gives it."}};
  }
  return issue;
}

void add_fallback(const CheckContext& context, LostProvider lost, Issues& checked, Issues& found) {
  Issues causes = lost.is_expected ? Issues() : take_causes(checked, lost.name);
  const auto has_failed = [](const WatchedSession* session) { return session->error.has_value(); };
  // Without a cause in the provider, a session that could not be made has a finding of its own.
  if (causes.empty()) std::erase_if(lost.sessions, has_failed);
  if (lost.sessions.empty()) return;
  const bool is_fatal = std::ranges::all_of(lost.sessions, has_failed);
  if (causes.empty()) {
    causes.push_back(unexplained_fallback(context, lost));
  } else {
    causes.front().finding.title +=
        is_fatal ? ", so a session failed" : ", so the program fell back to " + replacement_of(context, lost);
  }
  const Strings seen = fallback_evidence(context, lost);
  Strings& evidence = causes.front().finding.evidence;
  evidence.insert(evidence.begin(), seen.begin(), seen.end());
  for (Issue& issue : causes) {
    issue.required = lost.is_required;
    issue.finding.severity = lost.is_required || (is_fatal && context.goal.run->has_failed())
                                 ? Severity::error
                             : lost.is_expected ? Severity::info
                                                : Severity::warning;
    found.push_back(std::move(issue));
  }
}

}  // namespace

void check_fallbacks(const CheckContext& context, Issues& found) {
  Issues checked = context.is_machine() ? Issues() : std::exchange(found, {});
  for (const LostProvider& lost : lost_in(context)) add_fallback(context, lost, checked, found);

  const auto requirements = run_requirements(context.goal);
  const auto is_unmet = [&](const RunRequirement& one) {
    return usage_in_program(context, one) != Usage::used;
  };
  const auto blocks_requirement = [&](const Issue& issue) {
    const auto& provider = issue.finding.provider;
    // The provider worked for the program, so only the required device can be missing.
    if (provider && usage_in_program(context, {*provider}) == Usage::used &&
        issue.finding.id != "ep.no-device"_id)
      return false;
    return std::ranges::any_of(requirements, [&](const RunRequirement& one) {
      return is_unmet(one) && (!provider || one.provider.empty() || one.provider == *provider);
    });
  };
  // The program may have caught the error of its import. If the error ended the program, its output shows
  // that.
  const bool is_broken =
      sessions_in(context).empty() && context.environment.holds_runtime() && runtime_failure(context);
  for (Issue& issue : checked) {
    if (!is_blocking(issue)) continue;
    if (blocks_requirement(issue)) {
      found.push_back(std::move(issue));
    } else if (is_broken && !issue.finding.provider) {
      issue.finding.severity = Severity::warning;
      found.push_back(std::move(issue));
    }
  }
}

}  // namespace ortvet
