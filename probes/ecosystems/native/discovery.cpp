#include "probes/ecosystems/native/discovery.h"

#include "probes/ecosystems/native/environment.h"
#include "probes/loader/loader.h"

namespace ortvet {
Strings library_folders(const Host& host, const Discovery& found) {
  Strings folders;
  const auto add = [&](const std::string& base, const std::string& pattern) {
    for (const std::string& folder :
         is_absolute(base) ? host.files->matching_paths(base, pattern) : Strings{})
      folders.push_back(folder);
  };
  for (const char* pattern :
       {"/usr/local/lib", "/usr/local/lib64", "/usr/local/onnxruntime*/lib*", "/opt/onnxruntime*/lib*",
        "/opt/homebrew/lib", "%PROGRAMFILES%/onnxruntime*/lib"})
    std::ranges::copy(host.matching(pattern), std::back_inserter(folders));
  for (const std::string& prefix : found.conda_prefixes) add(prefix, kWindows ? "Library/bin" : "lib");

  const std::string nuget = variable(host.variables, "NUGET_PACKAGES");
  add(nuget.empty() ? home_folder(host.variables) + "/.nuget/packages" : nuget,
      fmt::format("*onnxruntime*/*/runtimes/{}*/native", kWindows ? "win"
                                                         : kMacos ? "osx"
                                                                  : "linux"));
  return folders;
}

Strings discover_libraries(const Host& host, Discovery& found) {
  const auto loader = Loader::of_this_system(
      host, {.architecture = host.architecture, .cwd = host.cwd, .variables = host.variables});
  Strings paths;
  if (const std::string named = variable(host.variables, "ORT_DYLIB_PATH"); !named.empty())
    paths.push_back(library_path(host, named));
  for (const Strings& folders : {loader->folders(), library_folders(host, found)}) {
    for (const std::string& folder : folders) {
      for (const std::string& path : runtime_libraries_in(*host.files, folder)) paths.push_back(path);
    }
  }
  Strings seen;
  Strings libraries;
  for (const std::string& path : paths) {
    // Packages hold a copy for every platform. The copy in a Python package belongs to that environment. The
    // copy that ships with Windows is for Windows' own use, and is recorded with the machine's facts.
    const auto file = loader->describe(path);
    if (!file || !file->fits || passes_through(path, "onnxruntime/capi") ||
        (kWindows && is_within(path, safe_cwd())) || is_in(host.files->real_path(path), seen))
      continue;
    seen.push_back(host.files->real_path(path));
    libraries.push_back(path);
  }
  std::ranges::sort(libraries);
  found.watched.insert(found.watched.end(), {"/etc/ld.so.cache", "/usr/local/lib"});
  return libraries;
}

}  // namespace ortvet
