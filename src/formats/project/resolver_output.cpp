#include "formats/project/resolver_output.h"

#include "formats/project/spellings.h"
#include "formats/text/pattern.h"

namespace ortvet {
namespace {

constexpr std::size_t kMaxExplanationLength = 400;
constexpr std::size_t kMaxExplanationLines = 4;

/// The package that the first of the patterns finds. Each has a group `name`.
std::string package_found_by(std::string_view text, std::initializer_list<const char*> patterns) {
  for (const char* pattern : patterns) {
    std::map<std::string, std::string> values;
    const std::string expression = replace_all(pattern, "NAME", "(?P<name>[a-z][\\w.-]*)");
    if (Pattern(expression).find(text, &values)) return normalize_name(values["name"]);
  }
  return {};
}

/// uv's proof can fill pages. Its hints and its last step say the most.
Strings explanation_of(std::string_view text) {
  Strings hints;
  Strings others;
  for (const std::string& line : split(text, "\r\n")) {
    std::string shown = printable(without_credentials(line));
    if (shown.size() > kMaxExplanationLength)
      shown = printable(shown.substr(0, kMaxExplanationLength)) + "...";
    if (line.starts_with("hint: ")) {
      hints.push_back(shown.substr(6));
    } else if (contains(line, " ") && !line.starts_with("[notice]") && !contains(line, "No solution found")) {
      others.push_back(shown.starts_with("cause: ") ? shown.substr(7) : shown);
    }
  }
  const bool is_proof = !others.empty() && contains(text, "we can conclude");
  const std::size_t kept = std::min(others.size(), is_proof ? 1 : kMaxExplanationLines);
  others.erase(others.begin(), others.end() - static_cast<std::ptrdiff_t>(kept));
  others.insert(others.end(), hints.begin(), hints.end());
  others.resize(std::min(others.size(), kMaxExplanationLines));
  return others;
}

}  // namespace

Result<Lock> parse_pip_report(std::string_view bytes) {
  const auto report = parse_json_document(bytes);
  ORTVET_TRY(report);
  if (!(*report)["install"].is_list()) return fail("it has no list `install`");
  Lock lock;
  for (const Document& item : (*report)["install"].items) {
    const Document& metadata = item["metadata"];
    const std::string& url = item["download_info"]["url"].text;
    LockedPackage& package = lock.packages.emplace_back();
    package.name = normalize_name(metadata["name"].text);
    package.version = metadata["version"].text;
    package.source = item["is_direct"].is_true()   ? LockedPackage::Source::direct
                     : contains(url, "/packages/") ? LockedPackage::Source::index
                                                   : LockedPackage::Source::other_index;
    package.add_file(url);
    package.add_dependencies(metadata["requires_dist"].texts());
  }
  ORTVET_TRY(check_lock(lock));
  return lock;
}

void read_resolver_error(std::string_view text, ResolverRun& run) {
  using Outcome = ResolverRun::Outcome;
  run.explanation = explanation_of(text);
  run.is_offline =
      Pattern(
          "network was disabled|network connectivity is disabled|failed to fetch|error sending request|"
          "NewConnectionError|ProxyError|SSLError|ConnectTimeoutError|ReadTimeoutError|NameResolutionError")
          .find(text)
          .has_value();
  run.outcome = Outcome::not_asked;
  const bool has_no_solution =
      contains(text, "No solution found") || contains(text, "No matching distribution") ||
      contains(text, "ResolutionImpossible") || contains(text, "requires a different Python");
  if (run.is_offline || !has_no_solution) return;
  run.package = package_found_by(
      text,
      {"No matching distribution found for\\s+NAME", "Wheels are (?:available|required) for `NAME`",
       "only found wheels for `NAME`", R"(\sNAME\S*\s+ha(?:s|ve) no (?:usable )?wheels)",
       R"(\sNAME\S*\s+was not found in the package registry)", "there (?:is|are) no versions? of\\s+NAME",
       "Package 'NAME' requires a different Python", R"(\sNAME\S*\s+depends on Python[<>=])",
       "no matching distributions available for your environment:\\s+NAME"});
  run.outcome = run.package.empty() ? Outcome::conflict : Outcome::no_wheel;
  if (run.package.empty())
    run.package =
        package_found_by(text, {"depends? on\\s+NAME", "(?:you require|The user requested)\\s+NAME"});
}

}  // namespace ortvet
