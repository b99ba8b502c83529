// `ortvet run --pid`: the libraries in a process's maps. The process is not stopped or entered.
#include "watch/loaded_files.h"
#include "watch/observation.h"

namespace ortvet {

Result<Observation> read_process_maps(const Host& host, const Knowledge& knowledge, std::int64_t pid) {
  if (!kLinux) return fail("--pid reads /proc, so it works only on Linux");
  const FileSystem& files = *host.files;
  const std::string process = fmt::format("/proc/{}", pid);
  if (files.is_absent(process)) return fail("there is no process {}", pid);
  const auto maps = files.read(process + "/maps", 64 * kMiB);
  if (!maps) return fail("{}; run ortvet as the process's user, or as root", maps.error().message);
  Strings paths;
  for (const std::string& line : split(*maps, "\n")) {
    if (const auto start = line.find(" /"); start != std::string::npos)
      paths.push_back(line.substr(start + 1));
  }
  remove_repeats(paths);

  ProgramRun run{.program = files.read_or_empty(process + "/comm"),
                 .pid = pid,
                 .not_watched = {{WatchObstacle::maps_only}}};
  Strings runtimes;
  for (const std::string& path : paths) {
    if (auto library = as_provider_library(knowledge, path)) run.libraries.push_back(*std::move(library));
    if (!is_python_binding(path) && !is_runtime_library(path)) continue;
    runtimes.push_back(path);
    // The process may be in a container. After an upgrade, the files on disk are of another version.
    const bool is_replaced = path.ends_with(" (deleted)");
    run.runtimes.push_back(
        {path, is_replaced ? std::nullopt : version_on_disk(files, fmt::format("{}/root{}", process, path))});
  }
  note_same_process(runtimes, run.runtimes);
  return Observation{std::move(run)};
}

}  // namespace ortvet
