#include "watch/loaded_files.h"

#include "probes/ecosystems/native/environment.h"

namespace ortvet {

bool is_python_binding(const std::string& path) {
  return base_name(path).starts_with("onnxruntime_pybind11_state");
}

bool is_runtime_library(const std::string& path) {
  const std::string name = base_name(path);
  // auditwheel adds a hash, as in libonnxruntime-1a2b3c4d.so.
  return name.starts_with("libonnxruntime.") ||
         (name.starts_with("libonnxruntime-") &&
          text_after(name, "-", ".").find_first_not_of("0123456789abcdef") == std::string::npos);
}

std::optional<LoadedLibrary> as_provider_library(const Knowledge& knowledge, const std::string& path) {
  const std::string name = base_name(path);
  if (const Product* product = knowledge.accelerators.product_of(name))
    return LoadedLibrary{path, product->name};
  const bool is_provider = contains(name, "onnxruntime_providers_") && !contains(name, "_providers_shared");
  return is_provider ? std::optional(LoadedLibrary{path}) : std::nullopt;
}

std::optional<std::string> version_on_disk(const FileSystem& files, const std::string& path) {
  const std::string version =
      is_python_binding(path)
          ? text_after(files.read_or_empty(path_in(parent_of(parent_of(path)), "__init__.py")),
                       "__version__ = \"", "\"")
          : version_from_files(files, path);
  return version.empty() ? std::nullopt : std::optional(version);
}

void note_same_process(const Strings& paths, std::vector<LoadedRuntime>& runtimes) {
  for (LoadedRuntime& runtime : runtimes) {
    if (!is_in(runtime.path, paths)) continue;
    ++runtime.processes;
    for (const std::string& other : paths) {
      if (other != runtime.path) add_once(runtime.loaded_with, other);
    }
  }
}

}  // namespace ortvet
