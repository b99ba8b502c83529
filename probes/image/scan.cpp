#include "probes/image/scan.h"

#include "formats/binary/elf.h"
#include "platform/clock.h"
#include "probes/ecosystems/python/environment.h"
#include "probes/ecosystems/python/layout.h"
#include "probes/image/context.h"
#include "probes/image/entry_point.h"
#include "probes/image/origins.h"
#include "probes/image/runtime_files.h"
#include "probes/image/search.h"
#include "probes/machine/system.h"

namespace ortvet {
namespace {

class ImageScanner {
 public:
  ImageScanner(const OpenImage& image, const ImageScope& scope, const Knowledge& knowledge)
      : image_(image),
        scope_(scope),
        knowledge_(knowledge),
        host_(host_of_image(image)),
        user_(user_of_image(image)),
        entry_(follow_entry_point(host_, image.config.command)),
        search_(search_image(host_)) {}

  Facts facts(const std::string& name) && {
    const ImageConfig& config = image_.config;
    Strings sources = entry_.source_folders;
    add_once(sources, host_.cwd);
    preload_dlls_ = scope_.preload_dlls || calls_preload_dlls(*host_.files, sources);
    recorded_ = {.name = name,
                 .platform = config.architecture.empty()
                                 ? "linux/" + architecture_for_docker(host_.architecture)
                                 : config.platform(),
                 .user = config.user,
                 .layer_count = static_cast<int>(config.layers.size()),
                 .computed_variables = entry_.computed_variables,
                 .runtime_folders = search_.runtime_folders};
    if (const std::string required = variable(host_.variables, "NVIDIA_REQUIRE_CUDA");
        !required.empty() && !parse_bool(variable(host_.variables, "NVIDIA_DISABLE_REQUIRE")).value_or(false))
      recorded_.required_cuda = required;

    for (const Target& target : scope_.named) add(read(target), ChoiceReason::named);
    if (scope_.named.empty()) choose_by_entry_point();
    const bool has_choice = !environments_.empty();
    for (const Target& target : search_.targets) {
      if (target.kind == EnvironmentKind::python) add_base_python(target.path);
      if (has_choice && !scope_.all) continue;
      if (Environment found = read(target); found.holds_runtime() || is_broken_venv(found))
        add(std::move(found), std::nullopt);
    }
    // The fix for an image without the runtime is an install, which needs a Python.
    if (const auto python = environments_.empty() ? default_python(host_) : std::nullopt)
      add(read({.path = *python}), ChoiceReason::shell);
    add_entry_point_fault();

    Facts facts{.hostname = name,
                .cpu = {.architecture = host_.architecture},
                .system = probe_system(host_, knowledge_.boards),
                .environments = std::move(environments_)};
    // These describe the place where a root was once used.
    facts.system.container.reset();
    facts.image = std::move(recorded_);
    add_origins(image_, knowledge_, facts);
    return facts;
  }

 private:
  Environment read(Target target) const {
    target.user = user_;
    target.preload_dlls = preload_dlls_ && target.kind == EnvironmentKind::python;
    if (target.cwd.empty()) target.cwd = host_.cwd;
    if (target.env.empty()) target.env = host_.variables;
    Environment environment = ecosystem_probe_of(target.kind).read(host_, target, knowledge_);
    environment.context.groups_dropped = false;
    environment.denied_devices.clear();
    add_runtime_files(host_, target, knowledge_, scope_.scratch_folder, environment);
    if (environment.is_files_only()) environment.failure.value().message = "nothing in an image is run";
    return environment;
  }

  /// A virtual environment that has the runtime's files, which its Python does not read.
  bool is_broken_venv(const Environment& environment) const {
    return environment.python && environment.python->virtual_environment &&
           std::ranges::any_of(search_.runtime_folders, [&](const std::string& folder) {
             return is_within(folder, environment.python->prefix);
           });
  }

  void add_base_python(const std::string& path) {
    const PythonFacts layout = read_layout(*host_.files, path);
    if (!layout.version.empty() && layout.prefix == layout.base_prefix && host_.files->is_executable(path))
      recorded_.base_pythons.emplace(version_or_zero(layout.version).series(), path);
  }

  void choose_by_entry_point() {
    std::optional<std::pair<Environment, std::string>> last_python;
    for (const auto& [target, word] : entry_.programs) {
      Environment started = read(target);
      // A program that only lacks some library may have nothing to do with the runtime.
      const auto& links = started.application.value_or(Application{}).links;
      const bool is_unrelated = links && links->name.empty() && !links->opens_at_run_time &&
                                links->linkage.missing.empty() && !links->linkage.problem;
      if ((started.holds_runtime() && !is_unrelated) || is_broken_venv(started)) {
        if (recorded_.program.empty()) recorded_.program = word;
        add(std::move(started), ChoiceReason::entry_point);
      } else if (target.kind == EnvironmentKind::python || target.kind == EnvironmentKind::node) {
        last_python.emplace(std::move(started), word);
      }
    }
    if (!environments_.empty()) return;
    const auto is_computed = [&](const char* name) { return is_in(name, entry_.computed_variables); };
    // That Python is the one that was meant, unless the image's runtime is for another language.
    if (last_python && !is_computed("PATH") && !is_computed("PYTHONPATH") &&
        (!search_.runtime_folders.empty() || last_python->first.kind == EnvironmentKind::node)) {
      recorded_.program = last_python->second;
      add(std::move(last_python->first), ChoiceReason::entry_point);
    } else if (const auto python = default_python(host_)) {
      if (Environment usual = read({.path = *python}); usual.holds_runtime())
        add(std::move(usual), ChoiceReason::shell);
    }
  }

