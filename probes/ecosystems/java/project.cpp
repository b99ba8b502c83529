#include "probes/ecosystems/java/project.h"

#include "formats/java/gradle.h"
#include "formats/text/xml.h"

namespace ortvet {

namespace {

constexpr std::size_t kMaxBuildFile = 4 * kMiB;
constexpr std::size_t kMaxJavaModules = 1000;
constexpr int kMaxModuleDepth = 6;

std::optional<std::string> gradle_script_in(const FileSystem& files, const std::string& directory,
                                            const char* stem = "build") {
  for (const char* ending : {".gradle.kts", ".gradle"}) {
    if (std::string path = path_in(directory, std::string(stem) + ending); files.is_file(path)) return path;
  }
  return std::nullopt;
}

Result<std::string> read_build_file(const FileSystem& files, const std::string& path) {
  auto bytes = files.read(path, kMaxBuildFile + 1);
  if (bytes && bytes->size() > kMaxBuildFile) return fail("it is larger than {} MiB", kMaxBuildFile / kMiB);
  return bytes;
}

Result<Pom> read_pom(const FileSystem& files, const std::string& path) {
  const auto bytes = read_build_file(files, path);
  ORTVET_TRY(bytes);
  return parse_pom(*bytes);
}

/// The directory of a package in Maven's local repository, or in Gradle's cache.
std::string package_folder(const std::string& cache, const Coordinates& id) {
  const bool is_gradles = base_name(cache) == "files-2.1";
  return path_in(cache, (is_gradles ? id.group : replace_all(id.group, ".", "/")) + "/" + id.artifact);
}

/// The places to which a build tool downloads, the tool's own first.
class JavaCaches {
 public:
  JavaCaches(const Host& host, const std::string& root, bool is_gradle) : files_(*host.files) {
    const std::string home = home_folder(host.variables);
    const std::string gradle = variable(host.variables, "GRADLE_USER_HOME");
    if (is_gradle)
      folders_.push_back(
          path_in(gradle.empty() ? path_in(home, ".gradle") : gradle, "caches/modules-2/files-2.1"));
    const std::string options =
        fmt::format("{} {} {}", variable(host.variables, "MAVEN_ARGS"),
                    host.read(path_in(root, ".mvn/maven.config")), variable(host.variables, "MAVEN_OPTS"));
    std::string maven(trim(text_after(options, "-Dmaven.repo.local=", " \r\n"), "\"'"));
    if (maven.empty())
      maven = parse_xml(host.read(path_in(home, ".m2/settings.xml"))).value_or({})["localRepository"].text;
    if (maven.empty()) maven = "${user.home}/.m2/repository";
    const bool uses_mavens =
        !is_gradle || contains(host.read(gradle_script_in(files_, root).value_or("")), "mavenLocal");
    if (uses_mavens)
      folders_.push_back(
          absolute_path(with_properties(maven, {{"user.home", home}, {"env.HOME", home}}), root));
  }

  const std::string& own_folder() const { return folders_.front(); }

  std::optional<std::string> file(const Coordinates& id, const char* ending) const {
    if (id.version.empty() || id.str().find_first_of("*/\\") != std::string::npos) return std::nullopt;
    const std::string name = fmt::format("{}-{}{}", id.artifact, id.version, ending);
    for (const std::string& cache : folders_) {
      // Gradle has a directory for each file's hash.
      for (const char* between : {"/", "/*/"}) {
        const Strings found = files_.matching_paths(package_folder(cache, id), id.version + between + name);
        if (!found.empty()) return found.front();
      }
    }
    return std::nullopt;
  }

  /// `own` gives the POM of a module of the same build.
  PomSource source(const std::function<std::optional<Pom>(const Coordinates&)>& own) const {
    const auto read = [this, own](const Coordinates& id) -> std::optional<Pom> {
      if (auto pom = own(id)) return pom;
      auto pom = read_pom(files_, file(id, ".pom").value_or(""));
      // Gradle may keep only its own metadata. What such a package brings is not known.
      return pom ? *std::move(pom) : file(id, ".jar") ? std::optional(Pom{id}) : std::nullopt;
    };
    const auto versions = [this](const Coordinates& id) {
      Strings all;
      for (const std::string& cache : folders_)
        std::ranges::copy(files_.list(package_folder(cache, id)), std::back_inserter(all));
      std::erase_if(all, [](const std::string& name) { return !is_digit(name.front()); });
      return all;
    };
    return {read, versions};
  }

