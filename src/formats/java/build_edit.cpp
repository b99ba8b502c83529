#include "formats/java/build_edit.h"

#include "formats/java/gradle.h"
#include "formats/text/xml.h"

namespace ortvet {

namespace {

using JavaAction = EditJavaDependency::Action;

/// A file's text, which takes new lines in the file's own style.
class BuildFile {
 public:
  explicit BuildFile(std::string_view bytes)
      : text_(bytes), newline_(contains(bytes, "\r\n") ? "\r\n" : "\n") {}

  std::string replaced(std::size_t begin, std::size_t end, const std::string& with) const {
    return text_.substr(0, begin) + with + text_.substr(end);
  }

  /// Also removes the line, if nothing else is on it.
  std::string erased(std::size_t begin, std::size_t end) const {
    const std::size_t start = begin - indent_at(begin).size();
    const bool is_alone =
        (start == 0 || text_[start - 1] == '\n') && text_.compare(end, newline_.size(), newline_) == 0;
    return is_alone ? replaced(start, end + newline_.size(), "") : replaced(begin, end, "");
  }

  /// Adds lines inside an element, as its first or its last child.
  std::string with_child(const XmlElement& parent, const Strings& lines, bool is_first) const {
    const std::string outer = indent_at(parent.begin);
    std::string inner = parent.children.empty() ? "" : indent_at(parent.children.front().begin);
    if (inner.size() <= outer.size()) inner = outer + "  ";
    std::string added;
    for (const std::string& line : lines) {
      const std::size_t depth = line.find_first_not_of(' ');
      added += newline_ + inner + replace_all(line.substr(0, depth), "  ", inner.substr(outer.size())) +
               line.substr(depth);
    }
    if (parent.children.empty())
      return replaced(parent.begin, parent.end,
                      fmt::format("<{0}>{1}{2}{3}</{0}>", parent.name, added, newline_, outer));
    const std::size_t at = is_first ? parent.content_begin : parent.children.back().end;
    return replaced(at, at, added);
  }

  std::string with_last_line(const std::string& line) const {
    return text_ + (text_.ends_with('\n') ? "" : newline_) + newline_ + line + newline_;
  }

 private:
  std::string indent_at(std::size_t at) const {
    const std::size_t start = at == 0 ? 0 : text_.find_last_not_of(" \t", at - 1) + 1;
    return text_.substr(start, at - start);
  }

  std::string text_;
  std::string newline_;
};

Strings inside(const std::string& name, Strings lines) {
  for (std::string& line : lines) line.insert(0, "  ");
  lines.insert(lines.begin(), "<" + name + ">");
  lines.push_back("</" + name + ">");
  return lines;
}

const XmlElement* dependency_in(const XmlElement& project, const std::string& package) {
  for (const XmlElement& one : project["dependencies"].children) {
    if (one["groupId"].text + ":" + one["artifactId"].text == package) return &one;
  }
  return nullptr;
}

Result<std::string> require_in_pom(const BuildFile& file, const XmlElement& project,
                                   const EditJavaDependency& edit) {
  const XmlElement* own = dependency_in(project, edit.package);
  if (own == nullptr) {
    const Strings lines = declaration_lines(edit, edit.version);
    return project["dependencies"] ? file.with_child(project["dependencies"], lines, true)
                                   : file.with_child(project, inside("dependencies", lines), false);
  }
  const XmlElement& version = (*own)["version"];
  if (version.text.empty()) return file.with_child(*own, {"<version>" + edit.version + "</version>"}, false);
  // A property with the runtime in its name is changed itself. Any other may be used for something else too.
  const XmlElement& property = project["properties"][trim(version.text, "${}")];
  const bool is_its_property =
      contains(lower(property.name), "onnx") || lower(property.name).starts_with("ort");
  const XmlElement& changed = is_its_property && !property.text.empty() ? property : version;
  return file.replaced(changed.content_begin, changed.content_end, edit.version);
}

Result<std::string> edit_pom(std::string_view bytes, const EditJavaDependency& edit) {
  const auto project = parse_xml(bytes);
  ORTVET_TRY(project);
  const BuildFile file(bytes);
  if (edit.action == JavaAction::require) return require_in_pom(file, *project, edit);
  const std::string& package = edit.action == JavaAction::remove ? edit.package : edit.brought_by;
  const XmlElement* dependency = dependency_in(*project, package);
  if (dependency == nullptr) return fail("its own <dependencies> do not name {}", package);
  if (edit.action == JavaAction::remove) return file.erased(dependency->begin, dependency->end);
  const Strings lines = declaration_lines(edit, "");
  const XmlElement& exclusions = (*dependency)["exclusions"];
  return exclusions ? file.with_child(exclusions, lines, false)
                    : file.with_child(*dependency, inside("exclusions", lines), false);
}

/// What a script has in another form stays. A higher or strict version, or an exclusion, wins over it.
std::string edit_gradle_script(std::string_view bytes, const EditJavaDependency& edit) {
  const BuildFile file(bytes);
  const std::string line = declaration_lines(edit, edit.version).front();
  if (edit.action == JavaAction::exclude) return file.with_last_line(line);
  const std::string code = without_gradle_comments(std::string(bytes));
  const auto at = code.find(edit.package + ":");
  const auto end = code.find_first_of("\"'\n", at);
  const bool is_literal = end != std::string::npos && code[end] != '\n';
  if (edit.action == JavaAction::require)
    return is_literal ? file.replaced(at, end, edit.package + ":" + edit.version)
                      : file.with_last_line("dependencies { " + line + " }");
  if (!is_literal) return std::string(bytes);
  const std::size_t start = code.find_first_not_of(" \t", code.rfind('\n', at) + 1);
  const std::size_t last = std::min(code.find_first_not_of(')', end + 1), code.size());
  const bool is_whole_line = code.find_first_of("{;,", start) >= std::min(code.find('\n', at), code.size());
  return is_whole_line ? file.erased(start, last) : std::string(bytes);
}

}  // namespace

Strings declaration_lines(const EditJavaDependency& edit, const std::string& version) {
  const Coordinates id = Coordinates::parse(edit.package);
  const bool excludes = edit.action == JavaAction::exclude;
  if (!edit.is_for_maven()) {
    if (!excludes) return {fmt::format(R"(implementation("{}:{}"))", edit.package, version)};
    return {fmt::format(R"(configurations.all {{ exclude(group{0} "{1}", module{0} "{2}") }})",
                        edit.file.ends_with(".kts") ? " =" : ":", id.group, id.artifact)};
  }
  Strings lines{"<groupId>" + id.group + "</groupId>", "<artifactId>" + id.artifact + "</artifactId>"};
  if (!excludes) lines.push_back("<version>" + version + "</version>");
  return inside(excludes ? "exclusion" : "dependency", lines);
}

Result<std::string> edit_manifest(std::string_view bytes, const EditJavaDependency& edit) {
  if (contains(bytes, std::string_view("\0", 1))) return fail("it is not saved as UTF-8");
  return edit.is_for_maven() ? edit_pom(bytes, edit) : edit_gradle_script(bytes, edit);
}

}  // namespace ortvet
