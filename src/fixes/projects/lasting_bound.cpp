#include "fixes/projects/lasting_bound.h"

namespace ortvet {
namespace {

constexpr std::int64_t kOldestPythonMinor = 6;
constexpr std::int64_t kNewestPythonMinor = 30;

}  // namespace

std::string lasting_bound(const Inventory& inventory, const PackageVersion& release, bool with_floor,
                          const Specifier& declared) {
  const Version& version = release.version;
  if (declared.pin()) return "==" + version.str();
  std::string ceiling = fmt::format("<{}.{}", version.part(0), version.part(1) + 1);
  for (const Release& listed : inventory.view().knowledge.wheels().of(release.name)) {
    const Version later = version_or_zero(listed.version);
    if (later <= version || later.is_prerelease() || listed.yanked) continue;
    // The solver had a reason not to take the series' last release.
    if (later.series() == version.series()) ceiling = "<=" + version.str();
    if (later.part(0) > version.part(0)) ceiling = fmt::format("<{}", later.part(0));
    break;
  }
  Strings clauses = with_floor ? Strings{">=" + version.str()} : Strings{};
  for (const std::string& clause : split(declared.str(), ",")) {
    if (!satisfies(version.str(), clause)) continue;
    if (clause.starts_with("!=") || (clause.starts_with('>') && !with_floor)) clauses.push_back(clause);
    if (clause.starts_with("~=") && !with_floor) clauses.push_back(">=" + clause.substr(2));
  }
  if (with_floor && ceiling.starts_with("<=")) return "==" + version.str();
  clauses.push_back(ceiling);
  return join(clauses, ",");
}

std::optional<Version> oldest_python(const std::string& requires_python) {
  const auto specifier = Specifier::parse(requires_python);
  if (!specifier || specifier->empty()) return std::nullopt;
  for (std::int64_t minor = kOldestPythonMinor; minor <= kNewestPythonMinor; ++minor) {
    Version series{.release = {3, minor}};
    const auto is_allowed = [&](const Version& named) {
      return named.series() == series.series() && specifier->allows(named);
    };
    if (specifier->allows(series) || specifier->allows({.release = {3, minor, 99}}) ||
        std::ranges::any_of(specifier->mentioned_versions(), is_allowed))
      return series;
  }
  return std::nullopt;
}

}  // namespace ortvet
