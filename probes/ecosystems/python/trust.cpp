#include "probes/ecosystems/python/trust.h"

namespace ortvet {
namespace {

/// The directories that hold the interpreter's own libraries, and with conda all other libraries. System
/// libraries are left to the OS.
Strings library_trees(const std::string& prefix) {
  if (kWindows) return {prefix + "/DLLs", prefix + "/Library/bin"};
  return is_in(prefix, {"/", "/usr", "/usr/local"}) ? Strings{} : Strings{prefix + "/lib"};
}

Strings own_trees(const FileSystem& files, const PythonFacts& layout) {
  Strings trees = layout.search_path;
  std::ranges::copy(library_trees(layout.prefix), std::back_inserter(trees));
  for (const std::string& folder : layout.search_path) {
    for (const std::string& name : files.list(folder)) {
      if (!name.ends_with(".pth")) continue;
      for (const std::string& line : split(files.read_or_empty(absolute_path(name, folder)), "\n")) {
        if (!line.starts_with('#') && !line.starts_with("import"))
          trees.push_back(absolute_path(line, folder));
      }
    }
  }
  return trees;
}

}  // namespace

const std::optional<TrustCheck>& PythonTrust::checked_once(const Strings& trees) {
  std::unique_lock lock(mutex_);
  auto& base = bases_[trees];
  if (!base.valid()) {
    base = std::async(std::launch::deferred, [trees] {
      TrustCheck trust;
      const auto passes = [&](const std::string& tree) { return static_cast<bool>(trust.add_tree(tree)); };
      return std::ranges::all_of(trees, passes) ? std::optional(std::move(trust)) : std::nullopt;
    });
  }
  lock.unlock();
  return base.get();
}

Result<std::optional<User>> PythonTrust::check(const FileSystem& files, const PythonFacts& layout,
                                               const Strings& also) {
  TrustCheck trust;
  for (const std::string& path : also) ORTVET_TRY(trust.add(path));
  for (const std::string& file : {layout.executable, layout.executable + "._pth",
                                  layout.prefix + "/pyvenv.cfg", layout.prefix + "/bin/pyvenv.cfg"}) {
    ORTVET_TRY(trust.add(file));
  }
  // On Windows, the program and its DLLs lie in the prefix itself.
  for (const std::string& prefix : kWindows ? Strings{layout.prefix, layout.base_prefix} : Strings{}) {
    for (const std::string& file : files.matching_paths(prefix, "*.*")) ORTVET_TRY(trust.add(file));
  }
  Strings base = library_trees(layout.base_prefix);
  if (!layout.stdlib.empty()) base.push_back(layout.stdlib);
  if (const auto& passed = checked_once(base)) trust.build_on(*passed);
  for (const Strings& trees : {own_trees(files, layout), base}) {
    for (const std::string& tree : trees) ORTVET_TRY(trust.add_tree(tree));
  }
  return trust.run_as();
}

bool PythonTrust::may_import_from(const FileSystem& files, const PythonFacts& layout,
                                  const std::string& folder) {
  TrustCheck interpreter;
  if (!interpreter.add(layout.prefix)) return false;
  TrustCheck trust = interpreter;
  // A directory without __init__.py matters only if it extends an installed namespace package.
  const auto is_package = [&](const std::string& name) {
    return name == "__pycache__" || files.is_file(path_in(folder, name) + "/__init__.py") ||
           std::ranges::any_of(layout.search_path,
                               [&](const std::string& site) { return files.is_folder(path_in(site, name)); });
  };
  const auto passes = [&](const std::string& name) {
    const std::string path = path_in(folder, name);
    return static_cast<bool>(is_package(name) ? trust.add_tree(path) : trust.add(path));
  };
  // The missing file shows that no other user can add a module.
  return passes("onnxruntime.py") && std::ranges::all_of(files.list(folder), passes) &&
         trust.run_as().has_value() == interpreter.run_as().has_value();
}

}  // namespace ortvet
