#include "formats/text/toml_text.h"

#include "core/strings.h"
#include "formats/text/encoding.h"

namespace ortvet {
namespace {

constexpr std::size_t kMaxKeyParts = 32;

/// toml++ limits nested values but not dotted keys, and recurses over both.
Result<> check_key_depth(std::string_view text) {
  for (std::size_t dots = 0; !text.empty();) {
    const char c = text.front();
    dots = c == '.' ? dots + 1 : c == '=' || c == ',' || c == '#' || c == '\n' ? 0 : dots;
    if (dots >= kMaxKeyParts) return fail("a key has more than {} parts", kMaxKeyParts);
    text.remove_prefix(c == '"' || c == '\'' || c == '#' ? end_of_toml_text(text) : 1);
  }
  return {};
}

}  // namespace

Result<std::string> checked_toml_text(std::string_view bytes) {
  auto text = decode_text(bytes);
  ORTVET_TRY(text);
  ORTVET_TRY(check_key_depth(*text));
  return text;
}

Error toml_syntax_error(unsigned line, std::string_view what) {
  return fail("line {}: {}{}", line, what,
              contains(what, "escape") || contains(what, "unicode scalar")
                  ? "; write a path with backslashes in single quotes"
              : contains(lower(what), "utf-8") ? "; save the file as UTF-8"
                                               : "");
}

std::size_t end_of_toml_text(std::string_view text) {
  const char first = text.front();
  const bool is_long = first != '#' && text.starts_with(std::string(3, first));
  const std::string end = first == '#' ? "\n" : std::string(is_long ? 3 : 1, first);
  std::size_t at = end.size();
  while (at < text.size() && (text[at] != end.front() || !text.substr(at).starts_with(end)))
    at += first == '"' && text[at] == '\\' ? 2 : 1;
  // A multi-line string may have extra quotes just before its closing quotes.
  return std::min(is_long ? text.find_first_not_of(first, at) : at + end.size(), text.size());
}

}  // namespace ortvet
