#include "app/build.h"

#include "formats/build/command.h"
#include "formats/build/files.h"
#include "formats/text/encoding.h"
#include "platform/files.h"
#include "platform/machine.h"

namespace ortvet {
namespace {

Result<std::string> release_named(const std::string& text) {
  auto version = Version::parse(text.starts_with("rel-") ? text.substr(4) : text);
  if (!version || version->release.size() < 2)
    return fail("'{}' is not a release of ONNX Runtime, such as 1.19.2", text.substr(0, 40));
  return version->base().str();
}

Result<BuildRequest> request_for(const std::string& text, const Variables& variables) {
  auto command = parse_build_command(text, variables);
  if (!command) return fail("cannot check that build: {}", command.error().message);
  return BuildRequest{*std::move(command)};
}

bool is_checkout(const std::string& path) {
  return is_file(path + "/VERSION_NUMBER") && is_file(path + "/tools/ci_build/build.py");
}

/// The checkout directory, derived from the build script's path.
std::string checkout_of(const BuildCommand& command, const Host& host) {
  std::string folder = absolute_path(command.folder, host.cwd);
  if (command.program.empty()) return folder;
  const std::string script = absolute_path(replace_all(command.program.back(), "\\", "/"), folder);
  return script.ends_with(".py") ? parent_of(parent_of(parent_of(script))) : parent_of(script);
}

bool is_in_git_clone(std::string path) {
  while (is_absent(path + "/.git") && parent_of(path) != path) path = parent_of(path);
  return !is_absent(path + "/.git");
}

/// A distribution's patched source comments out the CMake files of what it takes from the system.
std::string used_downloads(const std::string& list, const std::string& cmake) {
  Strings lines = split(list, "\n");
  std::erase_if(lines, [&](const std::string& line) {
    return contains(cmake, fmt::format("#include(external/{}.cmake)", text_after(line, "", ";")));
  });
  return join(lines, "\n");
}

std::vector<CMakeCache> read_caches(const std::string& path, const BuildCommand& command, bool windows) {
  std::string folder = command.value("--build_dir");
  // build.sh chooses a directory for each kind of target. Only that of a native build is known here.
  if (folder.empty() && (command.find("--android") != nullptr || command.find("--ios") != nullptr)) return {};
  if (folder.empty())
    folder = windows ? "build/Windows" : is_folder(path + "/build/MacOS") ? "build/MacOS" : "build/Linux";
  const BuildFlag* configurations = command.find("--config");
  std::vector<CMakeCache> caches;
  for (const std::string& name : configurations != nullptr ? configurations->values : Strings{"Debug"}) {
    const std::string directory = path_in(absolute_path(folder, path), name);
    const std::string text = read_or_empty(directory + "/CMakeCache.txt");
    const std::string made_in = text_after(text, "CMAKE_CACHEFILE_DIR:INTERNAL=", "\r\n");
    if (made_in.empty()) continue;
    caches.push_back({directory, text_after(text, "\nCMAKE_GENERATOR:INTERNAL=", "\r\n"),
                      !same_path(real_path(made_in), real_path(directory))});
  }
  return caches;
}

Checkout read_checkout(const std::string& path, const BuildCommand& command) {
  const auto read = [&](const Strings& names) {
    std::string text;
    for (const std::string& name : names) text += read_or_empty(absolute_path(name, path)) + "\n";
    return text;
  };
  const bool windows = command.program.empty() ? kWindows : command.program.back().ends_with(".bat");
  const std::string dependencies = read({"cmake/external/onnxruntime_external_deps.cmake"});
  const std::string scripts = read({"tools/ci_build/build.py", "tools/ci_build/build_args.py"});
  Checkout checkout{
      build_floors(read({"cmake/CMakeLists.txt", "cmake/external/cuda_configuration.cmake", "setup.py"}),
                   windows),
      argparse_flags(scripts), used_downloads(read({"cmake/deps.txt"}), dependencies)};
  checkout.lacks_downloads = contains(dependencies, "deps.txt") && is_absent(path + "/cmake/deps.txt");
  checkout.lacks_git = contains(scripts, "update_submodules(") && !is_in_git_clone(path);
  checkout.caches = read_caches(path, command, windows);
  if (const auto limit = process_memory_limit())
    checkout.process_memory_bytes = static_cast<std::int64_t>(limit->bytes);
  std::string folder = absolute_path(command.value("--build_dir"), path);
  while (parent_of(folder) != folder && !is_folder(folder)) folder = parent_of(folder);
  if (const auto space = disk_space(folder)) checkout.free_bytes = space->free;
  return checkout;
}

}  // namespace

Result<BuildRequest> parse_build_request(const std::string& text, const std::string& version) {
  auto request = request_for(text, {});
  ORTVET_TRY(request);
  if (version.empty()) return fail("'build' needs 'ort-version', such as 1.19.2");
  const auto release = release_named(version);
  ORTVET_TRY(release);
  request->version = *release;
  return request;
}

Result<BuildRequest> load_build_request(const std::string& text, const std::string& version,
                                        const std::string& source, const Host& host) {
  Variables variables = host.variables;
  // These variables stay unexpanded in the corrected command. host_of_build expands them.
  variables.erase("PWD");
  variables.erase("PATH");
  auto request = request_for(text, variables);
  ORTVET_TRY(request);
  std::string named = version;
  if (!source.empty() || version.empty()) {
    const std::string path =
        source.empty() ? checkout_of(request->command, host) : absolute_path(source, host.cwd);
    if (!is_checkout(path))
      return source.empty()
                 ? fail("--build needs --source DIR or --ort-version V, unless it is run in a checkout")
                 : fail(
                       "{} is not a checkout of ONNX Runtime: it should hold VERSION_NUMBER and "
                       "tools/ci_build/build.py",
                       source);
    request->checkout = read_checkout(path, request->command);
    if (real_path(checkout_of(request->command, host)) != real_path(path) && request->command.folder.empty())
      request->command.folder = path;
    named = without_byte_order_mark(read_or_empty(path + "/VERSION_NUMBER"));
  }
  const auto release = release_named(named);
  ORTVET_TRY(release);
  if (!version.empty() && version_or_zero(version).series() != version_or_zero(*release).series())
    return fail("--ort-version says {}, and the checkout is {}", version, *release);
  request->version = *release;
  return request;
}

Host host_of_build(const BuildRequest& request, Host host) {
  const auto path = request.command.variables.find("PATH");
  if (path != request.command.variables.end()) {
    host.variables["PATH"] =
        replace_all(replace_all(path->second, "${PATH}", variable(host.variables, "PATH")), "${PWD}",
                    absolute_path(request.command.folder, host.cwd));
  }
  return host;
}

void add_to_scope(const BuildRequest& request, const Knowledge& knowledge, Scope& scope) {
  for (const SdkKind& kind : knowledge.builds.sdk)
    scope.sdks[kind.kind] = request.command.home(kind.home, kind.variable);
  for (const char* tool : kNamedTools) scope.tools[tool] = request.command.named_tool(tool);
}

}  // namespace ortvet
