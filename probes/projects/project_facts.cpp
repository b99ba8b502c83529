#include "probes/projects/project_facts.h"

#include <set>

#include "formats/project/project_file.h"
#include "formats/python/requirement.h"
#include "formats/python/requirements_file.h"
#include "formats/text/encoding.h"
#include "probes/ecosystems/python/environment.h"
#include "probes/ecosystems/python/layout.h"
#include "probes/ecosystems/python/packages.h"
#include "probes/projects/managers.h"

namespace ortvet {
namespace {

constexpr std::size_t kMaxIncludedFiles = 200;
/// A longer manifest is usually the output of `pip freeze`. Only its relevant requirements are kept.
constexpr std::size_t kWholeManifestLimit = 100;
constexpr std::size_t kMaxDependentsKept = 20;

Result<std::string> read_project_file(const FileSystem& files, const std::string& directory,
                                      const std::string& path) {
  const auto info = files.stat(path);
  ORTVET_TRY(info);
  // A link or an include must not make a daemon that runs as root copy another user's file into a snapshot.
  const auto owner = [&](const std::string& one) {
    return files.owner_of(files.real_path(one)).value_or(User{}).uid;
  };
  if (!is_within(files.real_path(path), directory) && owner(path) != owner(directory))
    return fail("{} is outside the project, and belongs to another user", base_name(path));
  if (std::cmp_greater(info->size, kMaxLockSize))
    return fail("it is larger than {} MiB", kMaxLockSize / kMiB);
  return files.read(path, static_cast<std::size_t>(info->size) + 1);
}

/// Reads a requirements.txt with the files that it includes.
class RequirementsManifest {
 public:
  RequirementsManifest(const FileSystem& files, std::string path) : files_(&files), path_(std::move(path)) {}

  Result<Manifest> read() {
    InstallCommand command;
    ORTVET_TRY(add_file(path_, false, command));
    Manifest manifest{.other_sources = command.other_sources};
    for (const RequirementLine& line : command.lines) {
      using Kind = RequirementLine::Kind;
      DeclaredRequirement requirement{line.text, line.marker};
      // A line's number means something only in the manifest itself.
      if (line.origin.starts_with(base_name(path_) + ":"))
        requirement.line = static_cast<int>(parse_int(text_after(line.origin, ":", "")).value_or(0));
      const auto wheel = line.kind == Kind::wheel_file ? WheelName::parse(line.text) : std::nullopt;
      if (wheel) requirement.text = wheel->package + "==" + wheel->version;
      requirement.direct = wheel.has_value();
      if (wheel) requirement.wheel = line.text;
      if (line.kind == Kind::constraint) manifest.constraints.push_back(requirement);
      if (line.kind == Kind::requirement || wheel) manifest.requirements.push_back(requirement);
    }
    return manifest;
  }

  const Strings& paths() const { return paths_; }

 private:
  Result<> add_file(const std::string& path, bool constraints, InstallCommand& command) {
    if (is_in(path, paths_)) return {};
    paths_.push_back(path);
    if (paths_.size() > kMaxIncludedFiles) return fail("there are more than {} files", kMaxIncludedFiles);
    const auto bytes = read_project_file(*files_, parent_of(path_), path);
    ORTVET_TRY(bytes);
    const auto text = decode_text(*bytes);
    ORTVET_TRY(text);
    const auto include = [&](const std::string& named, bool as_constraints, InstallCommand& into) {
      return add_file(absolute_path(replace_all(named, "\\", "/"), parent_of(path)), as_constraints, into);
    };
    // An included file may be any file on this machine, so its text must not get into a snapshot.
    const auto read =
        read_requirements(*text, path == path_ ? base_name(path) : path, constraints, include, command);
    return read || path == path_ ? read
                                 : fail("{} is not a requirements file that pip reads", base_name(path));
  }

