#include "probes/machine/system.h"

#include "formats/binary/elf.h"
#include "formats/binary/pe.h"
#include "formats/binary/version_text.h"
#include "formats/python/metadata.h"
#include "formats/text/encoding.h"
#include "platform/registry.h"
#include "platform/scratch.h"
#include "probes/machine/cgroup.h"

namespace ortvet {
namespace {

std::optional<std::int64_t> meminfo_bytes(const Host& host, const std::string& name) {
  const auto kib = parse_int(trim(parse_pairs(host.read("/proc/meminfo"), ':')[name], " kB"));
  return kib ? std::optional(*kib * 1024) : std::nullopt;
}

std::optional<std::string> container_kind(const Host& host) {
  const std::string groups = host.read("/proc/1/cgroup");
  if (host.variables.contains("KUBERNETES_SERVICE_HOST") || contains(groups, "kubepods")) return "kubernetes";
  if (host.has("/run/.containerenv")) return "podman";
  if (host.has("/.dockerenv") || contains(groups, "/docker")) return "docker";
  if (host.has("/.singularity.d")) return "apptainer";
  if (std::string named = host.read("/run/systemd/container"); !named.empty() && named != "wsl") return named;
  if (contains(groups, "/lxc")) return "lxc";
  return std::nullopt;
}

/// WSL 1 calls its kernel "4.4.0-19041-Microsoft", and WSL 2 "5.15.90.1-microsoft-standard-WSL2".
std::optional<int> wsl_version(const std::string& kernel_release) {
  if (contains(kernel_release, "Microsoft")) return 1;
  if (contains(kernel_release, "microsoft")) return 2;
  return std::nullopt;
}

std::optional<Board> find_board(const Host& host, const BoardsTable& boards) {
  std::string model = host.read("/proc/device-tree/model");
  if (model.empty()) model = host.read("/sys/firmware/devicetree/base/model");
  model.resize(std::min(model.size(), model.find('\0')));
  // "# R35 (release), REVISION: 3.1, GCID: ..."
  const std::string tegra = host.read("/etc/nv_tegra_release");
  if (model.empty() && tegra.empty()) return std::nullopt;

  const bool jetson = !tegra.empty() || contains(model, "Jetson") ||
                      contains(host.read("/proc/device-tree/compatible"), "nvidia,tegra");
  Board board{.family = jetson                            ? "jetson"
                        : contains(model, "Raspberry Pi") ? "raspberry-pi"
                                                          : "other",
              .model = model};
  if (const std::string major = text_after(tegra, "# R", " "); parse_int(major)) {
    const std::string l4t = major + "." + text_after(tegra, "REVISION: ", ",");
    board.l4t = l4t;
    for (const std::string& key : {major, l4t}) {
      if (boards.jetpack.contains(key)) board.jetpack = boards.jetpack.at(key);
    }
  }
  return board;
}

/// Raspberry Pi OS, for one, boots a 64-bit kernel under a 32-bit system.
std::optional<std::string> narrower_userland(const Host& host, const std::string& machine) {
  const std::string shell = read_elf(host.files->read_at("/bin/sh")).value_or({}).architecture;
  // To a process with a 32-bit personality, a 64-bit ARM kernel reports armv8l.
  const bool narrower = (shell == "armv7l" && is_in(machine, {"aarch64", "armv8l"})) ||
                        (shell == "i686" && machine == "x86_64");
  return narrower ? std::optional(shell) : std::nullopt;
}

WindowsFacts windows_facts(const Host& host) {
  const auto long_paths =
      registry_number(R"(HKLM\SYSTEM\CurrentControlSet\Control\FileSystem)", "LongPathsEnabled");
  WindowsFacts facts{
      .long_paths = long_paths == 1U,
      .temporary_folder_length = static_cast<int>(utf16_length(temporary_folder(host.variables)))};
  if (const auto own =
          read_pe(host.files->read_at(path_in(system_folder(host, host.architecture), "onnxruntime.dll"))))
    facts.own_runtime = own->version.value_or("");
  return facts;
}

Libc libc_of_loader(const FileSystem& files, const std::string& loader) {
  if (loader.empty() || files.is_absent(loader)) return {};
  // musl's loader is its libc. glibc's lies beside its libc.
  if (contains(loader, "musl")) return {"musl", version_in_elf(files.read_at(loader), "1.").value_or("")};
  Strings places{path_in(parent_of(files.real_path(loader)), "libc.so.6")};
  // In an image made FROM scratch, the loader is often a copy and not a link.
  for (const char* pattern : {"lib/*-linux-gnu*/libc.so.6", "usr/lib/*-linux-gnu*/libc.so.6"}) {
    if (files.is_absent(places.front()))
      std::ranges::copy(files.matching_paths("/", pattern), std::back_inserter(places));
  }
  for (const std::string& place : places) {
    if (const auto version = glibc_version_in_elf(files.read_at(place))) return {"glibc", *version};
  }
  return {};
}

/// An image may have a static shell, or none.
Libc read_system_libc(const FileSystem& files) {
  Libc libc = read_libc(files, "/bin/sh");
  for (const char* pattern : {"lib*/ld-linux*.so*", "lib/ld-musl-*"}) {
    for (const std::string& loader : libc.name.empty() ? files.matching_paths("/", pattern) : Strings())
      libc = libc_of_loader(files, loader);
  }
  return libc;
}

}  // namespace

std::string system_folder(const Host& host, const std::string& architecture) {
  const std::string named = variable(host.variables, "SYSTEMROOT");
  return absolute_path(architecture == "i686" ? "SysWOW64" : "System32", named.empty() ? safe_cwd() : named);
}

Libc read_libc(const FileSystem& files, const std::string& program) {
  return libc_of_loader(files, read_elf(files.read_at(program)).value_or({}).interpreter);
}

Libc probe_libc(const Host& host) {
  if (const auto version = host.glibc_version; version && !host.has("/etc/alpine-release"))
    return {"glibc", *version};
  if (!host.may_run()) return read_system_libc(*host.files);
  for (const std::string& name : host.files->list("/lib")) {
    if (!name.starts_with("ld-musl-")) continue;
    // Run with no arguments, musl's loader prints its version.
    const auto outcome = host.run(host.command({"/lib/" + name}));
    return {"musl", outcome ? text_after(outcome->err, "Version ", "\n") : ""};
  }
  return {};
}

System read_linux_system(const Host& host, const BoardsTable& boards, const std::string& machine) {
  const Libc libc = probe_libc(host);
  std::string release = host.read("/proc/sys/kernel/osrelease");
  if (release.empty()) release = host.kernel().release;
  System system{.os = "linux",
                .distribution = parse_pairs(host.read("/etc/os-release") + "\n" +
                                            host.read("/usr/lib/os-release"))["PRETTY_NAME"],
                .kernel = release,
                .libc = libc.name,
                .libc_version = libc.version,
                .memory_bytes = meminfo_bytes(host, "MemTotal"),
                .container = container_kind(host),
                .wsl = wsl_version(release),
                .board = find_board(host, boards),
                .english_locale = host.has_locale("en_US.UTF-8"),
                .userland = narrower_userland(host, machine)};
  if (const auto limit = cgroup_memory(host); limit < system.memory_bytes) system.memory_limit_bytes = limit;
  return system;
}

System probe_system(const Host& host, const BoardsTable& boards) {
  const Kernel running = host.kernel();
  const MachineDetails details = host.machine_details();
  System system = host.files->is_linux() ? read_linux_system(host, boards, running.machine)
                                         : System{.os = lower(running.name),
                                                  .distribution = details.product,
                                                  .kernel = running.release,
                                                  .memory_bytes = details.memory_bytes,
                                                  .english_locale = host.has_locale("en_US.UTF-8"),
                                                  .os_version = details.macos_version};
  if (host.architecture != running.machine) system.ortvet_architecture = host.architecture;
  if (kWindows) system.windows = windows_facts(host);
  return system;
}

Readings take_readings(const Host& host) {
  Readings readings{.memory_available_bytes = kLinux ? meminfo_bytes(host, "MemAvailable")
                                                     : host.machine_details().memory_available_bytes};
  Strings paths{host.cwd};
  add_once(paths, temporary_folder(host.variables));
  for (const std::string& path : paths) {
    if (const auto space = host.files->disk_space(path))
      readings.disks.push_back({path, space->total, space->free});
  }
  return readings;
}

}  // namespace ortvet
