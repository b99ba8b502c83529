// The providers that a program could use, or must use, and does not.
#include "checks/checks.h"
#include "checks/run/run_view.h"

namespace ortvet {
namespace {

std::string how_to_ask(const CheckContext& context, const WatchedSession& session,
                       const RunRequirement& wanted) {
  const Provider* provider = context.knowledge.provider(wanted.provider);
  if (provider == nullptr)
    return "Make the program ask for " + requirement_name(wanted) + " when it makes its sessions.";
  if (is_in(provider->name, session.providers_requested) && !wanted.device.empty())
    return fmt::format("Set the provider's option {} to {}.",
                       parse_int(wanted.device) ? "device_id" : "device_type", wanted.device);
  if (session.package) {
    for (const AppOption& option : context.knowledge.providers.app_option) {
      if (option.package == *session.package && is_in(option.provider, {"", provider->name}))
        return replace_all(option.how, "{provider}", provider->name);
    }
    return fmt::format(
        "The package {} makes the session. Look for its option for providers or for the device.",
        *session.package);
  }
  const LoadedRuntime* runtime = find_by(context.goal.run->runtimes, &LoadedRuntime::path, session.runtime);
  const std::string source = session.source.value_or("");
  if (source == "onnxruntime_binding.node")
    return fmt::format(
        "Add executionProviders: ['{0}', 'cpu'] to the session's options. In transformers.js, set "
        "device: '{0}'.",
        lower(short_provider_name(provider->name)));
  if (source == "libonnxruntime4j_jni.so")
    return fmt::format(
        "Add the {} provider to the SessionOptions. If your program does that and gets an OrtException, "
        "the jar lacks the provider. For CUDA and TensorRT, use the artifact onnxruntime_gpu.",
        short_provider_name(provider->name));
  if (runtime == nullptr || !runtime->python)
    return fmt::format("Add the {} provider to the session's options, before the session is made.",
                       short_provider_name(provider->name));
  const Runtime* checked = context.imported();
  const Proof* proof =
      checked != nullptr ? find_by(checked->proofs, &Proof::provider, provider->name) : nullptr;
  if (proof != nullptr && proof->plugin)
    return fmt::format(
        "Register the plugin {} with register_execution_provider_library, and choose its device with "
        "SessionOptions.add_provider_for_devices.",
        *proof->plugin);
  return fmt::format(
      R"(Pass providers=["{}", "{}"] to InferenceSession at {}.{})", provider->name, kCpuProvider, source,
      proof != nullptr && proof->after_import ? " Import " + *proof->after_import + " first." : "");
}

Issue not_used(const CheckContext& context, const RunRequirement& wanted, const Sessions& sessions,
               std::string title) {
  // For `--require gpu`, the fix names the provider that comes closest.
  const Strings& closest = context.goal.program_providers;
  const RunRequirement named =
      wanted.provider.empty() && !closest.empty() ? RunRequirement{closest.front()} : wanted;
  Issue issue{{.id = "run.provider-not-used"_id,
               .subjects = {wanted.provider.empty() ? Subject::device(lower(wanted.device))
                                                    : Subject::provider(wanted.provider)},
               .title = std::move(title),
               .evidence = session_evidence(sessions)},
              {{.text = how_to_ask(context, *sessions.front(), named)}}};
  if (!wanted.provider.empty()) issue.finding.provider = wanted.provider;
  return issue;
}

bool has_lost(const CheckContext& context, const WatchedSession& session, const RunRequirement& wanted) {
  return std::ranges::any_of(lost_providers(context.knowledge, session), [&](const std::string& name) {
    const Provider* provider = context.knowledge.provider(name);
    if (!wanted.provider.empty()) return (provider != nullptr ? provider->name : name) == wanted.provider;
    return provider != nullptr && provider->device == wanted.device &&
           !is_expected_fallback(context, session, name);
  });
}

/// The session got an accelerator, which left every node to the CPU.
std::optional<std::string> idle_provider(const CheckContext& context, const WatchedSession& session) {
  if (!session.providers_used || !active_accelerators(context.knowledge, session).empty())
    return std::nullopt;
  for (const std::string& name : *session.providers_used) {
    const Provider* provider = context.knowledge.provider(name);
    if (name != kCpuProvider && (provider == nullptr || !provider->remote)) return name;
  }
  return std::nullopt;
}

void check_requirement(const CheckContext& context, const RunRequirement& wanted, Issues& found) {
  const Usage usage = usage_in_program(context, wanted);
  if (usage == Usage::not_seen) return;
  Sessions others;
  Sessions never_run;
  for (const WatchedSession* session : sessions_in(context)) {
    const Usage own = usage_in(context, *session, wanted);
    if (own == Usage::used) never_run.push_back(session);
    if (own == Usage::not_used && !session->error && !has_lost(context, *session, wanted) &&
        (usage == Usage::not_used || session->runs > 0))
      others.push_back(session);
  }
  const std::string name = requirement_name(wanted);
  if (usage == Usage::used) {
    // An app often keeps a small model on the CPU on purpose.
    std::erase_if(others,
                  [&](const WatchedSession* one) { return idle_provider(context, *one).has_value(); });
    if (others.empty()) return;
    found.push_back(not_used(context, wanted, others,
                             fmt::format("The program used {}, but not for {}", name, models_name(others))));
    found.back().finding.severity = Severity::warning;
    return;
  }
  const auto is_told = [&](const WatchedSession* one) {
    return has_lost(context, *one, wanted) && !one->error;
  };
  const Sessions all = sessions_in(context);
  if (all.empty() || (others.empty() && std::ranges::any_of(all, is_told))) return;
  Issue issue = not_used(context, wanted, others.empty() ? all : others, "The program did not use " + name);
  issue.required = true;
  if (!never_run.empty()) {
    issue.finding.evidence.push_back(fmt::format("the session for {} got {}, but no run of it succeeded",
                                                 session_name(*never_run.front()), name));
    issue.remedies = {{.text = "Choose the provider before the first run, and run the session that has it."}};
  } else if (others.empty() || idle_provider(context, *others.front())) {
    // Another finding has the cause.
    issue.remedies.clear();
  }
  found.push_back(std::move(issue));
}

void check_idle_providers(const CheckContext& context, Issues& found) {
  std::map<std::string, Sessions> by_provider;
  for (const WatchedSession* session : sessions_in(context)) {
    if (const auto name = idle_provider(context, *session)) by_provider[*name].push_back(session);
  }
  for (const auto& [name, sessions] : by_provider) {
    Issue issue{{.id = "model.cpu-fallback"_id,
                 .subjects = {Subject::provider(name)},
                 .severity = Severity::warning,
                 .provider = name,
                 .title = fmt::format("{} takes no node of {}, so the CPU does all the work",
                                      short_provider_name(name), models_name(sessions)),
                 .evidence = session_evidence(sessions)},
                {{.text = "Export the model with operators and types that this provider supports."}}};
    if (const auto& model = sessions.front()->model; model && !context.is_machine())
      issue.remedies.push_back({.text = "See which operators the provider refuses.",
                                .operations = {TryModels{{*model},
                                                         context.ecosystem().flag(),
                                                         context.environment.path,
                                                         {lower(short_provider_name(name))}}}});
    found.push_back(std::move(issue));
  }
}

void check_working_accelerators(const CheckContext& context, Issues& found) {
  Sessions sessions = sessions_in(context);
  const auto asks_for_one = [&](const WatchedSession* one) {
    return !one->providers_used || !active_accelerators(context.knowledge, *one).empty() ||
           idle_provider(context, *one);
  };
  if (context.is_machine() || std::ranges::any_of(sessions, asks_for_one)) return;
  std::erase_if(sessions, [](const WatchedSession* one) { return one->runs == 0; });
  for (const ProviderVerdict& verdict :
       sessions.empty() ? std::vector<ProviderVerdict>() : provider_verdicts(context)) {
    const Provider* provider = context.knowledge.provider(verdict.name);
    const auto was_asked = [&](const WatchedSession* one) { return has_lost(context, *one, {verdict.name}); };
    if (verdict.state != ProviderState::verified || verdict.name == kCpuProvider || provider == nullptr)
      continue;
    if (is_in(verdict.name, context.goal.providers) || std::ranges::any_of(sessions, was_asked)) return;
    // A software renderer is no gain.
    if (provider->device == "GPU" && verdict.device != "GPU") continue;
    found.push_back(not_used(context, {verdict.name}, sessions,
                             fmt::format("The {} provider works here, but the program never asked for it",
                                         short_provider_name(verdict.name))));
    // Nobody chose a provider that merely came with the runtime.
    const bool was_chosen = provider->has_package() && !is_in("any", provider->optional_on);
    found.back().finding.severity = was_chosen ? Severity::warning : Severity::info;
    return;
  }
}

}  // namespace

void check_unused_providers(const CheckContext& context, Issues& found) {
  for (const RunRequirement& wanted : run_requirements(context.goal))
    check_requirement(context, wanted, found);
  check_idle_providers(context, found);
  check_working_accelerators(context, found);
}

}  // namespace ortvet
