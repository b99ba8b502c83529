#include "fixes/projects/manager.h"

namespace ortvet {

std::string Exclusion::specifier() const {
  return declared != nullptr ? Requirement::parse(declared->text).value_or(Requirement{}).specifier.str()
                             : "";
}

EditRequirement Exclusion::replace_with(const std::string& file, const std::string& text) const {
  if (declared == nullptr) return {.file = file, .after = text};
  return {file, declared->line, declared->text, text};
}

const Manager* manager_of(const ProjectManager& manager) {
  static const std::map<std::string, const Manager*> kAll{
      {"uv", &uv_manager()},      {"poetry", &poetry_manager()}, {"pdm", &pdm_manager()},
      {"pixi", &pixi_manager()},  {"pipenv", &pipenv_manager()}, {"pip", &pip_manager()},
      {"conda", &conda_manager()}};
  const auto found = kAll.find(manager.text);
  return found == kAll.end() ? nullptr : found->second;
}

std::string sync_command(const Project& project) {
  const Manager* manager = manager_of(project.manager);
  if (manager == nullptr) return project.manager.text;
  const std::string file = project.manifest_file.value_or("");
  if (project.manager == ProjectManager::pip && file.ends_with(".toml")) return "pip install .";
  return std::string(manager->traits().sync) + (manager->traits().has_commands ? "" : " " + file);
}

CommandLine option_for_each(const char* option, const Strings& values) {
  CommandLine words;
  for (const std::string& value : values) words = words + CommandLine{option, {Word::Kind::path, value}};
  return words;
}

}  // namespace ortvet
