#include "probes/ecosystems/program/executable.h"

#include "formats/binary/elf.h"
#include "probes/ecosystems/native/discovery.h"
#include "probes/ecosystems/native/environment.h"
#include "probes/ecosystems/platforms.h"
#include "probes/loader/pe_loader.h"

namespace ortvet {

namespace {

bool is_runtime_library_name(const std::string& name) {
  const std::string file = base_name(name);
  return file.starts_with("libonnxruntime.so") ||
         is_in(lower(file), {"onnxruntime.dll", "onnxruntime_conda.dll"});
}

/// The loader follows links to the program before it looks at the program's directory.
LoadingProcess process_of(const Host& host, const std::string& path, const Command& context) {
  return {host.files->real_path(path), host.architecture, context.cwd, context.variables};
}

/// The first file, in the loader's order, that asks for the runtime by name.
void find_runtime_request(const FileSystem& files, ProgramLinks& links) {
  Strings askers{links.linkage.path};
  for (const auto& [name, path] : links.linkage.resolved) askers.push_back(path);
  for (const std::string& path : askers) {
    const ReadAt read = files.read_at(path);
    const Elf elf = read_elf(read).value_or({.needed = read_pe(read).value_or({}).imports});
    const auto name = std::ranges::find_if(elf.needed, is_runtime_library_name);
    if (name == elf.needed.end()) continue;
    links.name = *name;
    links.needed_by = path;
    for (const std::string& version :
         elf.versions_needed.contains(*name) ? elf.versions_needed.at(*name) : Strings())
      links.release = text_after(version, "VERS_", "");
    return;
  }
}

/// The directories in which people keep a runtime for a program: beside it, and above it in its project.
Strings folders_near(const FileSystem& files, const std::string& program) {
  Strings folders;
  std::string above = parent_of(program);
  for (int level = 0; level < 4 && parent_of(above) != above; ++level, above = parent_of(above)) {
    folders.push_back(above);
    for (const char* pattern : {"lib*", "*onnxruntime*", "*onnxruntime*/lib*", "*/*onnxruntime*/lib*",
                                ".venv/lib/python*/site-packages/onnxruntime/capi"}) {
      // Far above the program, a wide search would go through other people's directories.
      if (level < 2 || !std::string_view(pattern).starts_with("*/"))
        std::ranges::copy(files.matching_paths(above, pattern), std::back_inserter(folders));
    }
  }
  return folders;
}

bool is_in_loader_config(const FileSystem& files, const std::string& folder) {
  Strings configs = files.matching_paths("/etc/ld.so.conf.d", "*.conf");
  configs.emplace_back("/etc/ld.so.conf");
  return std::ranges::any_of(configs, [&](const std::string& path) {
    return is_in(folder, split(files.read_or_empty(path), "\n"));
  });
}

bool gets_its_runtime(const ProgramLinks& links, const Linkage& linkage) {
  return linkage.resolved.contains(links.name) &&
         find_by(linkage.too_old, &MissingVersion::path, linkage.resolved.at(links.name)) == nullptr;
}

std::vector<FittingLibrary> find_fitting_libraries(const LinkageScope& scope, const ProgramLinks& links) {
  constexpr std::size_t kMostListed = 3;
  const FileSystem& files = *scope.host.files;
  const auto loader = Loader::of_this_system(scope.host, scope.process);
  Strings folders = links.linkage.searched;
  const Discovery discovery{.conda_prefixes = {variable(scope.process.variables, "CONDA_PREFIX")}};
  for (const Strings& more :
       {folders_near(files, links.linkage.path), loader->folders(), library_folders(scope.host, discovery)})
    folders.insert(folders.end(), more.begin(), more.end());
  std::vector<FittingLibrary> found;
  Strings seen;
  for (const std::string& folder : folders) {
    for (std::string path : runtime_libraries_in(files, folder)) {
      const auto file = loader->describe(path);
      if (!file || !file->fits || lower(file->name) != lower(links.name) ||
          is_in(files.real_path(path), seen) ||
          (links.release && !is_in("VERS_" + *links.release, file->versions_defined)) ||
          found.size() == kMostListed)
        continue;
      seen.push_back(files.real_path(path));
      if (files.real_path(path_in(folder, links.name)) == seen.back() ||
          files.is_file(path_in(folder, links.name)))
        path = path_in(folder, links.name);
      // The file may lack its link, so a directory wins if the loader looks at it before the one it now uses.
      LoadingProcess changed = scope.process;
      changed.variables["LD_LIBRARY_PATH"] = folder + ":" + variable(changed.variables, "LD_LIBRARY_PATH");
      const Linkage then = Loader::of_this_system(scope.host, changed)->resolve(links.linkage.path, {});
      const auto place_of = [&](const std::string& one) { return std::ranges::find(then.searched, one); };
      const auto now = links.linkage.resolved.find(links.name);
      const bool wins =
          now == links.linkage.resolved.end() ||
          (links.variable != "LD_PRELOAD" && place_of(folder) < place_of(parent_of(now->second)));
      found.push_back({path, files.is_linux() && wins, is_in_loader_config(files, folder)});
    }
  }
  return found;
}

std::optional<std::string> variable_that_gives(const LoadingProcess& process, const std::string& library) {
  for (const char* name : {"LD_PRELOAD", kWindows ? "PATH" : "LD_LIBRARY_PATH"}) {
    for (const std::string& entry : split(variable(process.variables, name), kWindows ? ";" : ": ")) {
      if (is_in(absolute_path(entry, process.cwd), {library, parent_of(library)})) return name;
    }
  }
  return std::nullopt;
}

/// A Windows program on another system. Only the DLLs beside it are known here.
Failure describe_windows_program(const Host& host, const std::string& path, const Pe& program) {
  const std::string beside = path_in(parent_of(path), "onnxruntime.dll");
  const auto dll = read_pe(host.files->read_at(beside));
  std::string found =
      "there is no onnxruntime.dll beside it, so it would get the old one of Windows itself, or none";
  if (dll && dll->architecture != program.architecture && !dll->hybrid) {
    found = fmt::format("the onnxruntime.dll beside it is for {}, and cannot be loaded", dll->architecture);
  } else if (dll) {
    found = fmt::format("it would load the onnxruntime.dll beside it, version {}",
                        dll->version.value_or("unknown"));
  }
  return {.kind = "unsupported",
          .message = fmt::format("it is for Windows on {}; {}", program.architecture, found)};
}

/// Rust's `ort` crate reads this variable. Any other program names its library in its own code.
std::optional<std::string> opened_library(const LinkageScope& scope, const std::string& program,
                                          ProgramLinks& links) {
  const std::string named = variable(scope.process.variables, "ORT_DYLIB_PATH");
  if (named.empty() || !scope.host.files->file_contains(program, "ORT_DYLIB_PATH").value_or(false))
    return std::nullopt;
  links.variable = "ORT_DYLIB_PATH";
  if (std::string beside = absolute_path(named, parent_of(program));
      is_absolute(named) || scope.host.has(beside))
    return beside;
  return Loader::of_this_system(scope.host, scope.process)
      ->find(named)
      .value_or(absolute_path(named, scope.process.cwd));
}

}  // namespace

Result<> check_uses_runtime(const Host& host, const std::string& path) {
  const FileSystem& files = *host.files;
  const auto has = [&](std::string_view text) { return files.file_contains(path, text).value_or(false); };
  const LoadingProcess process = process_of(host, path, command_for(host, {.chosen = true}));
  ProgramLinks links{.linkage = Loader::of_this_system(host, process)->resolve(process.executable, {})};
  find_runtime_request(files, links);
  if (!links.name.empty() || !links.linkage.missing.empty() ||
      (links.linkage.problem && files.read(path, 4).value_or("") == "\177ELF"))
    return {};
  // The runtime's own code has the paths of its sources, for its error messages.
  if (has("onnxruntime/core/session/") && has("CPUExecutionProvider") && has("Load model from "))
    return fail(
        "{} has ONNX Runtime linked in, so there is no library to check; give it your model, and pipe its "
        "errors to `ortvet explain`",
        path);
  if (has("OrtGetApiBase")) return {};
  return fail(
      "{} does not use ONNX Runtime, as far as its file shows. If it loads a plugin that does, give that "
      "plugin, or use `ortvet run -- PROGRAM`",
      path);
}

std::optional<std::string> describe_executable(const LinkageScope& scope, Environment& environment) {
  const Host& host = scope.host;
  const FileSystem& files = *host.files;
  const std::string& program = scope.process.executable;
  Application& application =
      environment.application.emplace(Application{Packaging::executable, platform_of_program(host, program)});
  if (const auto pe = read_pe(files.read_at(program)); pe && !kWindows) {
    environment.failure = describe_windows_program(host, program, *pe);
    return std::nullopt;
  }
  ProgramLinks& links = application.links.emplace(ProgramLinks{.linkage = probe_linkage(scope, program)});
  Linkage& linkage = links.linkage;
  // The libraries that the runtime opens later are the providers' concern.
  std::erase_if(linkage.missing, [](const MissingLibrary& one) { return one.on_demand; });
  if (const std::string loader = read_elf(files.read_at(program)).value_or({}).interpreter;
      !loader.empty() && files.is_absent(loader) && linkage.architecture == scope.process.architecture)
    linkage.missing.insert(linkage.missing.begin(), {loader, program});
  find_runtime_request(files, links);
  const bool starts = !linkage.problem && linkage.missing.empty() && linkage.too_old.empty();
  if (links.name.empty()) {
    links.opens_at_run_time = starts;
    return starts ? opened_library(scope, program, links) : std::nullopt;
  }
  if (linkage.resolved.contains(links.name))
    links.variable = variable_that_gives(scope.process, linkage.resolved.at(links.name));
  if (!gets_its_runtime(links, linkage) && linkage.architecture == scope.process.architecture)
    links.fitting = find_fitting_libraries(scope, links);
  return starts && linkage.resolved.contains(links.name) ? std::optional(linkage.resolved.at(links.name))
                                                         : std::nullopt;
}

OpenRuntime open_for_executable(const Host& host, Target target, const std::string& library) {
  // A program's RPATH also holds for the libraries that its libraries open.
  const Command context = command_for(host, target);
  Strings folders = Loader::of_this_system(host, process_of(host, target.path, context))->program_folders();
  if (const std::string own = variable(context.variables, "LD_LIBRARY_PATH"); !folders.empty()) {
    if (!own.empty()) folders.push_back(own);
    target.env["LD_LIBRARY_PATH"] = join(folders, ":");
  }
  return open_native(host, target, library);
}

}  // namespace ortvet
