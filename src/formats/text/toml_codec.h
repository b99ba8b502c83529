// Reads TOML over a struct that ORTVET_FIELDS declares. Slow to compile, as core/json_codec.h is.
#pragma once

#include "core/json_codec.h"
#include "formats/text/toml.h"

namespace ortvet {

/// An unknown key or a wrong type is an error that starts with its line. `rewrite` may change the document
/// first.
template <class T>
Result<> decode_toml(std::string_view bytes, T& value, void (*rewrite)(Json&) = nullptr) {
  auto json = parse_toml(bytes);
  ORTVET_TRY(json);
  if (rewrite != nullptr) rewrite(*json);
  Decoder decoder(Decoder::Unknown::reject);
  const auto decoded = decoder.decode(*json, value);
  return decoded ? decoded : fail("line {}: {}", toml_lines(bytes)[decoder.path()], decoded.error().message);
}

}  // namespace ortvet
