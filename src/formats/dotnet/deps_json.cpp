#include "formats/dotnet/deps_json.h"

#include "core/paths.h"
#include "formats/text/document.h"

namespace ortvet {

Result<DotnetDependencies> parse_deps_json(std::string_view bytes) {
  const auto document = parse_json_document(bytes);
  ORTVET_TRY(document);
  const std::string& target = (*document)["runtimeTarget"]["name"].text;
  const Document& packages = (*document)["targets"][target];
  if (!packages.is_table()) return fail("it has no list of packages for its runtimeTarget");
  DotnetDependencies found;
  for (const Document& entry : packages.items) {
    DotnetPackage package{text_after(entry.key, "", "/"), text_after(entry.key, "/", "")};
    if (lower(package.name) == "microsoft.ml.onnxruntime.managed") found.binding_version = package.version;
    // A build for one platform puts that platform's files beside the program.
    for (const Document& asset : entry["native"].items)
      package.assets.push_back({base_name(asset.key), text_after(target, "/", "")});
    for (const Document& asset : entry["runtimeTargets"].items)
      package.assets.push_back({asset.key, asset["rid"].text});
    std::erase_if(package.assets, [](const NativeAsset& asset) {
      const std::string name = base_name(asset.path);
      const bool is_library = name.ends_with(".so") || name.ends_with(".dll") || name.ends_with(".dylib");
      return !is_library || is_in("..", split(asset.path, "/\\")) || is_absolute(asset.path) ||
             !(contains(name, "onnxruntime.") || contains(name, "onnxruntime_providers_"));
    });
    if (!package.assets.empty()) found.packages.push_back(std::move(package));
  }
  return found;
}

}  // namespace ortvet
