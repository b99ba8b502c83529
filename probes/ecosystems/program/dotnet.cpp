#include "probes/ecosystems/program/dotnet.h"

#include "formats/dotnet/deps_json.h"
#include "probes/ecosystems/platforms.h"

namespace ortvet {

namespace {

constexpr std::size_t kMaxDepsJson = 16 * kMiB;
constexpr std::string_view kDepsEnding = ".deps.json";

Result<DotnetDependencies> read_deps_json(const FileSystem& files, const std::string& path) {
  const auto bytes = files.read(path, kMaxDepsJson + 1);
  ORTVET_TRY(bytes);
  if (bytes->size() > kMaxDepsJson) return fail("it is larger than {} MiB", kMaxDepsJson / kMiB);
  return parse_deps_json(*bytes);
}

}  // namespace

std::optional<std::string> deps_json_of(const FileSystem& files, const std::string& path) {
  if (files.is_folder(path)) {
    const Strings all = files.matching_paths(path, fmt::format("*{}", kDepsEnding));
    return all.size() == 1 ? std::optional(all.front()) : std::nullopt;
  }
  if (path.ends_with(kDepsEnding)) return path;
  const bool has_ending = lower(path).ends_with(".dll") || lower(path).ends_with(".exe");
  const std::string beside =
      fmt::format("{}{}", path.substr(0, path.size() - (has_ending ? 4 : 0)), kDepsEnding);
  return files.is_file(beside) ? std::optional(beside) : std::nullopt;
}

std::optional<std::string> describe_dotnet(const Host& host, const std::string& deps_json,
                                           Environment& environment) {
  Application& application =
      environment.application.emplace(Application{Packaging::dotnet, platform_of_program(host, "")});
  const auto dependencies = read_deps_json(*host.files, deps_json);
  if (!dependencies) {
    environment.failure =
        Failure{.kind = "start",
                .message = fmt::format("cannot read {}: {}", deps_json, dependencies.error().message)};
    return std::nullopt;
  }
  application.binding_version = dependencies->binding_version;
  const std::string core = own_library_name(host, "libonnxruntime.so");
  std::optional<std::string> library;
  for (const DotnetPackage& package : dependencies->packages) {
    RuntimeCopy& copy =
        application.copies.emplace_back(RuntimeCopy{package.name, package.version, parent_of(deps_json)});
    for (const NativeAsset& asset : package.assets) {
      add_once(copy.platforms, platform_name(asset.runtime_id));
      if (platform_name(asset.runtime_id) != application.platform) continue;
      const std::string path = absolute_path(asset.path, parent_of(deps_json));
      const auto damage = damage_of_library(*host.files, path);
      if (base_name(path) != core) {
        if (!damage) copy.provider_libraries.push_back(base_name(path));
      } else if (damage) {
        copy.damaged_files.push_back(*damage);
      } else {
        library = path;
      }
    }
  }
  // The GPU package is split by system, so some of its parts have nothing for this one.
  const auto is_for_here = [&](const RuntimeCopy& copy) {
    return is_in(application.platform, copy.platforms);
  };
  if (std::ranges::any_of(application.copies, is_for_here))
    std::erase_if(application.copies, std::not_fn(is_for_here));
  return library;
}

}  // namespace ortvet
