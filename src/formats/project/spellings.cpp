#include "formats/project/spellings.h"

#include <fmt/format.h>

#include "formats/python/requirement.h"

namespace ortvet {
namespace {

constexpr std::string_view kComparisonCharacters = "<>=!~^";
constexpr std::size_t kMaxConstraintLength = 1000;
constexpr std::size_t kMaxNameLength = 200;

/// The first release after those that start with the first `parts` numbers.
std::string next_release(Version version, std::size_t parts) {
  version = version.base();
  version.release.resize(parts);
  if (version.release.back() < INT64_MAX) ++version.release.back();
  return version.str();
}

/// Poetry separates clauses with commas or spaces, and allows a space after the comparison too.
std::optional<Strings> poetry_clauses(std::string_view constraint) {
  Strings clauses;
  std::string pending;
  for (const std::string& word : split(constraint, ", ")) {
    pending += word;
    const auto start = pending.find_first_not_of(kComparisonCharacters);
    if (start == std::string::npos) continue;
    const std::string sign = pending.substr(0, start);
    std::string text = lower(std::exchange(pending, "").substr(start));
    if (text == "*" || text == "x") continue;
    const bool wildcard = text.ends_with(".*") || text.ends_with(".x");
    while (text.ends_with(".*") || text.ends_with(".x")) text.resize(text.size() - 2);
    const auto version = Version::parse(text);
    if (!version) return std::nullopt;
    const std::size_t size = version->release.size();
    if (sign == "^" || sign == "~" || (sign == "~=" && size == 1)) {
      const auto zeros = static_cast<std::size_t>(
          std::ranges::find_if(version->release, [](auto part) { return part != 0; }) -
          version->release.begin());
      clauses.push_back(">=" + version->without_local().str());
      clauses.push_back("<" + next_release(*version, std::min(size, sign == "^" ? zeros + 1 : 2)));
    } else {
      const std::string comparison = sign.empty() || sign == "=" ? "==" : sign;
      clauses.push_back(comparison + version->str() +
                        (wildcard && is_in(comparison, {"==", "!="}) ? ".*" : ""));
    }
  }
  return pending.empty() && Specifier::parse(join(clauses, ",")) ? std::optional(clauses) : std::nullopt;
}

std::optional<std::vector<Strings>> poetry_alternatives(std::string_view constraint) {
  if (constraint.size() > kMaxConstraintLength) return std::nullopt;
  std::vector<Strings> alternatives;
  for (const std::string& text : split(constraint, "|")) {
    auto clauses = poetry_clauses(text);
    if (!clauses) return std::nullopt;
    alternatives.push_back(*std::move(clauses));
  }
  return alternatives;
}

/// An absent bound is open. The flag says whether the upper bound is included.
struct VersionRange {
  std::optional<Version> low;
  std::optional<std::pair<Version, bool>> high;
};

VersionRange range_of_clauses(const Strings& clauses) {
  VersionRange range;
  for (const std::string& clause : clauses) {
    const std::string sign = clause.substr(0, clause.find_first_not_of(kComparisonCharacters));
    const Version version = version_or_zero(trim(clause.substr(sign.size()), ".*")).without_local();
    const std::size_t size = version.release.size();
    if (is_in(sign, {">", ">=", "==", "~="})) range.low = version;
    if (sign == "~=" || (sign == "==" && clause.ends_with('*'))) {
      range.high = {version_or_zero(next_release(version, sign == "~=" ? size - 1 : size)), false};
    } else if (is_in(sign, {"<", "<=", "=="})) {
      range.high = {version, sign != "<"};
    }
  }
  return range;
}

}  // namespace

std::optional<std::string> specifier_of_poetry(std::string_view constraint) {
  const auto alternatives = poetry_alternatives(constraint);
  if (!alternatives) return std::nullopt;
  if (alternatives->size() < 2) return alternatives->empty() ? "" : join(alternatives->front(), ",");
  VersionRange whole = range_of_clauses(alternatives->front());
  for (const Strings& clauses : *alternatives) {
    const VersionRange range = range_of_clauses(clauses);
    whole.low = std::min(whole.low, range.low);
    whole.high = whole.high && range.high ? std::max(whole.high, range.high) : std::nullopt;
  }
  Strings clauses;
  if (whole.low) clauses.push_back(">=" + whole.low->str());
  if (whole.high) clauses.push_back((whole.high->second ? "<=" : "<") + whole.high->first.str());
  return join(clauses, ",");
}

std::optional<std::string> marker_of_poetry_python(std::string_view constraint) {
  const auto alternatives = poetry_alternatives(constraint);
  if (!alternatives) return std::nullopt;
  Strings any;
  for (const Strings& clauses : *alternatives) {
    if (clauses.empty()) return "";
    Strings all;
    for (const std::string& clause : clauses) {
      const auto start = clause.find_first_not_of(kComparisonCharacters);
      const bool has_patch = std::ranges::count(clause, '.') > 1 && !clause.ends_with('*');
      all.push_back(fmt::format("{} {} '{}'", has_patch ? "python_full_version" : "python_version",
                                clause.substr(0, start), clause.substr(start)));
    }
    any.push_back(join(all, " and "));
  }
  return join(any, " or ");
}

std::string specifier_of_conda(std::string_view version) {
  Strings alternatives;
  for (const std::string& alternative : split(text_after(version, "", "["), "|")) {
    Strings clauses;
    for (const std::string& clause : split(alternative, ",")) {
      const auto start = std::min(clause.find_first_not_of("<>=!~ "), clause.size());
      const std::string sign(trim(clause.substr(0, start)));
      const std::string text = text_after(clause.substr(start), "", " =");
      const std::string bare(trim(text, ".*"));
      const bool is_prefix = sign.empty() || sign == "=" || text.ends_with('*');
      if (!bare.empty()) clauses.push_back(sign + bare + (is_prefix ? ".*" : ""));
    }
    alternatives.push_back(clauses.empty() ? "*" : join(clauses, ","));
  }
  const auto specifier = Specifier::parse(specifier_of_poetry(join(alternatives, "|")).value_or(""));
  return specifier && specifier->is_standard() ? specifier->str() : "";
}

std::string marker_of_conda_platform(std::string_view platform) {
  if (platform == "unix") return "os_name == 'posix'";
  const std::string family = text_after(platform, "", "-");
  const std::string bits = text_after(platform, "-", "");
  const bool windows = family == "win";
  const std::string system = windows ? "win32" : family == "osx" ? "darwin" : normalize_name(family);
  const std::string machine = bits == "64"   ? (windows ? "AMD64" : "x86_64")
                              : bits == "32" ? (windows ? "x86" : "i686")
                              : windows      ? upper(bits)
                                             : bits;
  if (!is_package_name(platform)) return "sys_platform == 'unknown'";
  return both_markers(fmt::format("sys_platform == '{}'", system),
                      machine.empty() ? "" : fmt::format("platform_machine == '{}'", machine));
}

std::string both_markers(const std::string& one, const std::string& other) {
  if (one.empty() || other.empty()) return one + other;
  const auto grouped = [](const std::string& marker) {
    return contains(marker, " or") ? "(" + marker + ")" : marker;
  };
  return grouped(one) + " and " + grouped(other);
}

std::string file_name_in(std::string_view location) {
  location = location.substr(0, std::min(location.find('?'), location.find('#')));
  if (const auto slash = location.rfind('/'); slash != std::string_view::npos) {
    // Without a path, the last part is the host, which may follow a password.
    if (location.substr(0, slash).ends_with(":/")) return {};
    location.remove_prefix(slash + 1);
  }
  location.remove_prefix(location.rfind('\\') + 1);
  if (!contains(location, "%")) return std::string(location);
  return replace_all(replace_all(replace_all(std::string(location), "%2B", "+"), "%2b", "+"), "%21", "!");
}

bool is_default_index(std::string_view url) {
  const Strings parts = split(text_after(url, "://", "?#"), "/");
  return parts.size() == 2 && parts.back() == "simple";
}

bool is_package_name(std::string_view name) {
  const auto is_allowed = [](char c) { return is_alnum(c) || c == '-' || c == '_' || c == '.'; };
  return !name.empty() && name.size() <= kMaxNameLength && is_alnum(name.front()) && is_alnum(name.back()) &&
         std::ranges::all_of(name, is_allowed);
}

}  // namespace ortvet
