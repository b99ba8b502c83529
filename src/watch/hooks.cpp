#include "watch/hooks.h"

#include "platform/scratch.h"
#include "platform/shared_files.h"
#include "probes/context.h"

namespace ortvet {

EmbeddedFiles embedded_hooks();

namespace {

constexpr const char* kNativeHook = "ortvet-hook.so";
constexpr const char* kHookFolderStart = "ortvet-hooks-";

/// The hooks stay after ortvet has ended. A daemon keeps LD_AUDIT, and the loader would print an error in
/// each of its children if the file were gone. Root's hooks must also be readable for a child that drops its
/// rights.
Strings hook_parents(const Variables& variables) {
  Strings parents;
  if (!kWindows && is_root() && !variables.contains("XDG_CACHE_HOME"))
    parents.emplace_back("/var/cache/ortvet");
  const std::string cache =
      kWindows ? variable(variables, "LOCALAPPDATA") : xdg_folder(variables, "XDG_CACHE_HOME", ".cache");
  if (!cache.empty()) parents.push_back(path_in(cache, "ortvet"));
  parents.push_back(path_in(temporary_folder(variables), fmt::format("ortvet-cache-{}", current_user().uid)));
  return parents;
}

Result<std::string> publish_hooks(const Variables& variables) {
  const EmbeddedFiles files = embedded_hooks();
  std::string all;
  for (const auto& [name, content] : files) all.append(name).append(content);
  const std::string name = fmt::format("{}{:x}", kHookFolderStart, std::hash<std::string>()(all));
  Strings problems;
  for (const std::string& parent : hook_parents(variables)) {
    const std::string folder = path_in(parent, name);
    const auto published = contains(folder, kListSeparator)
                               ? fail("{} has a '{}' in its name", parent, kListSeparator)
                               : publish_files(folder, files);
    if (published) return folder;
    problems.push_back(published.error().message);
  }
  return fail("there is no place for the hooks: {}; set {} to another directory", join(problems, "; "),
              kWindows ? "TMP" : "XDG_CACHE_HOME");
}

void put_first(Variables& variables, const std::string& name, const std::string& entry) {
  const std::string others = without_hooks(variable(variables, name));
  variables[name] = others.empty() ? entry : entry + kListSeparator + others;
}

}  // namespace

bool has_native_hook() { return embedded_hooks().contains(kNativeHook); }

Strings watched_variables() {
  Strings names = recorded_variables();
  names.emplace_back("PATH");
  return names;
}

Result<Variables> install_hooks(Variables variables, const std::string& records) {
  const auto folder = publish_hooks(variables);
  ORTVET_TRY(folder);
  put_first(variables, "PYTHONPATH", *folder);
  if (has_native_hook()) put_first(variables, "LD_AUDIT", path_in(*folder, kNativeHook));
  variables["ORTVET_RUN_RECORDS"] = records;
  variables["ORTVET_RUN_VARIABLES"] = fmt::format(":{}:", join(watched_variables(), ":"));
  return variables;
}

std::string without_hooks(const std::string& list) {
  // An empty entry means the working directory, so it is kept.
  Strings entries;
  for (std::size_t start = 0; start <= list.size();) {
    const std::size_t end = std::min(list.find(kListSeparator, start), list.size());
    if (std::string entry = list.substr(start, end - start); !contains(entry, kHookFolderStart))
      entries.push_back(std::move(entry));
    start = end + 1;
  }
  return join(entries, kListSeparator);
}

}  // namespace ortvet
