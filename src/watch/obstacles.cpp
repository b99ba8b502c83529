// The reasons, in a program's file and flags, why the hooks cannot see its runtime.
#include "formats/binary/elf.h"
#include "watch/hooks.h"
#include "watch/observation.h"

namespace ortvet {
namespace {

/// Each of -I, -E and -S keeps a Python from running the hook. Flags can be joined, as in -Is.
bool skips_sitecustomize(const Strings& command) {
  if (!lower(base_name(command.front())).starts_with("py")) return false;
  for (auto word = command.begin() + 1; word != command.end() && word->starts_with('-'); ++word) {
    const std::size_t with_value = word->find_first_of("cmWX-", 1);
    if (word->find_first_of("IES") < with_value) return true;
    if (with_value != std::string::npos && contains("cm", word->substr(with_value, 1))) break;
    if (with_value + 1 == word->size() && word + 1 != command.end()) ++word;
  }
  return false;
}

}  // namespace

void note_obstacles(const Host& host, const Strings& command, ProgramRun& run) {
  if (!run.runtimes.empty()) return;
  const FileSystem& files = *host.files;
  const std::string& name = command.front();
  const std::string path = base_name(name) == name ? files.find_on_path(name, host.variables).value_or(name)
                                                   : absolute_path(name, host.cwd);
  const auto add = [&](WatchObstacle reason) { run.not_watched.push_back({reason, path}); };
  const auto elf = read_elf(files.read_at(path));
  if (skips_sitecustomize(command)) {
    add(WatchObstacle::no_python_hook);
  } else if (!has_native_hook()) {
    run.not_watched.push_back({WatchObstacle::no_native_hook});
  } else if (elf && files.file_contains(path, "onnxruntime/core/framework").value_or(false)) {
    add(WatchObstacle::built_in_runtime);
  } else if (elf && elf->interpreter.empty()) {
    add(WatchObstacle::static_program);
  } else if (elf && contains(elf->interpreter, "musl")) {
    add(WatchObstacle::musl_program);
  }
}

}  // namespace ortvet
