// The questions that the checks ask about a watched program.
#pragma once

#include "checks/check_context.h"

namespace ortvet {

using Sessions = std::vector<const WatchedSession*>;

/// The sessions that are judged in this context. The machine's context has those with no checked environment.
Sessions sessions_in(const EnvironmentView& view);

/// A provider on a device, as in ProviderDevice. With no provider: any provider on a "GPU" or an "NPU".
using RunRequirement = ProviderDevice;

/// What the user requires of the program.
std::vector<RunRequirement> run_requirements(const Goal& goal);
/// "CUDA", "OpenVINO on the GPU" or "a GPU".
std::string requirement_name(const RunRequirement& requirement);

/// From worst to best.
enum class Usage : unsigned char { not_used, not_seen, used };

Usage usage_in(const EnvironmentView& view, const WatchedSession& session, const RunRequirement& requirement);
/// Over the whole program. If any session ran, a session that never ran does not count.
Usage usage_in_program(const EnvironmentView& view, const RunRequirement& requirement);

/// The providers that the session asked for and did not get.
Strings lost_providers(const Knowledge& knowledge, const WatchedSession& session);
/// The providers besides the CPU's that the session got, and that took nodes as far as is known.
Strings active_accelerators(const Knowledge& knowledge, const WatchedSession& session);

/// Portable programs ask for several providers. A fallback is then expected if another accelerator took over,
/// or if this machine has neither the provider nor its device.
bool is_expected_fallback(const EnvironmentView& view, const WatchedSession& session,
                          const std::string& provider);

/// The session's device for a provider, as in ProviderDevice. Other spellings, such as "AUTO", are kept.
std::string device_in(const WatchedSession& session, const std::string& provider);

/// "model.onnx (app.py:12)".
std::string session_name(const WatchedSession& session);
/// The model's name, or "3 models".
std::string models_name(const Sessions& sessions);
/// One line for each of the first few sessions, with what it asked for and got.
Strings session_evidence(const Sessions& sessions);

}  // namespace ortvet
