#include "probes/ecosystems/python/layout.h"

#include "core/version.h"
#include "formats/binary/elf.h"
#include "formats/python/metadata.h"
#include "formats/python/wheel_tag.h"
#include "probes/ecosystems/python/windows.h"
#include "probes/machine/system.h"

namespace ortvet {
namespace {

std::map<std::string, std::string> venv_settings(const FileSystem& files, const std::string& prefix) {
  return parse_pairs(files.read_or_empty(prefix + "/pyvenv.cfg"));
}

/// For an interpreter whose name has no version, such as a copy called python3.
std::string likeliest_library_name(const FileSystem& files, const std::string& program,
                                   const std::string& prefix) {
  Strings names = files.list(prefix + "/lib");
  std::erase_if(names, [&](const std::string& name) {
    return !name.starts_with("python") || !contains(name, ".") || !files.is_folder(prefix + "/lib/" + name);
  });
  const auto size = [&](const std::string& path) { return files.stat(path).value_or({.size = -1}).size; };
  // Debian has directories for other versions too, which hold only a part of the standard library.
  const auto rank = [&](const std::string& name) {
    return std::tuple(files.is_file(program) && size(path_in(parent_of(program), name)) == size(program),
                      files.is_file(fmt::format("{}/lib/{}/os.py", prefix, name)),
                      version_or_zero(trim(name, "python")));
  };
  return names.empty() ? "" : *std::ranges::max_element(names, {}, rank);
}

/// "python3.12": the name of the directory under lib.
std::string library_name(const FileSystem& files, const std::string& executable, const std::string& prefix) {
  const std::string program = files.real_path(executable);
  std::string name = base_name(program);
  // A virtual environment's link may lead to another version than the one that made its directories.
  const bool is_own =
      files.is_folder(prefix + "/lib/" + name) ||
      (contains(name, "python3.") && files.is_folder(parent_of(parent_of(program)) + "/lib/" + name));
  // Debian's lib/python3 serves all versions.
  if (is_own && contains(name, ".")) return name;
  return base_name(executable).starts_with("python") ? likeliest_library_name(files, program, prefix) : "";
}

Strings site_folders(const FileSystem& files, const std::string& prefix, const std::string& name) {
  Strings folders;
  for (const std::string& folder :
       {fmt::format("{}/local/lib/{}/dist-packages", prefix, name),
        fmt::format("{}/local/lib/{}/site-packages", prefix, name),
        fmt::format("{}/lib/{}/site-packages", prefix, name),
        fmt::format("{}/lib64/{}/site-packages", prefix, name), prefix + "/lib/python3/dist-packages"}) {
    if (files.is_folder(folder)) add_once(folders, files.real_path(folder));
  }
  return folders;
}

std::string manager_of(const FileSystem& files, const PythonFacts& facts) {
  const auto venv = venv_settings(files, facts.prefix);
  const bool is_venv = facts.prefix != facts.base_prefix;
  if (files.is_folder(facts.prefix + "/conda-meta")) return "conda";
  if (files.is_file(facts.prefix + "/pipx_metadata.json")) return "pipx";
  if (passes_through(facts.prefix, "pypoetry") && passes_through(facts.prefix, "virtualenvs"))
    return "poetry";
  if (venv.contains("uv") || passes_through(facts.prefix, "uv/python")) return "uv";
  if (is_venv && files.is_file(parent_of(facts.prefix) + "/poetry.lock")) return "poetry";
  if (is_venv) return venv.contains("virtualenv") ? "virtualenv" : "venv";
  if (kWindows && passes_through(facts.prefix, "WindowsApps")) return "store";
  if (kWindows && is_embedded(files, facts.prefix)) return "embedded";
  return contains(facts.prefix, "pyenv/versions/") || passes_through(facts.prefix, "pyenv-win") ? "pyenv"
                                                                                                : "system";
}

std::string platform_tag(const Host& host, const PythonFacts& facts, const std::string& architecture) {
  if (kWindows) return architecture == "i686" ? "win32" : architecture == "arm64" ? "win_arm64" : "win_amd64";
  if (!host.files->is_linux())
    return macos_platform(host.machine_details().macos_version.value_or("11"), architecture);
  const bool musl =
      contains(read_elf(host.files->read_at(facts.executable)).value_or({}).interpreter, "musl");
  const Libc libc = facts.glibc ? Libc{"glibc", *facts.glibc} : probe_libc(host);
  if (libc.version.empty() || musl != (libc.name == "musl")) return "linux_" + architecture;
  const Version level = version_or_zero(libc.version);
  return fmt::format("{}linux_{}_{}_{}", musl ? "musl" : "many", level.part(0), level.part(1), architecture);
}

}  // namespace

std::optional<std::string> interpreter_in(const FileSystem& files, const std::string& folder) {
  for (const std::string& name : kWindows ? Strings{kVenvPython, "python.exe"}
                                          : Strings{kVenvPython, "bin/python3", "python", "python3"}) {
    if (files.is_executable(path_in(folder, name))) return path_in(folder, name);
  }
  // A venv whose base Python is gone is still an environment, and worth a report.
  if (files.is_file(folder + "/pyvenv.cfg")) return path_in(folder, kVenvPython);
  return std::nullopt;
}

std::string canonical_interpreter(const FileSystem& files, const std::string& path) {
  if (kWindows) return canonical_on_windows(files, path);
  // In a venv the link itself matters, because Python finds pyvenv.cfg from where the link is.
  const bool in_venv = files.is_file(parent_of(parent_of(path)) + "/pyvenv.cfg");
  if (!base_name(files.real_path(path)).starts_with("py")) return path;
  const std::string folder = in_venv ? files.real_path(parent_of(path)) : parent_of(files.real_path(path));
  const bool is_system = is_in(folder, {"/usr/bin", "/usr/local/bin"});
  for (const std::string& name : is_system ? Strings{"python3"} : Strings{"python", "python3"}) {
    if (std::string plain = absolute_path(name, folder); files.real_path(plain) == files.real_path(path))
      return plain;
  }
  return in_venv ? absolute_path(base_name(path), folder) : files.real_path(path);
}

bool is_shim(const FileSystem& files, const std::string& path) {
  return base_name(parent_of(path)) == "shims" || (kWindows && is_python_launcher(files, path));
}

PythonFacts read_layout(const FileSystem& files, const std::string& executable) {
  if (kWindows) return read_windows_layout(files, executable);
  PythonFacts facts{.executable = executable, .prefix = parent_of(parent_of(executable))};
  auto venv = venv_settings(files, facts.prefix);
  facts.base_prefix = venv.contains("home") ? parent_of(venv["home"]) : facts.prefix;
  const std::string name = library_name(files, executable, facts.prefix);
  if (name.empty()) return facts;

  const Version series = version_or_zero(trim(name, "python"));
  facts.stdlib = facts.base_prefix + "/lib/" + name;
  facts.include = facts.base_prefix + "/include/" + name;
  facts.abi = fmt::format("cp{}{}{}", series.part(0), series.part(1),
                          name.ends_with('t')  ? "t"
                          : series.part(1) < 8 ? "m"
                                               : "");
  facts.version = series.series();
  for (const std::string& exact : {venv["version"], venv["version_info"]}) {
    if (exact.starts_with(series.series() + "."))
      facts.version = trim(exact.substr(0, exact.find_first_not_of("0123456789.")), ".");
  }
  facts.search_path = site_folders(files, facts.prefix, name);
  if (lower(venv["include-system-site-packages"]) == "true") {
    for (const std::string& folder : site_folders(files, facts.base_prefix, name))
      add_once(facts.search_path, folder);
  }
  return facts;
}

std::optional<std::string> find_conda(const Host& host, const std::string& prefix) {
  const char* own = kWindows ? "Scripts/conda.exe" : "condabin/conda";
  for (const std::string& path :
       {variable(host.variables, "CONDA_EXE"), variable(host.variables, "MAMBA_EXE"), path_in(prefix, own),
        path_in(parent_of(parent_of(prefix)), own)}) {
    if (is_absolute(path) && host.files->is_executable(path)) return path;
  }
  for (const char* name : {"conda", "mamba", "micromamba"}) {
    if (auto path = host.files->find_on_path(name, host.variables)) return path;
  }
  return std::nullopt;
}

std::string python_architecture(const Host& host, const PythonFacts& facts) {
  if (!facts.architecture.empty()) return facts.architecture;
  return read_elf(host.files->read_at(facts.executable))
      .value_or({.architecture = host.architecture})
      .architecture;
}

Interpreter describe_interpreter(const Host& host, const PythonFacts& facts) {
  const std::string architecture = python_architecture(host, facts);
  const Version version = version_or_zero(facts.version);
  Interpreter python{.implementation = facts.implementation,
                     .version = facts.version,
                     .abi = facts.abi,
                     .architecture = architecture,
                     .wheel_tag = fmt::format("{}{}{}-{}-{}", facts.implementation == "cpython" ? "cp" : "pp",
                                              version.part(0), version.part(1), facts.abi,
                                              platform_tag(host, facts, architecture)),
                     .prefix = facts.prefix,
                     .manager = manager_of(*host.files, facts),
                     .virtual_environment = facts.prefix != facts.base_prefix,
                     .uv = host.files->find_on_path("uv", host.variables),
                     .search_path = facts.search_path,
                     .user_site = facts.user_site,
                     .cpu_features = facts.cpu_features};
  python.externally_managed =
      !python.virtual_environment && host.files->is_file(facts.stdlib + "/EXTERNALLY-MANAGED");
  python.ensurepip = host.files->is_file(facts.stdlib + "/ensurepip/__init__.py");
  if (host.files->is_file(facts.include + "/Python.h")) python.headers = facts.include;
  if (python.manager == "conda") python.conda = find_conda(host, facts.prefix);
  return python;
}

}  // namespace ortvet
