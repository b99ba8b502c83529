#include "packages/environment_view.h"

#include <array>

namespace ortvet {

const Interpreter& EnvironmentView::python() const {
  static const Interpreter kNone;
  return environment.python ? *environment.python : kNone;
}

const Runtime* EnvironmentView::imported() const {
  const auto& runtime = environment.runtime;
  return runtime && !runtime->import.failure && !is_files_only() ? &*runtime : nullptr;
}

const Package* EnvironmentView::runtime_package() const {
  const auto owners = environment.runtime_packages();
  // If there are several owners, only the one that was installed last has intact files.
  const auto whole = std::ranges::find_if(owners, [](const Package* owner) { return !owner->damage; });
  if (whole != owners.end()) return *whole;
  return owners.empty() ? nullptr : owners.front();
}

std::string EnvironmentView::release_in_files() const {
  if (!environment.application && !is_files_only()) return {};
  if (environment.runtime && !environment.runtime->version.empty()) return environment.runtime->version;
  const RuntimeCopy* copy = environment.application ? environment.application->main_copy() : nullptr;
  return copy != nullptr ? text_after(copy->version, "", "-") : "";
}

Subject EnvironmentView::runtime_subject() const {
  if (const RuntimeCopy* copy = environment.application ? environment.application->main_copy() : nullptr)
    return Subject::package(copy->package);
  const Package* package = runtime_package();
  return Subject::package(package != nullptr ? package->name : "onnxruntime");
}

std::optional<OnnxVersions> EnvironmentView::runtime_reads() const {
  const Runtime* runtime = imported();
  if (runtime != nullptr && runtime->max_ir_version && runtime->max_opset)
    return OnnxVersions{*runtime->max_ir_version, *runtime->max_opset, runtime->max_ml_opset.value_or(0)};
  const Package* package = runtime_package();
  return knowledge.runtime_reads(version_or_zero(runtime != nullptr   ? runtime->version
                                                 : package != nullptr ? package->version
                                                                      : release_in_files()));
}

bool EnvironmentView::has_vendor_runtime() const {
  const Package* package = runtime_package();
  if (package == nullptr) return environment.holds_runtime() && imported() != nullptr;
  // The index refuses wheels that are tagged plain "linux".
  const bool built_locally = std::ranges::any_of(
      package->wheel_tags, [](const std::string& tag) { return contains(tag, "-linux_"); });
  // NVIDIA's wheels for a Jetson have the same names as those on the index.
  const bool jetson = is_jetson() && package->name != "onnxruntime";
  return package->direct || contains(package->version, "+") ||
         (built_locally && package->installer != "conda") || jetson ||
         knowledge.distribution(package->name, package->version) == nullptr;
}

bool EnvironmentView::has_conflicting_runtimes() const {
  const auto owners = environment.runtime_packages();
  // conda's CUDA build is one package with two metadata directories.
  return owners.size() > 1 &&
         std::ranges::any_of(owners, [](const Package* owner) { return owner->installer != "conda"; });
}

Strings EnvironmentView::user_directories() const {
  const Context& context = environment.context;
  Strings folders{context.cwd};
  if (const auto found = context.env.find("PYTHONPATH"); found != context.env.end()) {
    for (std::string folder : split(found->second, facts.system.is_windows() ? ";" : ":")) {
      if (folder.starts_with("./") || folder.starts_with(".\\")) folder.erase(0, 2);
      folder = path_in(context.cwd, folder);
      add_once(folders, base_name(folder).empty() ? parent_of(folder) : folder);
    }
  }
  return folders;
}

std::optional<WheelTag> EnvironmentView::wheel_tag() const {
  return environment.python ? WheelTag::parse(environment.python->wheel_tag) : std::nullopt;
}

std::string EnvironmentView::platform() const {
  const auto tag = wheel_tag();
  const std::string architecture = tag ? tag->architecture() : facts.cpu.architecture;
  return facts.system.os + " " + (architecture == "arm64" ? "aarch64" : architecture);
}

bool EnvironmentView::has_apt() const {
  const std::string name = lower(facts.system.distribution);
  return std::ranges::any_of(
      std::array{"debian", "ubuntu", "raspbian", "raspberry pi os", "armbian", "devuan", "linux mint", "lmde",
                 "pop!_os", "kali", "elementary os", "zorin", "kde neon", "deepin"},
      [&](const char* family) { return contains(name, family); });
}

bool EnvironmentView::is_emulated() const {
  const auto family = [](const std::string& name) {
    return name.starts_with("arm") || name == "aarch64" ? "arm"
           : name == "i686" || name == "x86_64"         ? "x86"
                                                        : name;
  };
  return environment.python && !environment.failure && !facts.cpu.architecture.empty() &&
         family(environment.python->architecture) != family(facts.cpu.architecture);
}

}  // namespace ortvet