  const FileSystem* files_;
  std::string path_;
  Strings paths_;
};

Result<Manifest> read_manifest(const FileSystem& files, const std::string& directory,
                               const std::string& name) {
  if (name.ends_with(".txt")) return RequirementsManifest(files, path_in(directory, name)).read();
  const auto bytes = read_project_file(files, directory, path_in(directory, name));
  return bytes ? parse_manifest(name, *bytes) : bytes.error();
}

Result<std::vector<PinnedPackage>> read_locked(const FileSystem& files, const std::string& path,
                                               const ExpectedPython& python) {
  const auto tag = WheelTag::parse(python.wheel_tag);
  if (!tag) return fail("the Python's wheel tag is not known");
  const auto bytes = read_project_file(files, parent_of(path), path);
  ORTVET_TRY(bytes);
  const auto lock =
      parse_lock(base_name(path), *bytes, files.read_or_empty(path_in(parent_of(path), "pyproject.toml")));
  ORTVET_TRY(lock);
  return pinned_packages(**lock, *tag, python.version);
}

/// A parser's message may quote a line that has a URL.
std::string unreadable_text(const std::string& name, const Error& error) {
  Strings words = split(printable(error.message), " ");
  std::ranges::replace_if(words, [](const std::string& word) { return contains(word, "://"); }, "URL");
  const std::string message = join(words, " ");
  return message.starts_with(name) ? message : name + ": " + message;
}

std::string requirement_name(const std::string& text) {
  return Requirement::parse(text).value_or(Requirement{}).name;
}

void shorten_manifest(Manifest& manifest, const Environment& environment, const Knowledge& knowledge) {
  const auto matters = [&](const std::string& text) {
    return affects_runtime(requirement_name(text), knowledge);
  };
  const auto is_irrelevant = [&](const DeclaredRequirement& requirement) {
    const Package* installed = environment.package(requirement_name(requirement.text));
    return !matters(requirement.text) &&
           (installed == nullptr ||
            (installed->extras.empty() && std::ranges::none_of(installed->requirements, matters)));
  };
  for (auto* list : {&manifest.requirements, &manifest.constraints}) {
    if (list->size() > kWholeManifestLimit) std::erase_if(*list, is_irrelevant);
  }
}

void shorten_locked(Project& project, const Knowledge& knowledge) {
  std::set<std::string> named;
  for (const DeclaredRequirement& requirement : project.manifest.requirements)
    named.insert(requirement_name(requirement.text));
  for (PinnedPackage& package : project.locked) {
    if (package.needed_by.size() > kMaxDependentsKept) package.needed_by.resize(kMaxDependentsKept);
    if (contains(package.name, "onnxruntime"))
      named.insert(package.needed_by.begin(), package.needed_by.end());
  }
  std::erase_if(project.locked, [&](const PinnedPackage& package) {
    return package.form != PinnedForm::none && package.form != PinnedForm::source &&
           !named.contains(package.name) && !affects_runtime(package.name, knowledge);
  });
}

/// The version in .python-version, or else the shell's Python if the project allows it.
std::optional<ExpectedPython> expected_python(const Host& host, const Project& project) {
  const auto shell = default_python(host);
  const PythonFacts layout = shell ? read_layout(*host.files, *shell) : PythonFacts{};
  if (layout.version.empty()) return std::nullopt;
  const auto tag = WheelTag::parse(describe_interpreter(host, layout).wheel_tag);
  const auto pinned =
      Version::parse(text_after(host.read(path_in(project.directory, ".python-version")), "", "\r\n"));
  const Version version = pinned.value_or(version_or_zero(layout.version));
  // A series such as 3.12 means its latest patch release.
  const std::string exact = version.release.size() > 2 ? version.base().str() : version.series() + ".99";
  if (!tag || version.release.size() < 2 || !allows_python(project.manifest.requires_python, exact))
    return std::nullopt;
  return ExpectedPython{exact, WheelTag::of_cpython(version.series(), tag->platform).str()};
}

/// pixi's lock is read for its default environment only.
bool lock_describes(const FileSystem& files, const ProjectLocation& location,
                    const Environment& environment) {
  return location.manager != ProjectManager::pixi || !environment.python ||
         base_name(files.real_path(environment.python->prefix)) == "default";
}

}  // namespace

Project read_project(const Host& host, const ProjectLocation& location, const Environment& environment,
                     const Knowledge& knowledge) {
  const FileSystem& files = *host.files;
  Project project{.directory = location.directory,
                  .manager = location.manager,
                  .program = manager_program(host, location.manager),
                  .has_environment = location.python || environment.python};
  if (!location.manifest_file.empty()) {
    project.manifest_file = location.manifest_file;
    auto manifest = read_manifest(files, location.directory, location.manifest_file);
    if (!manifest) project.unreadable = unreadable_text(location.manifest_file, manifest.error());
    project.manifest = std::move(manifest).value_or({});
    shorten_manifest(project.manifest, environment, knowledge);
  }
  if (!project.has_environment) project.expected_python = expected_python(host, project);
  if (location.lock_file.empty() || !lock_describes(files, location, environment)) return project;
  project.lock_file = location.lock_file;
  const auto python = environment.python
                          ? ExpectedPython{environment.python->version, environment.python->wheel_tag}
                          : project.expected_python;
  if (!python) return project;
  auto locked = read_locked(files, path_in(location.directory, location.lock_file), *python);
  if (!locked && !project.unreadable)
    project.unreadable = unreadable_text(location.lock_file, locked.error());
  project.locked = std::move(locked).value_or({});
  shorten_locked(project, knowledge);
  return project;
}

Environment missing_environment(const Host& host, const Target& target, const ProjectLocation& location,
                                const Knowledge& knowledge) {
  Environment environment = environment_for(target);
  environment.context = recorded_context(command_for(host, target), target);
  environment.failure = Failure{.kind = "start", .message = "the project has no environment yet"};
  environment.project = read_project(host, location, environment, knowledge);
  return environment;
}

Strings project_watched_files(const FileSystem& files, const Project& project) {
  Strings paths;
  // These names also cover a lock that does not exist yet.
  for (const char* name : {"pyproject.toml", "requirements.txt", "uv.lock", "poetry.lock", "pdm.lock",
                           "pylock.toml", "pixi.lock", "Pipfile.lock", ".python-version"})
    paths.push_back(path_in(project.directory, name));
  const std::string manifest = path_in(project.directory, project.manifest_file.value_or("requirements.txt"));
  add_once(paths, manifest);
  if (RequirementsManifest reader(files, manifest); manifest.ends_with(".txt")) {
    // The paths that were tried count even after a failure.
    static_cast<void>(reader.read());
    for (const std::string& path : reader.paths()) add_once(paths, path);
  }
  return paths;
}

}  // namespace ortvet
