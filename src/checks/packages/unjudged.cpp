#include "checks/packages/unjudged.h"

namespace ortvet {
namespace {

/// "3.12" from "pip3.12", "python3.12.exe" or "3.12". Empty if the name has no minor version.
std::string series_in(const std::string& program) {
  const std::string name = base_name(program);
  const auto start = name.find("3.");
  if (start == std::string::npos) return {};
  const std::string series = name.substr(start, name.find_first_not_of("0123456789", start + 2) - start);
  return series.size() > 2 ? series : "";
}

/// A relative path is compared by its end, since a request does not say where it would be typed.
bool is_same_place(std::string typed, const std::string& path) {
  if (is_absolute(typed)) return same_path(typed, path);
  typed = replace_all(std::move(typed), "\\", "/");
  while (typed.starts_with("./")) typed.erase(0, 2);
  return lower(replace_all(path, "\\", "/")).ends_with("/" + lower(typed));
}

bool is_in_environment(const std::string& typed, const Environment& environment) {
  const std::string folder = parent_of(typed);
  const std::string prefix = environment.python.value_or(Interpreter{}).prefix;
  return is_same_place(folder, parent_of(environment.path)) || is_same_place(typed, prefix) ||
         is_same_place(parent_of(folder), prefix);
}

/// Many real packages are a letter or two away from a known one: numba, sympy, torchx, onyx. So a typo is
/// only two swapped letters or one missing letter, or else up to two edits in a name as long as
/// "onnxruntime".
bool is_typo_for(const std::string& name, const std::string& known) {
  constexpr std::size_t kLongName = 10;
  if (name.size() > known.size() + 1) return false;
  const std::size_t distance = edit_distance(name, known);
  if (known.size() >= kLongName) return distance <= 2;
  return distance == 1 && (name.size() < known.size() || std::ranges::is_permutation(name, known));
}

}  // namespace

InstallVerdict unexamined(std::string requirement, std::string reason, const std::string& needed_by) {
  InstallVerdict verdict{std::move(requirement), InstallState::not_judged, {}, std::move(reason)};
  if (!needed_by.empty()) verdict.needed_by = needed_by;
  verdict.unexamined = true;
  return verdict;
}

InstallVerdict verdict_on_unknown_package(const std::string& requirement, const std::string& name,
                                          const WheelsTable& wheels) {
  Strings candidates;
  for (const auto& [known, releases] : wheels.releases) {
    if (is_typo_for(name, known)) candidates.push_back(known);
  }
  const std::string meant = name == "olive" ? "olive-ai" : closest(name, candidates).value_or("");
  InstallVerdict verdict =
      unexamined(requirement, "ortvet does not know this package" +
                                  (meant.empty() ? "" : "; did you mean " + meant + "?"));
  verdict.suggestion = meant;
  return verdict;
}

InstallVerdict verdict_on_unjudged(const RequirementLine& entry) {
  const auto verdict = [&](InstallState state, const char* reason) {
    return InstallVerdict{entry.text, state, {}, reason};
  };
  switch (entry.kind) {
    case RequirementLine::Kind::ignored_word:
      return verdict(
          InstallState::unknown,
          "pip ignores this text because it follows an option; give each requirement its own line");
    case RequirementLine::Kind::directory_option:
      return verdict(InstallState::not_judged,
                     "the packages were judged as if they went into this environment");
    case RequirementLine::Kind::unpredicted_option:
      return verdict(InstallState::unknown, "ortvet cannot predict what this option changes");
    case RequirementLine::Kind::other_command:
      return verdict(InstallState::not_judged, "it is not a pip install command");
    case RequirementLine::Kind::unpredicted_command:
      return verdict(InstallState::unknown, "ortvet cannot predict what this command installs");
    default:
      return unexamined(entry.text, "it does not come from the package index");
  }
}

std::optional<InstallVerdict> verdict_on_interpreter(const InstallCommand& command,
                                                     const EnvironmentView& context) {
  const std::string& typed = command.python;
  const Environment& environment = context.environment;
  const std::string series = series_in(typed);
  const bool is_path = base_name(typed) != typed && !context.facts.is_target_platform;
  if (is_path && (contains(typed, "$") || contains(typed, "..")))
    return InstallVerdict{typed, InstallState::not_judged, {}, "ortvet assumed that it is this Python"};
  const bool is_this_version =
      series.empty() ||
      series == version_or_zero(environment.python.value_or(Interpreter{}).version).series();
  if (is_this_version && (!is_path || is_in_environment(typed, environment))) return std::nullopt;
  return InstallVerdict{
      typed,
      InstallState::unknown,
      {},
      fmt::format("the command is for another Python than {}; check that Python", environment.path)};
}

}  // namespace ortvet
