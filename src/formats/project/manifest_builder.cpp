#include "formats/project/manifest_builder.h"

#include "formats/project/readers.h"
#include "formats/project/spellings.h"
#include "formats/python/install_arguments.h"
#include "formats/python/marker.h"

namespace ortvet {
namespace {

constexpr std::size_t kMaxDeclaredLength = 4096;
constexpr std::size_t kMaxInclusions = 1000;

void note_wheel(std::string_view location, DeclaredRequirement& requirement) {
  requirement.direct = true;
  const std::string file = file_name_in(location);
  if (WheelName::parse(file)) requirement.wheel = file;
}

/// A path or a URL with no name before it.
DeclaredRequirement requirement_at_location(std::string_view text) {
  DeclaredRequirement requirement;
  const std::string location = text_after(text, "", " ;");
  note_wheel(location, requirement);
  const auto wheel = WheelName::parse(requirement.wheel);
  const std::string name = wheel ? wheel->package : text_after(location, "#egg=", "&[");
  requirement.text = is_package_name(name) ? normalize_name(name) : "unnamed-package";
  requirement.marker = trim(text_after(text, "; ", ""));
  return requirement;
}

}  // namespace

std::string declared_name(const DeclaredRequirement& requirement) {
  return text_after(requirement.text, "", "[<>=!~");
}

void note_direct_source(const Document& entry, DeclaredRequirement& requirement) {
  for (const char* key : {"path", "file", "url", "git", "hg", "svn", "bzr", "workspace"}) {
    if (entry[key]) note_wheel(entry[key].text, requirement);
  }
}

void ManifestBuilder::set_project_name(std::string_view name) {
  project_name_ = normalize_name(name);
  manifest().name = project_name_;
}

void ManifestBuilder::reject(const Document& place, const std::string& problem) {
  if (!error_) error_ = place.line == 0 ? Error{problem} : fail("line {}: {}", place.line, problem);
}

const std::vector<Document>& ManifestBuilder::items_of(const Document& value, Document::Kind kind) {
  if (value && value.kind != kind)
    reject(value, fmt::format("{} must be a {}", quoted_argument(value.key),
                              kind == Document::Kind::list ? "list" : "table"));
  return value.items;
}

RequirementList ManifestBuilder::group(std::string_view name) {
  if (!is_package_name(normalize_name(name)))
    reject({}, quoted_argument(name) + " is not a name for a group");
  return {.group = offered_.groups.emplace_back(error_ ? "" : normalize_name(name))};
}

RequirementList ManifestBuilder::extra(std::string_view name) {
  if (!is_package_name(normalize_name(name)))
    reject({}, quoted_argument(name) + " is not a name for an extra");
  return {.extra = offered_.extras.emplace_back(error_ ? "" : normalize_name(name))};
}

void ManifestBuilder::include(const RequirementList& outer, RequirementList inner, std::string marker) {
  if (inclusions_.size() == kMaxInclusions) {
    reject({}, fmt::format("its groups and extras include each other more than {} times", kMaxInclusions));
    return;
  }
  inclusions_.emplace(outer, Inclusion{std::move(inner), std::move(marker)});
}

std::optional<DeclaredRequirement> ManifestBuilder::parse(const Document& place, std::string_view text) {
  text = trim(text);
  // PDM writes an editable package as pip does.
  if (text.starts_with("-e ")) text = trim(text.substr(3));
  if (text.size() > kMaxDeclaredLength) reject(place, "a requirement is longer than 4 KiB");
  if (error_) return std::nullopt;
  DeclaredRequirement declared;
  if (is_location(text)) {
    declared = requirement_at_location(text);
  } else if (const auto requirement = Requirement::parse(text)) {
    declared = {.text = requirement->str(), .marker = requirement->marker};
    if (!requirement->url.empty()) note_wheel(requirement->url, declared);
  } else {
    reject(place, place.is_text() || !text.empty() ? quoted_argument(text) + " is not a requirement"
                                                   : "a requirement must be text");
  }
  if (!is_marker(declared.marker)) reject(place, quoted_argument(declared.marker) + " is not a marker");
  declared.line = place.line;
  return error_ ? std::nullopt : std::optional(declared);
}

std::optional<DeclaredRequirement> ManifestBuilder::parse_entry(const std::string& name,
                                                                const Document& entry,
                                                                const std::string& specifier,
                                                                const std::string& marker) {
  if (!entry.is_text() && !entry.is_table())
    reject(entry, fmt::format("the version of {} must be in quotes", quoted_argument(name)));
  const Strings extras = entry["extras"].texts();
  auto requirement =
      parse(entry, name + (extras.empty() ? "" : "[" + join(extras, ",") + "]") +
                       (specifier == "*" ? "" : " " + specifier) + (marker.empty() ? "" : "; " + marker));
  if (requirement) note_direct_source(entry, *requirement);
  return requirement;
}

void ManifestBuilder::add(std::optional<DeclaredRequirement> requirement, const RequirementList& to) {
  if (manifest_.requirements.size() >= kMaxRequirements)
    reject({}, fmt::format("there are more than {} requirements", kMaxRequirements));
  if (!requirement || error_) return;
  if (!requirement->conda && declared_name(*requirement) == project_name_) {
    for (const std::string& name : split(text_after(requirement->text, "[", "]"), ","))
      include(to, {.extra = name}, requirement->marker);
    return;
  }
  requirement->group = to.group;
  requirement->extra = to.extra;
  manifest_.requirements.push_back(*std::move(requirement));
}

void ManifestBuilder::add_all(const Document& requirements, const RequirementList& to) {
  for (const Document& item : list(requirements)) add(parse(item, item.text), to);
}

void ManifestBuilder::add_conda(const Document& place, std::string_view name, std::string_view version,
                                std::string marker, const RequirementList& to) {
  const std::string package = normalize_name(name);
  if (!is_package_name(package)) reject(place, quoted_argument(name) + " is not a conda package");
  if (package == "python" && marker.empty() && !to.group)
    manifest_.requires_python = specifier_of_conda(version);
  if (package == "python") return;
  add(DeclaredRequirement{.text = package + specifier_of_conda(version),
                          .marker = std::move(marker),
                          .conda = true,
                          .line = place.line},
      to);
}

void ManifestBuilder::add_index(const std::string& url) {
  manifest_.other_sources = manifest_.other_sources || !is_default_index(url);
}

std::map<RequirementList, Strings> ManifestBuilder::installed_lists() {
  std::vector<Inclusion> waiting;
  if (with_main_) waiting.emplace_back();
  for (const Strings* groups : {&defaults_, &selection_.groups}) {
    for (const std::string& name : *groups) waiting.push_back({{.group = name}});
  }
  for (const std::string& name : selection_.extras) waiting.push_back({{.extra = name}});
  std::map<RequirementList, Strings> installed;
  for (std::size_t next = 0; next < waiting.size() && !error_; ++next) {
    const Inclusion reached = waiting[next];
    Strings& markers = installed[reached.inner];
    // A marker that holds an earlier one adds nothing. This also ends a cycle.
    const auto is_implied = [&](const std::string& earlier) {
      return earlier.empty() || earlier == reached.marker ||
             reached.marker.starts_with(both_markers(earlier, " "));
    };
    if (std::ranges::any_of(markers, is_implied)) continue;
    markers.push_back(reached.marker);
    if (join(markers, "").size() > kMaxDeclaredLength || waiting.size() > kMaxRequirements)
      reject({}, "its extras include each other in too many ways");
    for (auto [one, end] = inclusions_.equal_range(reached.inner); one != end; ++one)
      waiting.push_back({one->second.inner, both_markers(reached.marker, one->second.marker)});
  }
  return installed;
}

Result<Manifest> ManifestBuilder::finish() {
  const auto installed = installed_lists();
  if (error_) return *error_;
  ORTVET_TRY(check_selection(selection_, offered_));
  for (DeclaredRequirement& requirement : manifest_.requirements) {
    const auto found = installed.find({requirement.group, requirement.extra});
    requirement.is_default = found != installed.end();
    if (requirement.is_default && !is_in("", found->second))
      requirement.marker = both_markers(join(found->second, " or "), requirement.marker);
  }
  std::erase_if(manifest_.excluded, [](const std::string& name) { return !is_package_name(name); });
  std::ranges::stable_sort(manifest_.requirements, {}, &DeclaredRequirement::line);
  return std::move(manifest_);
}

}  // namespace ortvet
