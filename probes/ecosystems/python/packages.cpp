#include "probes/ecosystems/python/packages.h"

#include "formats/python/metadata.h"
#include "formats/python/requirement.h"
#include "probes/context.h"
#include "probes/runtime/cuda.h"

namespace ortvet {
namespace {

/// The headers come first. Licence texts make the headers of a few packages this long.
constexpr std::size_t kHeaderBytes = std::size_t{256} * 1024;
constexpr std::size_t kMaxDamageListed = 20;

/// Whether an import needs this file. People delete the other files to save space, which does no harm.
bool is_essential(const std::string& path) {
  return path == "onnxruntime/__init__.py" ||
         (path.starts_with("onnxruntime/capi/") && !path.ends_with(".pyc"));
}

void inspect_runtime_files(const FileSystem& files, const std::string& info, Package& package,
                           const Knowledge& knowledge) {
  const auto record = files.read(info + "/RECORD", 16 * kMiB);
  if (!record) {
    package.owns_runtime = knowledge.distribution(package.name, package.version) != nullptr;
    return;
  }
  // Other installers strip and patch binaries after the list was made.
  const bool sizes_hold = is_in(package.installer, {"pip", "uv", "poetry", "pdm"});
  Damage damage;
  for (const RecordEntry& entry : parse_record(*record)) {
    if (!is_essential(entry.path)) continue;
    package.owns_runtime = package.owns_runtime || entry.path == "onnxruntime/__init__.py";
    if (damage.missing.size() + damage.changed.size() >= kMaxDamageListed) continue;
    const std::string path = package.location + "/" + entry.path;
    if (contains(entry.path, "onnxruntime_providers_cuda."))
      package.cuda_build = read_cuda_build(files, path, knowledge.accelerators);
    if (files.is_absent(path)) {
      damage.missing.push_back(entry.path);
    } else if (const auto file = files.stat(path);
               file && sizes_hold && entry.size && file->size != entry.size) {
      damage.changed.push_back(entry.path);
    }
  }
  if (package.owns_runtime && !(damage.missing.empty() && damage.changed.empty())) package.damage = damage;
}

/// The names in the clauses such as `extra == "cpu"`.
Strings extras_named(const std::string& marker) {
  Strings names;
  for (auto at = marker.find("extra"); at != std::string::npos; at = marker.find("extra", at + 1)) {
    const std::string_view rest =
        trim(std::string_view(marker).substr(at + std::string_view("extra").size()));
    if (rest.starts_with("==")) add_once(names, normalize_name(text_after(trim(rest, "= \"'"), "", "\"'")));
  }
  return names;
}

/// Installers do not record which extras were asked for. An extra cannot be in use if one of its packages is
/// missing. ONNX Runtime does not count for that, because another distribution may have replaced it.
void keep_possible_extras(std::vector<Package>& packages, const Knowledge& knowledge) {
  for (Package& package : packages) {
    std::erase_if(package.extras, [&](const auto& extra) {
      bool matters = false;
      for (const std::string& text : extra.second) {
        const Requirement requirement = Requirement::parse(text).value_or(Requirement{});
        const bool is_conditional = contains(requirement.marker, " and ");
        if (!is_conditional && !requirement.name.starts_with("onnxruntime") &&
            find_by(packages, &Package::name, requirement.name) == nullptr)
          return true;
        matters = matters || !requirement.extras.empty() || affects_runtime(requirement.name, knowledge);
      }
      return !matters;
    });
  }
}

std::optional<Package> read_package(const FileSystem& files, const std::string& folder,
                                    const std::string& entry, const Knowledge& knowledge) {
  const std::string info = folder + "/" + entry;
  const bool egg = entry.ends_with(".egg-info");
  const std::string metadata =
      files.read(!egg                    ? info + "/METADATA"
                 : files.is_folder(info) ? info + "/PKG-INFO"
                                         : info,
                 kHeaderBytes)
          .value_or("");
  const Strings named = split(entry.substr(0, entry.rfind('.')), "-");
  // pip renames a directory to "~..." while it removes it, and leaves that behind if it is interrupted.
  if (named.empty() || !is_alnum(entry.front())) return std::nullopt;

  Package package{.name = normalize_name(header_value(metadata, "Name")),
                  .version = header_value(metadata, "Version"),
                  .location = folder,
                  .installer = lower(text_after(files.read_or_empty(info + "/INSTALLER"), "", " \n"))};
  if (package.name.empty()) package.name = normalize_name(named[0]);
  if (package.version.empty() && named.size() > 1) package.version = named[1];
  for (const std::string& requirement :
       egg ? parse_egg_requirements(files.read_or_empty(info + "/requires.txt"))
           : header_values(metadata, "Requires-Dist")) {
    const std::string marker = text_after(requirement, ";", "\n");
    if (!contains(marker, "extra")) package.requirements.push_back(without_credentials(requirement));
    for (const std::string& extra : extras_named(marker))
      package.extras[extra].push_back(without_credentials(requirement));
  }
  package.direct = package.installer != "conda" && files.is_file(info + "/direct_url.json");
  if (contains(package.name, "onnxruntime") || package.name.starts_with("ort")) {
    package.wheel_tags = header_values(files.read_or_empty(info + "/WHEEL"), "Tag");
    inspect_runtime_files(files, info, package, knowledge);
  }
  return package;
}

}  // namespace

bool affects_runtime(const std::string& name, const Knowledge& knowledge) {
  return contains(name, "onnxruntime") || name.starts_with("nvidia-") || knowledge.has_wheels_of(name);
}

std::vector<Package> read_packages(const FileSystem& files, const Strings& folders,
                                   const Knowledge& knowledge) {
  std::vector<Package> packages;
  Strings seen;
  for (const std::string& folder : folders) {
    if (is_in(files.real_path(folder), seen)) continue;
    seen.push_back(files.real_path(folder));
    std::vector<std::pair<Package, std::int64_t>> found;
    for (const std::string& entry : files.list(folder)) {
      if (!entry.ends_with(".dist-info") && !entry.ends_with(".egg-info")) continue;
      if (auto package = read_package(files, folder, entry, knowledge)) {
        found.emplace_back(std::move(*package),
                           files.stat(absolute_path(entry, folder)).value_or({}).changed_ns);
      }
    }
    // `pip install --target` leaves the old version's metadata behind. The last one written is the real one.
    std::ranges::stable_sort(found, [](const auto& a, const auto& b) {
      return std::tie(a.first.name, b.second) < std::tie(b.first.name, a.second);
    });
    for (auto& [package, written] : found) {
      const bool stale =
          !packages.empty() && packages.back().name == package.name && packages.back().location == folder;
      if (!stale) packages.push_back(std::move(package));
    }
  }
  keep_possible_extras(packages, knowledge);
  return packages;
}

}  // namespace ortvet
