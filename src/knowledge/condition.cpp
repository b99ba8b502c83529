#include "knowledge/condition.h"

#include "core/version.h"

namespace ortvet {

Result<Condition> Condition::parse(std::string_view text) {
  Condition condition;
  for (const std::string& word : split(text, " ")) {
    const std::size_t sign = std::min(word.find_first_of("=!<>"), word.size());
    const std::size_t end = std::min(word.find_first_not_of("=!<>", sign), word.size());
    const Strings signs{"=", "!=", "<", ">="};
    const auto test = std::ranges::find(signs, word.substr(sign, end - sign));
    if (sign == 0 || test == signs.end()) return fail("'{}' is not a condition such as os=linux", word);
    Term term{word.substr(0, sign), static_cast<Test>(test - signs.begin()),
              split(lower(word.substr(end)), "|")};
    if (word.ends_with('|') || term.options.empty()) term.options.emplace_back();
    if (term.test >= Test::below && !Version::parse(word.substr(end)))
      return fail("'{}' does not compare with a version", word);
    condition.terms_.push_back(std::move(term));
  }
  return condition;
}

bool Condition::holds(const LogValues& values) const {
  return std::ranges::all_of(terms_, [&](const Term& term) {
    const std::string value = lower(value_in(values, term.name));
    if (const std::string& first = term.options.front(); term.test == Test::is && first.starts_with('{'))
      return !value.empty() && value == lower(value_in(values, text_after(first, "{", "}")));
    if (term.test < Test::below) return is_in(value, term.options) == (term.test == Test::is);
    const auto version = Version::parse(value);
    return version && (*version < version_or_zero(term.options.front())) == (term.test == Test::below);
  });
}

Strings Condition::names() const {
  Strings names;
  for (const Term& term : terms_) names.push_back(term.name);
  return names;
}

bool holds(std::string_view condition, const LogValues& values) {
  const auto parsed = Condition::parse(condition);
  return parsed && parsed->holds(values);
}

}  // namespace ortvet
