// JSON to and from text, guarded against the two ways that the library can take the process down: deep
// nesting overflows the stack, and invalid UTF-8 throws.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "core/result.h"

namespace ortvet {

/// Keeps fields in the order of their declaration.
using Json = nlohmann::ordered_json;

Result<Json> parse_json(std::string_view text);
/// Also takes an object with very many fields, as in a lock file. Such an object keeps a repeated key, and is
/// only fit for iteration.
Result<Json> parse_wide_json(std::string_view text);
std::string dump_json(const Json& json, bool pretty = false);

struct Snapshot;
Result<Snapshot> decode_snapshot(const Json& document);

}  // namespace ortvet
