#include "app/install.h"

#include "formats/project/manifest_command.h"
#include "formats/python/pip_command.h"
#include "formats/python/requirements_file.h"
#include "formats/text/encoding.h"
#include "platform/files.h"
#include "platform/out_of_memory.h"
#include "probes/projects/location.h"

namespace ortvet {
namespace {

constexpr std::size_t kMaxRequirementsFile = 16 * kMiB;
constexpr std::size_t kMaxRequirementsFiles = 200;

Result<> in_file(const std::string& path, const Result<>& result) {
  return result ? result : fail("{}: {}", path, result.error().message);
}

class DependencyFileReader {
 public:
  explicit DependencyFileReader(const Selection& selection) : selection_(selection) {}

  bool used_selection() const { return used_selection_; }

  /// Reads a file of any format that the user named.
  Result<> read(const std::string& path, InstallCommand& command) {
    if (const auto advice = advice_for_other_file(path)) return fail("{} {}", path, *advice);
    if (!is_lock_name(path) && !is_manifest_name(path)) return read_requirements_file(path, false, command);
    const FileInUse in_use(path);
    const auto bytes = read_input(path, is_lock_name(path) ? kMaxLockSize : kMaxManifestSize);
    ORTVET_TRY(bytes);
    const std::string beside = path_in(parent_of(path), "pyproject.toml");
    const bool needs_manifest =
        is_in(lower(base_name(path)), {"uv.lock", "poetry.lock", "pdm.lock"}) && is_file(beside);
    const auto pyproject = needs_manifest ? read_input(beside, kMaxManifestSize) : std::string();
    ORTVET_TRY(pyproject);
    return in_file(path, add_project_file(path, *bytes, *pyproject, includes_beside(path), command));
  }

  Result<> read(const SentFile& file, InstallCommand& command) {
    if (const auto advice = advice_for_other_file(file.name)) return fail("{} {}", file.name, *advice);
    const IncludeFile not_opened = [](const std::string& /*path*/, bool constraints, InstallCommand& into) {
      return add_line({RequirementLine::Kind::unpredicted_option,
                       fmt::format("{} with a file that was not sent", constraints ? "-c" : "-r")},
                      into);
    };
    if (is_lock_name(file.name) || is_manifest_name(file.name))
      return in_file(file.name, add_project_file(file.name, file.bytes, "", not_opened, command));
    const auto text = decode_text(file.bytes);
    if (!text) return in_file(file.name, text.error());
    return read_requirements(*text, file.name, false, not_opened, command);
  }

  /// Reads a file as pip's `-r` or `-c` does.
  Result<> read_requirements_file(const std::string& path, bool constraints, InstallCommand& command) {
    const FileInUse in_use(path);
    if (is_in(real_path(path), open_)) return fail("{} includes itself", path);
    if (++opened_ > kMaxRequirementsFiles) return fail("there are more than {} files", kMaxRequirementsFiles);
    if (is_lock_name(path) || is_manifest_name(path))
      return fail("{} is not a requirements file; give it to ortvet's own -r", path);
    const auto bytes = read_input(path, kMaxRequirementsFile);
    ORTVET_TRY(bytes);
    const auto text = decode_text(*bytes);
    if (!text) return in_file(path, text.error());
    open_.push_back(real_path(path));
    auto result = read_requirements(*text, path == "-" ? "standard input" : path, constraints,
                                    includes_beside(path), command);
    open_.pop_back();
    return result;
  }

 private:
  IncludeFile includes_beside(const std::string& path) {
    return [this, path](const std::string& named, bool constraints, InstallCommand& into) {
      return read_requirements_file(path_in(parent_of(path), replace_all(named, "\\", "/")), constraints,
                                    into);
    };
  }

  Result<> add_project_file(const std::string& path, std::string_view bytes, std::string_view pyproject,
                            const IncludeFile& include, InstallCommand& command) {
    used_selection_ = true;
    if (is_lock_name(path)) {
      auto lock = parse_lock(path, bytes, pyproject, selection_);
      ORTVET_TRY(lock);
      command.lock = *std::move(lock);
      return {};
    }
    if (!command.manifest_file.empty()) return fail("one manifest can be judged at a time");
    const auto manifest = parse_manifest(path, bytes, selection_);
    ORTVET_TRY(manifest);
    return add_manifest(*manifest, path, include, command);
  }

  const Selection& selection_;
  bool used_selection_ = false;
  /// The files that are being read, outermost first.
  Strings open_;
  std::size_t opened_ = 0;
};

Error names_no_package(const Strings& files, const InstallRequest& request) {
  const bool has_more = !request.commands.empty() && !request.commands.back().unselected.empty();
  return fail("{} names no package to install{}",
              files.empty() ? "cannot check that install: it" : prose_list(files),
              has_more ? " by default; choose with --extra or --group" : "");
}

}  // namespace

Result<std::optional<InstallRequest>> load_install_request(const InstallSources& sources,
                                                           TypedFiles typed_files) {
  Strings files = sources.files;
  if (sources.sent != nullptr) files.push_back(sources.sent->name);
  const auto lock = std::ranges::find_if(files, is_lock_name);
  if (lock != files.end() && sources.typed.size() + files.size() > 1)
    return fail("{} is a whole set of packages, so it cannot be combined with other requirements", *lock);
  InstallRequest request;
  DependencyFileReader reader(sources.selection);
  const IncludeFile include = typed_files == TypedFiles::read
                                  ? std::bind_front(&DependencyFileReader::read_requirements_file, &reader)
                                  : IncludeFile();
  for (const std::string& text : sources.typed) {
    if (const auto read = read_typed_requirements(text, request, include); !read)
      return fail("cannot check that install: {}", read.error().message);
  }
  for (const std::string& path : sources.files) ORTVET_TRY(reader.read(path, open_command(request)));
  if (sources.sent != nullptr) ORTVET_TRY(reader.read(*sources.sent, open_command(request)));
  if (!sources.selection.empty() && !reader.used_selection())
    return fail(
        "an extra or a group can be chosen only from a manifest or a lock, as with -r pyproject.toml");
  if (sources.typed.empty() && files.empty()) return std::optional<InstallRequest>();
  if (lock != files.end() || names_a_package(request)) return std::optional(request);
  return names_no_package(files, request);
}

Result<std::string> dependency_file_in(const Host& host, const std::string& directory) {
  if (!is_folder(directory)) return fail("--project: {} is not a directory", directory);
  if (const auto project = project_in(host, absolute_path(directory, host.cwd));
      project && !project->lock_file.empty())
    return path_in(project->directory, project->lock_file);
  for (const char* name : {"pylock.toml", "pixi.toml", "Pipfile", "pyproject.toml", "environment.yml",
                           "environment.yaml", "requirements.txt"}) {
    const std::string path = path_in(directory, name);
    if (!is_file(path)) continue;
    // Many a pyproject.toml has only the settings of a formatter.
    const auto manifest = path.ends_with("pyproject.toml")
                              ? parse_manifest(name, read_input(path, kMaxManifestSize).value_or(""))
                              : Error{};
    if (!manifest ||
        (!manifest->dynamic && manifest->requirements.size() + manifest->requirements_files.size() > 0))
      return path;
  }
  return fail("--project: {} has no lock, no manifest that lists dependencies, and no requirements.txt",
              directory);
}

}  // namespace ortvet
