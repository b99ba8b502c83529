// What an application's copies of the runtime have, from their files or else from the table of releases.
#pragma once

#include "checks/check_context.h"

namespace ortvet {

/// Empty if the copy is not installed, and the table does not list its release.
std::optional<Strings> platforms_of(const EnvironmentView& view, const RuntimeCopy& copy);

bool lacks_platform(const EnvironmentView& view, const RuntimeCopy& copy);

/// Whether an installed copy has the provider's own library. False for a provider that has none.
bool has_provider_file(const EnvironmentView& view, const RuntimeCopy& copy, const std::string& provider);

/// "onnxruntime-node 1.30.0 comes with @huggingface/transformers, in PATH".
std::string origin_of(const RuntimeCopy& copy);

/// Why two of these copies cannot be in one process, according to their releases.
std::optional<std::string> conflict_among(const CheckContext& context,
                                          const std::vector<RuntimeCopy>& copies);

}  // namespace ortvet
