#include "app/project_files.h"

#include "formats/java/build_edit.h"
#include "formats/project/manifest_edit.h"
#include "platform/files.h"

namespace ortvet {
namespace {

constexpr std::size_t kMaxProjectFile = 64 * kMiB;

/// The lock that a manager writes if the project has none yet.
std::string new_lock_name(const Project& project) {
  return project.manager == ProjectManager::pipenv ? "Pipfile.lock" : project.manager.text + ".lock";
}

}  // namespace

Result<ProjectFiles> ProjectFiles::read(const Project& project, const Operations& operations) {
  Strings names{project.manifest_file.value_or(""), project.lock_file.value_or(new_lock_name(project))};
  for (const Operation& operation : operations) {
    if (const auto* stub = std::get_if<MakeStubWheel>(&operation)) names.push_back(stub->path);
    if (const auto* edit = std::get_if<EditToml>(&operation)) names.push_back(edit->file);
    if (const auto* run = std::get_if<RunInProject>(&operation))
      std::ranges::copy(run->written_files, std::back_inserter(names));
  }
  ProjectFiles files;
  files.directory_ = project.directory;
  for (const std::string& name : names) {
    const std::string path = path_in(project.directory, name);
    std::optional<std::string>& original = files.originals_[name];
    if (is_absent(path)) continue;
    if (!is_file(path)) return fail("{} is not a regular file", path);
    auto bytes = read_input(path, kMaxProjectFile);
    ORTVET_TRY(bytes);
    original = *std::move(bytes);
  }
  return files;
}

Result<> ProjectFiles::edit(const Operations& operations) const {
  std::map<std::string, std::string> edited;
  const auto make = [&](const auto* edit) -> Result<> {
    if (edit == nullptr) return {};
    std::string& text = edited.try_emplace(edit->file, originals_.at(edit->file).value_or("")).first->second;
    auto changed = edit_manifest(text, *edit);
    if (!changed) return fail("{} must be edited by hand: {}", edit->file, changed.error().message);
    text = *std::move(changed);
    return {};
  };
  for (const Operation& operation : operations) {
    ORTVET_TRY(make(std::get_if<EditRequirement>(&operation)));
    ORTVET_TRY(make(std::get_if<EditToml>(&operation)));
    ORTVET_TRY(make(std::get_if<EditJavaDependency>(&operation)));
  }
  for (const auto& [name, text] : edited) ORTVET_TRY(overwrite_file(path_in(directory_, name), text));
  return {};
}

Result<> ProjectFiles::restore() const {
  Strings failures;
  for (const auto& [name, original] : originals_) {
    const std::string path = path_in(directory_, name);
    if (original && read_head(path, kMaxProjectFile).value_or("") == *original) continue;
    const auto restored = original ? overwrite_file(path, *original) : remove_file(path);
    if (!restored) failures.push_back(restored.error().message);
    if (!original && name != base_name(name)) remove_empty_folder(parent_of(path));
  }
  return failures.empty() ? Result<>() : Error{join(failures, "; ")};
}

}  // namespace ortvet
