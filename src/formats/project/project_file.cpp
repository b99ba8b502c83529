#include "formats/project/project_file.h"

#include <array>

#include "core/paths.h"
#include "formats/project/readers.h"

namespace ortvet {
namespace {

/// A pattern has at most one star. Case is ignored, as Windows and macOS ignore it.
bool has_file_name(std::string_view path, std::string_view patterns) {
  const std::string name = lower(base_name(path));
  return std::ranges::any_of(split(patterns, " "), [&](const std::string& pattern) {
    const auto star = pattern.find('*');
    if (star == std::string::npos) return name == pattern;
    return name.starts_with(pattern.substr(0, star)) && name.ends_with(pattern.substr(star + 1));
  });
}

struct ManifestFormat {
  const char* names;
  Result<Document> (*parse)(std::string_view);
  void (*read)(const Document&, ManifestBuilder&);
};

struct LockFormat {
  const char* names;
  Result<Document> (*parse)(std::string_view);
  Result<Lock> (*read)(const LockInput&);
};

struct OtherFile {
  const char* names;
  const char* advice;
};

constexpr auto kManifestFormats = std::to_array<ManifestFormat>({
    {"*pyproject.toml pyproject*.toml", parse_toml_document, read_pyproject},
    {"*pixi.toml", parse_toml_document, read_pixi_toml},
    {"*pipfile", parse_toml_document, read_pipfile},
    {"*.yml *.yaml", parse_yaml_document, read_environment_yml},
});

constexpr auto kLockFormats = std::to_array<LockFormat>({
    {"*uv.lock *.py.lock", parse_toml_document, read_uv_lock},
    {"*poetry.lock", parse_toml_document, read_poetry_lock},
    {"*pdm.lock", parse_toml_document, read_pdm_lock},
    {"pylock*.toml", parse_toml_document, read_pylock},
    {"*pixi.lock", parse_yaml_document, read_pixi_lock},
    {"*pipfile.lock", parse_json_document, read_pipfile_lock},
});

constexpr auto kOtherFiles = std::to_array<OtherFile>({
    {"dockerfile* *.dockerfile containerfile*",
     "is a Dockerfile; give the dependency file that it installs, or its RUN line with --install"},
    {"docker-compose*.yml docker-compose*.yaml compose.yml compose.yaml",
     "is a Compose file; give the dependency file that the service's image installs"},
    {"package.json package-lock.json yarn.lock pnpm-lock.yaml bun.lock",
     "lists npm packages; give its directory with --project"},
    {"*.csproj *.fsproj *.vbproj *.vcxproj *.sln *.props packages.config packages.lock.json",
     "lists NuGet packages; give the directory that `dotnet publish` writes with --program"},
    {"pom.xml *.gradle *.gradle.kts libs.versions.toml",
     "lists Java packages; give its directory with --project"},
    {"cargo.toml cargo.lock go.mod go.sum cmakelists.txt conanfile* vcpkg.json gemfile* pubspec* podfile*",
     "is not for a Python project; give the built program with --program"},
    {"setup.py setup.cfg",
     "is read only by setuptools; give the requirements file that `uv pip compile` writes for it"},
    {"*conda-lock.yml *conda-lock.yaml meta.yaml recipe.yaml",
     "is a conda lock or recipe, which ortvet does not read; give an environment.yml"},
    {"*.py *.ipynb *.sh *.bat *.ps1 makefile",
     "is a program; give its `pip install` command with --install, or the file that the command installs"},
});

template <class Row, std::size_t kCount>
const Row* row_for_file(const std::array<Row, kCount>& rows, std::string_view path) {
  for (const Row& row : rows) {
    if (has_file_name(path, row.names)) return &row;
  }
  return nullptr;
}

Result<Document> parse_within(Result<Document> (*parse)(std::string_view), std::string_view bytes,
                              std::size_t limit) {
  if (bytes.size() > limit) return fail("it is larger than {} MiB", limit / kMiB);
  // Each value takes far more memory than its text. A lock of 500 packages has about a tenth of this.
  constexpr std::ptrdiff_t kMaxPunctuation = 1500000;
  const auto may_start_value = [](char c) {
    return c == ',' || c == '\n' || c == '[' || c == '{' || c == '.';
  };
  if (std::ssize(bytes) > kMaxPunctuation && std::ranges::count_if(bytes, may_start_value) > kMaxPunctuation)
    return fail("it has too many values");
  auto document = parse(bytes);
  if (!document && contains(bytes, "\n<<<<<<< ")) return fail("it has a merge conflict that is not resolved");
  return document;
}

Selection normalized(Selection selection) {
  for (Strings* names : {&selection.extras, &selection.groups}) {
    *names = split(join(*names, ","), ", ");
    std::ranges::transform(*names, names->begin(), normalize_name);
  }
  return selection;
}

}  // namespace

bool is_manifest_name(std::string_view file_name) {
  return row_for_file(kManifestFormats, file_name) != nullptr &&
         row_for_file(kOtherFiles, file_name) == nullptr;
}

bool is_lock_name(std::string_view file_name) { return row_for_file(kLockFormats, file_name) != nullptr; }

std::optional<std::string> advice_for_other_file(std::string_view file_name) {
  if (const OtherFile* other = row_for_file(kOtherFiles, file_name)) return other->advice;
  // Rye's requirements.lock is a requirements file.
  if (is_manifest_name(file_name) || is_lock_name(file_name) ||
      has_file_name(file_name, "requirements*.lock") ||
      !has_file_name(file_name, "*.toml *.lock *.json *.xml *.cfg *.ini *.md"))
    return std::nullopt;
  return "is not a dependency file that ortvet knows; give a requirements file, pyproject.toml, pixi.toml, "
         "Pipfile, environment.yml, or a lock under its usual name";
}

Result<Manifest> parse_manifest(std::string_view file_name, std::string_view bytes,
                                const Selection& selection) {
  const ManifestFormat* format = row_for_file(kManifestFormats, file_name);
  if (format == nullptr) return fail("it is not a manifest that ortvet knows");
  const auto document = parse_within(format->parse, bytes, kMaxManifestSize);
  ORTVET_TRY(document);
  ManifestBuilder builder(normalized(selection));
  format->read(*document, builder);
  return builder.finish();
}

Result<std::shared_ptr<const Lock>> parse_lock(std::string_view file_name, std::string_view bytes,
                                               std::string_view pyproject, const Selection& selection) {
  const LockFormat* format = row_for_file(kLockFormats, file_name);
  if (format == nullptr) return fail("it is not a lock that ortvet knows");
  const auto document = parse_within(format->parse, bytes, kMaxLockSize);
  ORTVET_TRY(document);
  const auto manifest = parse_within(parse_toml_document, pyproject, kMaxManifestSize);
  if (!manifest) return fail("the pyproject.toml beside it cannot be read: {}", manifest.error().message);
  const Selection chosen = normalized(selection);
  auto lock = format->read({*document, *manifest, chosen});
  ORTVET_TRY(lock);
  ORTVET_TRY(check_lock(*lock));
  ORTVET_TRY(check_selection(chosen, lock->offered));
  lock->file_name = base_name(file_name);
  lock->selected = chosen;
  return std::make_shared<const Lock>(*std::move(lock));
}

Result<> check_selection(const Selection& selection, const Selection& offered) {
  constexpr std::size_t kNamesShown = 20;
  for (const auto& [list, noun] : {std::pair{&Selection::extras, "extra"}, {&Selection::groups, "group"}}) {
    Strings names = offered.*list;
    for (const std::string& name : selection.*list) {
      if (is_in(name, names)) continue;
      remove_repeats(names);
      names.resize(std::min(names.size(), kNamesShown));
      return fail("it has no {} '{}'{}", noun, name, names.empty() ? "" : "; use " + prose_list(names, "or"));
    }
  }
  return {};
}

}  // namespace ortvet
