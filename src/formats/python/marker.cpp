#include "formats/python/marker.h"

#include "core/strings.h"
#include "formats/python/requirement.h"

namespace ortvet {
namespace {

constexpr int kMaxNesting = 32;

struct Operand {
  /// Empty for a text in quotes.
  std::string name;
  std::string value;
};

class Parser {
 public:
  Parser(std::string_view text, const MarkerValues& values) : rest_(text), values_(&values) {}

  std::optional<bool> whole() {
    const bool value = any_of(0);
    return good_ && trim(rest_).empty() ? std::optional(value) : std::nullopt;
  }

 private:
  bool any_of(int depth) {
    bool value = all_of(depth);
    while (good_ && take("or")) value = all_of(depth) || value;
    return value;
  }

  bool all_of(int depth) {
    bool value = term(depth);
    while (good_ && take("and")) value = term(depth) && value;
    return value;
  }

  bool term(int depth) {
    if (depth < kMaxNesting && take("(")) {
      const bool value = any_of(depth + 1);
      good_ = good_ && take(")");
      return value;
    }
    Operand left = operand();
    const bool negated = take("not");
    for (const std::string comparison : {"in", "===", "==", "!=", "~=", "<=", ">=", "<", ">"}) {
      if ((!negated || comparison == "in") && take(comparison))
        return compare(std::move(left), comparison, operand()) != negated;
    }
    return good_ = false;
  }

  static bool compare(Operand left, const std::string& comparison, Operand right) {
    const std::string& name = left.name.empty() ? right.name : left.name;
    if (name == "extra" || name == "extras" || name == "dependency_groups") {
      left.value = normalize_name(left.value);
      right.value = normalize_name(right.value);
      const Operand& chosen = left.name.empty() ? right : left;
      const Operand& wanted = left.name.empty() ? left : right;
      if (name != "extra" || contains(chosen.value, ","))
        return is_in(wanted.value, split(chosen.value, ",")) == (comparison != "!=");
    }
    if (comparison == "in") return contains(right.value, left.value);
    const auto specifier = Specifier::parse(comparison + right.value);
    if (is_in(name,
              {"python_version", "python_full_version", "implementation_version", "platform_release"}) &&
        specifier && specifier->is_standard() && !contains(right.value, ",")) {
      const auto version = Version::parse(left.value);
      return version && specifier->allows(*version);
    }
    if (comparison == "!=") return left.value != right.value;
    return left.value == right.value && comparison.ends_with('=');
  }

  Operand operand() {
    rest_ = trim(rest_);
    const bool quoted = rest_.starts_with('"') || rest_.starts_with('\'');
    const auto end =
        quoted ? rest_.find(rest_.front(), 1) : std::min(rest_.find_first_of(" \t<>=!~()'\""), rest_.size());
    // Old files say os.name for os_name.
    const auto found = values_->find(replace_all(std::string(rest_.substr(0, end)), ".", "_"));
    if (quoted ? end == std::string_view::npos : found == values_->end()) {
      good_ = false;
      return {};
    }
    Operand read =
        quoted ? Operand{"", std::string(rest_.substr(1, end - 1))} : Operand{found->first, found->second};
    rest_.remove_prefix(quoted ? end + 1 : end);
    return read;
  }

  bool take(std::string_view token) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  std::string_view rest_;
  const MarkerValues* values_;
  bool good_ = true;
};

}  // namespace

std::optional<bool> evaluate_marker(std::string_view marker, const MarkerValues& values) {
  return trim(marker).empty() ? true : Parser(marker, values).whole();
}

MarkerValues marker_values(const WheelTag& tag, const std::string& python_version) {
  const std::string os = tag.os();
  const std::string architecture = tag.architecture();
  const bool windows = os == "windows";
  const bool cpython = tag.python.starts_with("cp");
  return {{"python_version", version_or_zero(python_version).series()},
          {"python_full_version", python_version},
          {"implementation_version", python_version},
          {"implementation_name", cpython ? "cpython" : "pypy"},
          {"platform_python_implementation", cpython ? "CPython" : "PyPy"},
          {"os_name", windows ? "nt" : "posix"},
          {"sys_platform", windows ? "win32" : os},
          {"platform_system", upper(os.substr(0, 1)) + os.substr(1)},
          {"platform_machine", !windows                   ? architecture
                               : architecture == "x86_64" ? "AMD64"
                               : architecture == "arm64"  ? "ARM64"
                                                          : "x86"},
          {"platform_release", ""},
          {"platform_version", ""},
          {"extra", ""}};
}

bool is_marker(std::string_view marker) {
  return evaluate_marker(marker, marker_values({"cp3", "none", "any"}, "3")).has_value();
}

}  // namespace ortvet
