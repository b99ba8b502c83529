#include "formats/java/pom.h"

#include "formats/text/xml.h"

namespace ortvet {

namespace {

Coordinates coordinates_in(const XmlElement& element) {
  return {element["groupId"].text, element["artifactId"].text, element["version"].text};
}

void add_dependencies(const XmlElement& list, std::vector<JavaDependency>& dependencies) {
  for (const XmlElement& element : list.children) {
    JavaDependency& dependency = dependencies.emplace_back(
        JavaDependency{coordinates_in(element), element["scope"].text, element["optional"].text == "true"});
    for (const XmlElement& exclusion : element["exclusions"].children)
      dependency.exclusions.push_back(coordinates_in(exclusion).package());
  }
}

/// Adds what both a project and a profile may have.
void add_section(const XmlElement& section, Pom& pom) {
  for (const XmlElement& property : section["properties"].children)
    pom.properties[property.name] = property.text;
  add_dependencies(section["dependencies"], pom.dependencies);
  add_dependencies(section["dependencyManagement"]["dependencies"], pom.managed);
  for (const XmlElement& module : section["modules"].children) pom.modules.push_back(module.text);
}

}  // namespace

Coordinates Coordinates::parse(std::string_view text) {
  Strings parts = split(text, ":@");
  parts.resize(3);
  return {parts[0], parts[1], parts[2]};
}

Result<Pom> parse_pom(std::string_view bytes) {
  const auto project = parse_xml(bytes);
  ORTVET_TRY(project);
  if (project->name != "project") return fail("its top element is not <project>");
  Pom pom{coordinates_in(*project)};
  if (const XmlElement& parent = (*project)["parent"]) {
    const Coordinates& id = pom.parent.emplace(coordinates_in(parent));
    if (parent["relativePath"]) pom.parent_path = parent["relativePath"].text;
    if (pom.id.group.empty()) pom.id.group = id.group;
    if (pom.id.version.empty()) pom.id.version = id.version;
  }
  add_section(*project, pom);
  for (const XmlElement& profile : (*project)["profiles"].children) {
    const auto is_runtime = [](const XmlElement& one) { return one["groupId"].text == kJavaGroup; };
    if (profile["activation"]["activeByDefault"].text == "true") {
      add_section(profile, pom);
    } else if (std::ranges::any_of(profile["dependencies"].children, is_runtime)) {
      pom.runtime_profiles.push_back(profile["id"].text);
    }
  }
  return pom;
}

std::string with_properties(std::string text, const std::map<std::string, std::string>& properties) {
  constexpr int kMaxReplacements = 32;
  constexpr std::size_t kMaxValue = 1024;
  std::size_t from = 0;
  for (int count = 0; count < kMaxReplacements && text.size() < kMaxValue; ++count) {
    const auto start = text.find("${", from);
    const auto end = text.find('}', start);
    if (end == std::string::npos) break;
    const auto found = properties.find(text.substr(start + 2, end - start - 2));
    if (found == properties.end()) {
      from = end;
    } else {
      text.replace(start, end - start + 1, found->second);
    }
  }
  return text;
}

}  // namespace ortvet
