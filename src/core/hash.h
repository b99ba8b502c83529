#pragma once

#include <string>
#include <string_view>

namespace ortvet {

std::string to_hex(std::string_view bytes);
std::string sha256_bytes(std::string_view bytes);
std::string sha256_hex(std::string_view bytes);
/// In the base64 alphabet for URLs and file names, with padding.
std::string sha256_base64url(std::string_view bytes);

std::string hmac_sha256_hex(std::string_view secret, std::string_view bytes);

/// Compares in constant time: the time does not depend on where the two secrets differ.
bool same_secret(std::string_view a, std::string_view b);

}  // namespace ortvet
