#include "probes/image/search.h"

#include "archives/jar.h"
#include "probes/ecosystems/ecosystem.h"
#include "probes/ecosystems/named.h"
#include "probes/ecosystems/native/environment.h"
#include "probes/ecosystems/python/layout.h"

namespace ortvet {
namespace {

constexpr int kMaxImageDepth = 10;
constexpr std::size_t kMaxImageFolders = 50'000;
constexpr std::size_t kMaxImageTargets = 64;
constexpr int kMaxJarsOpened = 200;
constexpr int kSourceDepth = 4;
constexpr int kMaxSourcesRead = 2000;

/// Caches hold copies that no program loads.
bool is_passed_over(const std::string& folder) {
  return is_in(folder, {"/proc", "/sys", "/dev", "/run", "/usr/share", "/usr/include", "/usr/lib/jvm",
                        "/var/cache", "/var/lib/dpkg"}) ||
         is_in(base_name(folder),
               {".git", ".cache", ".m2", ".gradle", ".npm", ".nuget", "pkgs", "__pycache__"});
}

/// Breadth first, and without following links. The visitor says whether to enter a directory's
/// subdirectories.
void walk_folders(const FileSystem& files, Strings level, int depth,
                  const std::function<bool(const std::string& folder, const Strings& names)>& visit) {
  for (std::size_t count = 0; depth >= 0; --depth) {
    for (const std::string& folder : std::exchange(level, {})) {
      const Strings names = files.list(folder);
      if (++count > kMaxImageFolders) return;
      if (!visit(folder, names)) continue;
      for (const std::string& name : names) {
        if (std::string below = path_in(folder, name);
            files.is_folder(below) && !is_passed_over(below) && files.real_path(below) == below)
          level.push_back(std::move(below));
      }
    }
  }
}

class ImageSearcher {
 public:
  explicit ImageSearcher(const Host& host) : host_(host), files_(*host.files) {}

  ImageSearch search() && {
    walk_folders(files_, {"/"}, kMaxImageDepth,
                 [&](const std::string& folder, const Strings& names) { return visit(folder, names); });
    for (const EcosystemProbe& ecosystem : ecosystem_probes()) {
      for (const std::string& path :
           ecosystem.discover != nullptr ? ecosystem.discover(host_, discovery_) : Strings())
        add({ecosystem.kind, path});
    }
    return std::move(found_);
  }

 private:
  void add(const Target& target) {
    const auto is_same = [&](const Target& known) {
      return known.path == target.path || (target.kind == EnvironmentKind::library &&
                                           files_.real_path(known.path) == files_.real_path(target.path));
    };
    if (found_.targets.size() < kMaxImageTargets && std::ranges::none_of(found_.targets, is_same))
      found_.targets.push_back(target);
  }

  bool visit(const std::string& folder, const Strings& names) {
    const std::string own = base_name(folder);
    if (own == "node_modules") {
      discovery_.node_modules.push_back(folder);
      return false;
    }
    if (own == "onnxruntime" && is_in("capi", names)) return false;
    if (is_in("_internal", names) && files_.is_folder(path_in(folder, "_internal/onnxruntime"))) {
      add(locate_named(EnvironmentKind::program, host_, folder));
      return false;
    }
    if (files_.is_file(path_in(folder, "onnxruntime/__init__.py")) &&
        found_.runtime_folders.size() < kMaxImageTargets)
      found_.runtime_folders.push_back(folder);
    if (is_in("pyvenv.cfg", names) || is_in("conda-meta", names) ||
        (is_in("bin", names) && files_.is_executable(folder + "/bin/python3"))) {
      if (const auto python = interpreter_in(files_, folder))
        add({.path = canonical_interpreter(files_, *python)});
    }
    return !own.ends_with("-packages") && visit_files(folder, names);
  }

  bool visit_files(const std::string& folder, const Strings& names) {
    for (const std::string& name : names) {
      const std::string path = path_in(folder, name);
      if (name.ends_with(".deps.json") && files_.file_contains(path, "OnnxRuntime").value_or(false)) {
        add(locate_named(EnvironmentKind::program, host_, path));
        return false;
      }
      if (!name.ends_with(".jar") && !name.ends_with(".war")) continue;
      if (contains(name, "onnxruntime")) {
        add({EnvironmentKind::java, folder});
      } else if (files_.stat(path).value_or({}).size > std::int64_t{kMiB} &&
                 ++jars_opened_ <= kMaxJarsOpened &&
                 !read_jar(ArchiveSource::of_file(files_, path)).value_or({}).runtimes.empty()) {
        add({EnvironmentKind::java, path});
      }
    }
    for (const std::string& library : runtime_libraries_in(files_, folder))
      add({EnvironmentKind::library, library});
    return true;
  }

  const Host& host_;
  const FileSystem& files_;
  Discovery discovery_;
  ImageSearch found_;
  int jars_opened_ = 0;
};

}  // namespace

ImageSearch search_image(const Host& host) { return ImageSearcher(host).search(); }

bool calls_preload_dlls(const FileSystem& files, const Strings& folders) {
  bool is_found = false;
  int sources_read = 0;
  walk_folders(files, folders, kSourceDepth, [&](const std::string& folder, const Strings& names) {
    // The runtime's own package defines the function.
    if (is_in("pyvenv.cfg", names) ||
        is_in(base_name(folder), {"onnxruntime", "site-packages", "node_modules"}))
      return false;
    for (const std::string& name : names) {
      if (is_found || !name.ends_with(".py") || ++sources_read > kMaxSourcesRead) continue;
      for (const std::string& line : split(files.read_or_empty(path_in(folder, name)), "\n"))
        is_found = is_found || contains(text_after(line, "", "#"), "preload_dlls(");
    }
    return !is_found && folder != "/";
  });
  return is_found;
}

}  // namespace ortvet