  void add(Environment environment, std::optional<ChoiceReason> reason) {
    if (find_by(environments_, &Environment::id, environment.id) != nullptr) return;
    environment.chosen = reason.has_value() || is_broken_venv(environment);
    environment.chosen_because = std::move(reason);
    for (const Target& other :
         environment.python && !environment.holds_runtime() ? search_.targets : std::vector<Target>()) {
      if (other.kind == EnvironmentKind::python && other.path != environment.path && host_.has(other.path) &&
          has_runtime_installed(host_, other.path))
        add_once(environment.other_pythons_with_runtime, other.path);
    }
    const std::string program = executable_of(environment);
    // A program's own libraries are among the facts of its application.
    auto fault = program.empty()
                     ? std::nullopt
                     : start_fault(program, !environment.application.value_or(Application{}).links);
    if (!fault && environment.runtime) fault = denial(outermost_file(environment.runtime->binary));
    if (fault) {
      fault->environment = environment.id;
      recorded_.start_faults.push_back(*std::move(fault));
    }
    environments_.push_back(std::move(environment));
  }

  void add_entry_point_fault() {
    if (entry_.file.empty() || !recorded_.start_faults.empty() || !scope_.named.empty()) return;
    if (auto fault = is_absolute(entry_.file)
                         ? start_fault(entry_.file, false)
                         : StartFault{.problem = StartProblem::missing, .path = entry_.file})
      recorded_.start_faults.push_back(*std::move(fault));
  }

  std::optional<StartFault> denial(const std::string& path) const {
    Strings denied = image_.layers != nullptr ? image_.layers->denied_to(user_, path) : Strings();
    if (denied.empty()) return std::nullopt;
    // The closed directory may be on the way to a link, or on the way from that link to its target.
    return StartFault{.problem = StartProblem::denied,
                      .path = is_within(path, denied.back()) ? path : host_.files->real_path(path),
                      .denied = std::move(denied)};
  }

  std::optional<StartFault> start_fault(const std::string& program, bool with_libraries) const {
    const FileSystem& files = *host_.files;
    if (!host_.has(program))
      return StartFault{.problem = is_in(base_name(program), files.list(parent_of(program)))
                                       ? StartProblem::broken_link
                                       : StartProblem::missing,
                        .path = program};
    if (!files.is_executable(program))
      return StartFault{.problem = StartProblem::not_executable, .path = program};
    if (auto denied = denial(program)) return denied;
    const auto elf = read_elf(files.read_at(program));
    if (!elf || !with_libraries) return std::nullopt;
    const std::string real = files.real_path(program);
    Linkage linkage =
        probe_linkage({host_, knowledge_, {real, host_.architecture, host_.cwd, host_.variables}}, real);
    if (!elf->interpreter.empty() && files.is_absent(elf->interpreter))
      linkage.missing.push_back({elf->interpreter, real});
    if (linkage.architecture == host_.architecture && linkage.missing.empty() && linkage.too_old.empty())
      return std::nullopt;
    return StartFault{.problem = StartProblem::libraries, .path = program, .linkage = std::move(linkage)};
  }

  const OpenImage& image_;
  const ImageScope& scope_;
  const Knowledge& knowledge_;
  Host host_;
  User user_;
  EntryPoint entry_;
  ImageSearch search_;
  bool preload_dlls_ = false;
  Image recorded_;
  std::vector<Environment> environments_;
};

}  // namespace

Result<Snapshot> scan_image(const OpenImage& image, const std::string& name, const ImageScope& scope,
                            const Knowledge& knowledge) {
  Snapshot snapshot{
      .ortvet = std::string(product_version()),
      .probed_at = timestamp_now(),
      .facts = ImageScanner(image, scope, knowledge).facts(image.name.empty() ? name : image.name)};
  if (image.layers != nullptr) ORTVET_TRY(image.layers->state());
  return snapshot;
}

bool is_read_whole_in_image(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  const auto ends = [&](std::string_view ending) { return name.ends_with(ending); };
  return contains(name, "onnxruntime") || name.starts_with("libpython") || name.starts_with("libc.so") ||
         name.starts_with("libc-") ||
         std::ranges::any_of(std::array{".jar", ".war", "lock.json", ".deps.json", ".lock", "lock.yaml",
                                        ".pnp.cjs", "ld.so.cache", "RECORD"},
                             ends);
}

}  // namespace ortvet