 private:
  const FileSystem& files_;
  Strings folders_;
};

/// The POM in a directory and those of its modules, at any depth, by path.
std::map<std::string, Pom> maven_modules(const FileSystem& files, const std::string& directory) {
  std::map<std::string, Pom> found;
  for (Strings next{path_in(directory, "pom.xml")}; !next.empty() && found.size() < kMaxJavaModules;) {
    const std::string path = next.back();
    next.pop_back();
    auto pom = found.contains(path) ? Error{} : read_pom(files, path);
    if (!pom) continue;
    for (const std::string& module : pom->modules)
      next.push_back(absolute_path(module.ends_with(".xml") ? module : module + "/pom.xml", parent_of(path)));
    found.emplace(path, *std::move(pom));
  }
  return found;
}

/// The top directory of the build that a module belongs to.
std::string java_build_root(const FileSystem& files, const std::string& build_file) {
  std::string root = parent_of(build_file);
  std::string above = root;
  for (int level = 0; level < kMaxModuleDepth; ++level, above = parent_of(above)) {
    if (!build_file.ends_with(".xml") && gradle_script_in(files, above, "settings")) return above;
    if (build_file.ends_with(".xml") && level > 0 && maven_modules(files, above).contains(build_file))
      root = above;
  }
  return root;
}

Result<> read_maven_project(const FileSystem& files, const std::string& path, const JavaCaches& caches,
                            JavaProject& found) {
  const auto pom = read_pom(files, path);
  ORTVET_TRY(pom);
  std::map<std::string, Pom> modules = maven_modules(files, found.project.root());
  if (const std::string parent = absolute_path(pom->parent_path, parent_of(path)); pom->parent)
    modules.merge(maven_modules(files, parent.ends_with(".xml") ? parent_of(parent) : parent));
  const PomSource source = caches.source([&](const Coordinates& id) -> std::optional<Pom> {
    for (const auto& [its_path, module] : modules) {
      if (module.id.package() == id.package()) return module;
    }
    return std::nullopt;
  });
  const Pom effective = effective_pom(*pom, source);
  found.class_path = resolve_class_path(effective, Mediation::nearest, source);
  if (!effective.runtime_profiles.empty() && found.class_path.copies.empty())
    found.undecided = fmt::format("only a Maven profile adds ONNX Runtime ({})",
                                  prose_list(effective.runtime_profiles, "or"));
  return {};
}

Result<GradleBuild> read_gradle_script(const FileSystem& files, const std::string& path,
                                       const std::string& root) {
  auto script = read_build_file(files, path);
  ORTVET_TRY(script);
  const auto text_of = [&](const std::string& directory, const char* name) {
    return files.read_or_empty(path_in(directory, name));
  };
  const std::string own = parent_of(path);
  return parse_gradle_build(
      {*std::move(script), own == root ? "" : files.read_or_empty(gradle_script_in(files, root).value_or("")),
       text_of(root, "gradle.properties") + "\n" + text_of(own, "gradle.properties"),
       text_of(root, "gradle/libs.versions.toml"), text_of(own, "gradle.lockfile")});
}

Result<> read_gradle_project(const FileSystem& files, const std::string& path, const JavaCaches& caches,
                             JavaProject& found) {
  const std::string root = found.project.root();
  const auto build = read_gradle_script(files, path, root);
  ORTVET_TRY(build);
  auto undecided = build->undecided_line;
  const PomSource source = caches.source([&](const Coordinates& id) -> std::optional<Pom> {
    if (id.group != kGradleProjectGroup) return std::nullopt;
    const auto script = gradle_script_in(files, path_in(root, id.artifact));
    GradleBuild other = read_gradle_script(files, script.value_or(""), root).value_or({});
    if (other.undecided_line) undecided = other.undecided_line;
    std::erase_if(other.declared.dependencies,
                  [](const JavaDependency& one) { return one.is_for_development(); });
    for (JavaDependency& one : other.declared.dependencies) one.scope.clear();
    return other.declared;
  });
  found.class_path = resolve_class_path(effective_pom(build->declared, source), Mediation::highest, source);
  if (files.is_file(path_in(parent_of(path), "gradle.lockfile"))) found.project.lock_file = "gradle.lockfile";
  const bool has_plugins =
      files.is_folder(path_in(root, "buildSrc")) || files.is_folder(path_in(root, "build-logic"));
  if (undecided) {
    found.undecided = fmt::format("only running Gradle shows what `{}` adds", undecided->substr(0, 200));
  } else if (has_plugins && found.class_path.copies.empty() && found.class_path.unread.empty()) {
    found.undecided = "its script does not add ONNX Runtime, but one of the build's own plugins may";
  }
  return {};
}

Strings gradle_scripts_below(const FileSystem& files, const std::string& directory) {
  Strings scripts;
  for (const char* pattern : {"*/build.gradle*", "*/*/build.gradle*"}) {
    for (const std::string& path : files.matching_paths(directory, pattern)) {
      if (is_java_build_file(path) && scripts.size() < kMaxJavaModules &&
          java_build_root(files, path) == directory)
        scripts.push_back(path);
    }
  }
  return scripts;
}

}  // namespace

bool is_java_build_file(const std::string& path) {
  return is_in(base_name(path), {"pom.xml", "build.gradle", "build.gradle.kts"});
}

JavaProject read_java_project(const Host& host, const std::string& build_file) {
  const FileSystem& files = *host.files;
  const bool is_gradle = !build_file.ends_with(".xml");
  JavaProject found{{.directory = parent_of(build_file),
                     .manager = is_gradle ? ProjectManager::gradle : ProjectManager::maven,
                     .manifest_file = base_name(build_file)}};
  Project& project = found.project;
  if (const std::string root = java_build_root(files, build_file); root != project.directory)
    project.workspace = root;
  const std::string tool = is_gradle ? "gradle" : "mvn";
  const std::string wrapper = path_in(project.root(), tool + (!kWindows   ? "w"
                                                              : is_gradle ? "w.bat"
                                                                          : "w.cmd"));
  project.program = files.is_executable(wrapper) ? wrapper : files.find_on_path(tool, host.variables);
  const JavaCaches caches(host, project.root(), is_gradle);
  project.package_cache = caches.own_folder();
  const auto read = (is_gradle ? read_gradle_project : read_maven_project)(files, build_file, caches, found);
  if (!read) project.unreadable = fmt::format("{}: {}", base_name(build_file), read.error().message);
  for (RuntimeCopy& copy : found.class_path.copies)
    copy.path = caches.file(Coordinates::parse(copy.package + ":" + copy.version), ".jar");
  if (found.class_path.has_android_runtime && found.class_path.copies.empty())
    found.undecided = "it has only ONNX Runtime for Android, which ortvet does not judge";
  return found;
}

ProjectEnvironments java_projects_in(const Host& host, const std::string& directory) {
  const FileSystem& files = *host.files;
  Strings modules;
  std::string own = path_in(directory, "pom.xml");
  if (files.is_file(own)) {
    // A POM with modules has no code of its own.
    for (const auto& [path, pom] : maven_modules(files, directory)) {
      if (pom.modules.empty()) modules.push_back(path);
    }
  } else {
    modules =
        gradle_script_in(files, directory, "settings") ? gradle_scripts_below(files, directory) : Strings();
    if (const auto script = gradle_script_in(files, directory)) modules.insert(modules.begin(), *script);
    if (modules.empty()) return {};
    own = modules.front();
  }
  std::erase_if(modules, [&](const std::string& path) {
    const JavaProject module = read_java_project(host, path);
    return module.class_path.copies.empty() &&
           !(module.undecided && contains(lower(host.read(path)), "onnx"));
  });
  return {own, modules};
}

Strings java_project_files(const Project& project, const Application& application) {
  Strings paths;
  for (const std::string& directory : {project.directory, parent_of(project.directory), project.root()}) {
    for (const char* name : {"pom.xml", "build.gradle", "build.gradle.kts", "gradle.properties",
                             "gradle.lockfile", "gradle/libs.versions.toml"})
      add_once(paths, path_in(directory, name));
  }
  const auto folder_of = [&](const std::string& package) {
    return package_folder(project.package_cache.value_or(""), Coordinates::parse(package));
  };
  for (const RuntimeCopy& copy : application.listed)
    paths.insert(paths.end(), {folder_of(copy.package), path_in(folder_of(copy.package), copy.version)});
  std::ranges::transform(application.unread_dependencies, std::back_inserter(paths), folder_of);
  return paths;
}

}  // namespace ortvet
