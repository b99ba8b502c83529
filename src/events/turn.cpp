#include "events/turn.h"

#include "knowledge/finding_id.h"
#include "knowledge/knowledge.h"

namespace ortvet {
namespace {

using Causes = std::vector<DeviceCause>;

constexpr std::size_t kMaxProvidersTracked = 32;

bool has_as_severe(const Causes& causes, const DeviceCause& cause) {
  return std::ranges::any_of(
      causes, [&](const DeviceCause& one) { return one.is_like(cause) && one.status >= cause.status; });
}

/// Losing a provider is only a symptom if a finding is about that provider, or about the whole runtime.
Causes with_lost_providers(const Verdict& verdict, const Strings& expected) {
  Causes causes = verdict.causes;
  for (const std::string& name : expected) {
    const auto explains = [&](const DeviceCause& cause) {
      return cause.provider && *cause.provider != kCpuProvider
                 ? short_provider_name(*cause.provider) == name
                 : cause.status > Status::warning && !is_in("CPU", verdict.providers);
    };
    if (is_in(name, verdict.providers) || std::ranges::any_of(verdict.causes, explains)) continue;
    causes.push_back({"device.provider-lost"_id, name + "ExecutionProvider", Status::warning,
                      fmt::format("The {} provider worked before, and is no longer available", name)});
  }
  return causes;
}

void add_gone(const Causes& causes, const Causes& now, Causes& gone) {
  for (const DeviceCause& cause : causes) {
    if (!has_as_severe(now, cause) && !has_as_severe(gone, cause)) gone.push_back(cause);
  }
}

}  // namespace

PolicyStanding first_standing(const Verdict& verdict, bool tracks_providers) {
  return {verdict.status, verdict.causes, tracks_providers ? verdict.providers : Strings()};
}

Turn advance(PolicyStanding& standing, const Verdict& verdict, bool tracks_providers) {
  Turn turn{standing.status};
  const Causes now = with_lost_providers(verdict, standing.providers);
  const bool has_improved = verdict.status < standing.status;
  for (const DeviceCause& cause : now) {
    const auto has_it = [&](const OpenEvent& event) { return has_as_severe(event.causes, cause); };
    // A fix often uncovers a lesser finding that the fault had hidden.
    const bool was_hidden = has_improved && cause.id != "device.provider-lost"_id;
    if (!was_hidden && !has_as_severe(standing.causes, cause) && std::ranges::none_of(standing.open, has_it))
      turn.appeared.push_back(cause);
  }
  // A device that has only swapped one fault for another has not recovered.
  if (verdict.status <= Status::warning && (has_improved || turn.appeared.empty())) {
    std::erase_if(standing.open, [&](const OpenEvent& event) {
      if (std::ranges::any_of(event.causes,
                              [&](const DeviceCause& cause) { return has_as_severe(now, cause); }))
        return false;
      turn.closed.push_back(event.id);
      add_gone(event.causes, now, turn.gone);
      return true;
    });
    if (standing.status > Status::warning) add_gone(standing.causes, now, turn.gone);
  }
  standing.status = verdict.status;
  standing.causes = now;
  for (const std::string& name : tracks_providers ? verdict.providers : Strings()) {
    if (standing.providers.size() < kMaxProvidersTracked) add_once(standing.providers, name);
  }
  return turn;
}

}  // namespace ortvet
