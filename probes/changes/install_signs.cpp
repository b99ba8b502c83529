#include "probes/changes/install_signs.h"

#include "probes/changes/installer_processes.h"

namespace ortvet {
namespace {

/// Unfinished files that nothing has written to for this long were left by an installer that died.
constexpr std::chrono::seconds kMaxInstallerPause{15};
constexpr std::chrono::seconds kRecentWrite{2};
constexpr std::size_t kMaxEntriesVisited = 20'000;

std::int64_t change_time(const FileSystem& files, const std::string& path) {
  return files.stat(path).value_or({}).changed_ns;
}

/// A time in the future comes from another clock, so it is ignored.
bool is_younger_than(std::int64_t time_ns, std::chrono::seconds age) {
  const std::chrono::nanoseconds passed(wall_clock_ns() - time_ns);
  return passed.count() >= 0 && passed < age;
}

/// Whether one of the paths, or anything below one, changed within `age` and later than `after_ns`. The
/// search itself takes at most `age`: on a network drive, 20,000 entries can take minutes, and requests wait.
bool any_changed_within(const FileSystem& files, Strings paths, std::chrono::seconds age,
                        std::int64_t after_ns = 0) {
  const auto deadline = Clock::now() + age;
  for (std::size_t i = 0; i < paths.size() && Clock::now() < deadline; ++i) {
    const std::string path = paths[i];
    const FileInfo info = files.stat(path).value_or({});
    if (info.changed_ns > after_ns && is_younger_than(info.changed_ns, age)) return true;
    if (!info.folder || paths.size() >= kMaxEntriesVisited) continue;
    for (const std::string& name : files.list(path)) paths.push_back(path_in(path, name));
  }
  return false;
}

/// pip renames what it replaces to "~..." until the new version is complete. Installers unpack WHEEL with the
/// package, and write INSTALLER and RECORD last.
bool is_unfinished_entry(const FileSystem& files, const std::string& path) {
  return base_name(path).starts_with('~') ||
         (path.ends_with(".dist-info") && files.is_file(path + "/WHEEL") &&
          !(files.is_file(path + "/INSTALLER") && files.is_file(path + "/RECORD")));
}

void add_file_signs(const FileSystem& files, const std::string& folder, std::chrono::seconds max_age,
                    InstallSigns& signs) {
  Strings unfinished;
  Strings modules;
  std::int64_t last_finished = 0;
  for (const std::string& name : files.list(folder)) {
    const std::string path = path_in(folder, name);
    const FileInfo info = files.stat(path).value_or({});
    if (!info.folder || name == "__pycache__" || !is_younger_than(info.changed_ns, max_age)) continue;
    if (is_unfinished_entry(files, path)) {
      unfinished.push_back(path);
    } else if (name.ends_with(".dist-info") || name.ends_with(".egg-info")) {
      last_finished = std::max(last_finished, info.changed_ns);
    } else {
      modules.push_back(path);
    }
  }
  if (unfinished.empty()) {
    signs.recent_writes =
        signs.recent_writes || any_changed_within(files, modules, kRecentWrite, last_finished);
  } else if (any_changed_within(files, unfinished, kMaxInstallerPause) ||
             any_changed_within(files, modules, kMaxInstallerPause, last_finished)) {
    signs.installer = "an installer has not finished with " + unfinished.front();
  }
}

bool writes_to(const FileSystem& files, const InstallerProcess& process, const InstallFolders& folders) {
  return std::ranges::any_of(process.destinations, [&](const std::string& destination) {
    // A virtual environment may also use the packages of its base interpreter.
    const auto is_written = [&](const std::string& folder) {
      const std::string real = files.real_path(folder);
      return real == destination || is_within(real, destination + "/lib");
    };
    return destination == files.real_path(folders.prefix) ||
           std::ranges::any_of(folders.package_folders, is_written);
  });
}

}  // namespace

InstallSigns find_install_signs(const Host& host, const InstallFolders& folders,
                                std::chrono::seconds max_age) {
  const auto is_recent = [&](const std::string& path) {
    return is_younger_than(change_time(*host.files, path), max_age);
  };
  Strings changed = folders.package_folders;
  std::erase_if(changed, std::not_fn(is_recent));
  // An installer that only downloads, or asks a question, has not touched the environment yet.
  if (changed.empty() && !is_recent(path_in(folders.prefix, "conda-meta"))) return {};

  for (const InstallerProcess& process : running_installers(host)) {
    if (writes_to(*host.files, process, folders))
      return {fmt::format("{} is running as process {}", process.name, process.pid)};
  }
  if (const std::string lock = path_in(folders.prefix, ".lock"); host.files->is_locked(lock))
    return {"uv holds the lock " + lock};
  InstallSigns signs;
  for (const std::string& folder : changed) add_file_signs(*host.files, folder, max_age, signs);
  return signs;
}

}  // namespace ortvet
