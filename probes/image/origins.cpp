#include "probes/image/origins.h"

#include <set>

#include "core/reflection.h"
#include "formats/python/requirement.h"
#include "probes/context.h"
#include "probes/ecosystems/open_runtime.h"
#include "probes/ecosystems/python/packages.h"

namespace ortvet {
namespace {

constexpr std::size_t kMaxPathsPerLayer = 1000;

std::map<std::string, std::string> lines_of_variables(const ImageConfig& config) {
  Strings names = recorded_variables();
  names.insert(names.end(), {"PATH", "NVIDIA_REQUIRE_CUDA"});
  std::map<std::string, std::string> lines;
  for (const std::string& line : config.variable_lines) {
    for (const std::string& name : names) {
      // The line's other variables may be secrets.
      const std::string value = line.starts_with("ENV " + name + " ")
                                    ? text_after(line, name + " ", " ")
                                    : text_after(line, " " + name + "=", " ");
      if (!value.empty() || contains(line, " " + name + "="))
        lines[name] = fmt::format("ENV {}={}", name, value);
    }
  }
  return lines;
}

/// The layer that wrote each Python package, by its directory and name.
std::map<std::string, int> layers_of_packages(const LayeredFileSystem& files,
                                              const Environment& environment) {
  std::map<std::string, int> layers;
  for (const std::string& folder : environment.python.value_or(Interpreter{}).search_path) {
    for (const std::string& info : files.matching_paths(folder, "*.*-info"))
      layers[path_in(folder, normalize_name(text_after(base_name(info), "", "-")))] =
          files.layer_of(files.is_file(info + "/METADATA") ? info + "/METADATA" : info);
  }
  return layers;
}

}  // namespace

void add_origins(const OpenImage& image, const Knowledge& knowledge, Facts& facts) {
  if (image.layers == nullptr) return;
  const LayeredFileSystem& files = *image.layers;
  Image& recorded = facts.image.value();
  std::vector<LayerChanges> changes;
  changes.reserve(image.config.layers.size());
  for (const ImageLayer& layer : image.config.layers) changes.push_back({layer});
  const auto add = [&](int layer, Strings LayerChanges::* list, const std::string& path) {
    if (layer == 0) return;
    Strings& paths = changes.at(static_cast<std::size_t>(layer - 1)).*list;
    if (paths.size() < kMaxPathsPerLayer) add_once(paths, path);
  };

  std::set<std::string> paths;
  std::set<std::string> names;
  const auto collect = [&](std::string_view field, const std::string& text) {
    if (text.starts_with('/') && field != "location") paths.insert(outermost_file(text));
    if (field == "name") names.insert(text);
    if (field == "damaged_files") names.insert(text_after(text, "", " :"));
  };
  for_each_text(facts.environments, "", collect);
  for_each_text(recorded.start_faults, "", collect);
  for_each_text(recorded.runtime_folders, "", collect);
  for (const Environment& environment : facts.environments) {
    std::map<std::string, int> written = layers_of_packages(files, environment);
    for (const Package& package : environment.packages) {
      const std::string key = path_in(package.location, package.name);
      if (affects_runtime(package.name, knowledge) || !package.wheel_tags.empty())
        add(written[key], &LayerChanges::packages, key);
      for (const std::string& file : package.damage.value_or(Damage{}).missing)
        paths.insert(path_in(package.location, file));
    }
  }
  for (const std::string& path : paths) add(files.layer_of(path), &LayerChanges::added, path);
  for (const auto& [path, layer] : files.removed()) {
    if ((paths.contains(path) || names.contains(base_name(path))) && files.is_absent(path))
      add(layer, &LayerChanges::removed, path);
  }
  std::erase_if(changes, [](const LayerChanges& one) {
    return one.added.empty() && one.removed.empty() && one.packages.empty();
  });
  recorded.changes = std::move(changes);
  recorded.variable_lines = lines_of_variables(image.config);
}

}  // namespace ortvet
