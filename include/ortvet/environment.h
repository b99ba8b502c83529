// Facts about one place that ONNX Runtime may run in.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/paths.h"
#include "ortvet/application.h"
#include "ortvet/devices.h"
#include "ortvet/failure.h"
#include "ortvet/fields.h"
#include "ortvet/linkage.h"
#include "ortvet/project.h"
#include "ortvet/trial.h"

namespace ortvet {

/// What a program runs with. A verdict holds for this context only.
struct Context {
  std::string user;
  std::string cwd;
  /// The variables on the allow-list in probes/context.cpp.
  std::map<std::string, std::string> env;
  /// The program calls onnxruntime.preload_dlls() before it makes a session.
  bool preload_dlls = false;
  /// The environment was run as its owner, but without that user's groups. So it may be denied devices that
  /// the user can use.
  bool groups_dropped = false;
  ORTVET_FIELDS(user, cwd, env, preload_dlls, groups_dropped)
};

struct Interpreter {
  std::string implementation;
  std::string version;
  /// "cp311", "cp313t".
  std::string abi;
  std::string architecture;
  /// The most specific wheel tag that the interpreter accepts. All other tags follow from this one.
  std::string wheel_tag;
  std::string prefix;
  /// What made the environment: "venv", "virtualenv", "uv", "poetry", "pipx", "conda", "pyenv", "system",
  /// and on Windows "store" and "embedded".
  std::string manager;
  bool virtual_environment = false;
  /// PEP 668: pip refuses to change this environment.
  bool externally_managed = false;
  /// Debian leaves this module out until python3-venv is installed.
  bool ensurepip = false;
  /// The directory of Python.h, if that is installed.
  std::optional<std::string> headers;
  /// Programs that can change this environment, where they were found.
  std::optional<std::string> uv;
  std::optional<std::string> conda;
  /// The directories of sys.path, in order, without the working directory.
  Strings search_path;
  /// Where `pip install --user` writes, if this interpreter reads it. The directory may not exist yet.
  std::optional<std::string> user_site;
  /// The CPU features that Windows reports to an x86 Python. Under emulation, these are the emulator's.
  std::optional<std::map<std::string, bool>> cpu_features;
  ORTVET_FIELDS(implementation, version, abi, architecture, wheel_tag, prefix, manager, virtual_environment,
                externally_managed, ensurepip, headers, uv, conda, search_path, user_site, cpu_features)

  /// Whether this is the Microsoft Store's Python, or a virtual environment made from it.
  bool is_from_store() const {
    return std::ranges::any_of(
        search_path, [](const std::string& folder) { return passes_through(folder, "WindowsApps"); });
  }
};

/// How the `onnxruntime` directory differs from a distribution's own list of files.
struct Damage {
  Strings missing;
  Strings changed;
  ORTVET_FIELDS(missing, changed)
};

/// An installed distribution, as its metadata files describe it.
struct Package {
  /// Normalised: lower case, with hyphens.
  std::string name;
  std::string version;
  std::string location;
  std::string installer;
  Strings requirements;
  /// Installed from a file, directory or URL. The address is not kept, as it may hold credentials.
  bool direct = false;
  Strings wheel_tags;
  /// The package ships the `onnxruntime` module: a full distribution, not a plugin or an add-on.
  bool owns_runtime = false;
  std::optional<Damage> damage;
  /// Set for a runtime that has the CUDA provider.
  std::optional<CudaBuild> cuda_build;
  /// What each extra requires, with the markers. Only for the extras that matter to ONNX Runtime, and that
  /// may be in use.
  std::map<std::string, Strings> extras;
  ORTVET_FIELDS(name, version, location, installer, requirements, direct, wheel_tags, owns_runtime, damage,
                cuda_build, extras)

  /// A wheel named onnxruntime that has no files, and only requires another distribution. It satisfies the
  /// apps that require onnxruntime, so that installers leave the other distribution alone.
  bool is_runtime_stub() const {
    return name == "onnxruntime" && !owns_runtime &&
           std::ranges::any_of(requirements,
                               [](const std::string& text) { return contains(text, "onnxruntime"); });
  }
};

/// What `import NAME` did.
struct Import {
  /// The file that the name resolves to. For a directory with no `__init__.py`, that directory.
  std::optional<std::string> origin;
  bool is_namespace = false;
  std::optional<Failure> failure;
  /// The output of a successful import. Some problems show nowhere else.
  std::string output;
  ORTVET_FIELDS(origin, is_namespace, failure, output)
};

/// An attempt to run a model on one provider.
struct Proof {
  std::string provider;
  /// The first stage that failed: "libraries", "device", "session", "placement" or "output". Absent when all
  /// passed. This is where the runtime gave up; the cause may be in an earlier stage.
  std::optional<std::string> failed_stage;
  std::optional<Failure> failure;
  /// What the runtime printed while it made a session that worked.
  std::string output;
  /// The module of the plugin that the provider comes from.
  std::optional<std::string> plugin;
  /// The kind of device that the provider used, if it can use several: "CPU", "GPU" or "NPU".
  std::optional<std::string> device;
  /// The linkage of the provider's own library, if it has one.
  std::optional<Linkage> linkage;
  /// What is still missing after onnxruntime.preload_dlls(), where that was tried.
  std::optional<Strings> missing_after_preload;
  /// The GPUs that the provider's library has code for, and the version of its PTX.
  Strings cuda_architectures;
  std::optional<std::string> ptx;
  /// The device that was asked for, as in ProviderDevice. Absent for the provider's default device.
  std::optional<std::string> requested_device;
  /// The attempt was made after importing this module, which loads libraries that the loader does not find
  /// by itself. If the attempt passed, `linkage` describes a program without that import.
  std::optional<std::string> after_import;
  /// Set if the attempt failed in cuDNN: whether a model that needs no cuDNN gave the right numbers.
  std::optional<bool> runs_without_cudnn;
  ORTVET_FIELDS(provider, failed_stage, failure, output, plugin, device, linkage, missing_after_preload,
                cuda_architectures, ptx, requested_device, after_import, runs_without_cudnn)

  /// The provider's libraries were found, so a failure may be one of this device alone.
  bool provider_loaded() const {
    return !failed_stage || (linkage && !linkage->problem && linkage->too_old.empty() &&
                             std::ranges::all_of(linkage->missing, &MissingLibrary::on_demand));
  }
};

/// A provider that was only read, as in an image.
struct ProviderFiles {
  std::string provider;
  /// Without the driver's libraries, which the host supplies.
  Linkage linkage;
  std::optional<CudaBuild> cuda_build;
  /// As in Proof.
  std::optional<std::string> plugin;
  /// torch is installed, and has a copy of each missing library.
  bool torch_may_supply = false;
  /// A stub of the driver's library that the loader would take in place of the host's.
  std::optional<std::string> driver_stub;
  ORTVET_FIELDS(provider, linkage, cuda_build, plugin, torch_may_supply, driver_stub)
};

struct Training {
  /// The failure of `import onnxruntime.training`.
  std::optional<Failure> failure;
  /// Whether ORTModule's C++ extensions are built. Absent where the build has no ORTModule.
  std::optional<bool> ortmodule_extensions;
  ORTVET_FIELDS(failure, ortmodule_extensions)
};

struct Runtime {
  Import import;
  std::string version;
  std::string build_info;
  /// The native library that was loaded.
  std::string binary;
  /// The providers that are compiled in. They may still not work.
  Strings providers;
  /// Present in training builds only.
  std::optional<Training> training;
  std::optional<bool> dlpack;
  std::optional<bool> telemetry;
  /// The highest values with which a one-node model loaded.
  std::optional<int> max_ir_version;
  std::optional<int> max_opset;
  std::optional<int> max_ml_opset;
  /// One for each provider, on its default device.
  std::vector<Proof> proofs;
  /// A session must be given its list of providers.
  bool demands_providers = false;
  /// The key in Facts::bulk of the runtime's list of CPU kernels.
  std::optional<std::string> kernels;
  /// The linkage of the native library, if the library does not work.
  std::optional<Linkage> linkage;
  std::optional<VcRuntime> vc_runtime;
  /// The proofs on other devices.
  std::vector<Proof> device_proofs;
  /// The GPUs as CUDA numbers them in this context. Set only if the build has a provider that uses CUDA.
  std::vector<NvidiaGpu> cuda_devices;
  /// In an image, in place of the proofs: each provider that has a library.
  std::vector<ProviderFiles> provider_files;
  ORTVET_FIELDS(import, version, build_info, binary, providers, training, dlpack, telemetry, max_ir_version,
                max_opset, max_ml_opset, proofs, demands_providers, kernels, linkage, vc_runtime,
                device_proofs, cuda_devices, provider_files)
};

struct Onnx {
  Import import;
  std::string version;
  /// What `onnx.helper.make_model` writes into a new model.
  std::optional<int> ir_version;
  std::optional<int> opset;
  /// The protobuf release that onnx's generated code requires. onnx's metadata may allow an older release.
  std::optional<std::string> protobuf_gencode;
  ORTVET_FIELDS(import, version, ir_version, opset, protobuf_gencode)
};

/// A runtime that is used through its C API.
struct Library {
  std::string soname;
  /// The file that a program gets if it asks the loader for that name.
  std::optional<std::string> loader_picks;
  /// The loader searches the library's directory, although another copy may come first.
  bool on_search_path = false;
  ORTVET_FIELDS(soname, loader_picks, on_search_path)
};

/// `library` is a shared library that programs use through the C API. The last three have an `application`.
ORTVET_OPEN_ENUM(EnvironmentKind, python, library, node, java, program)

/// Why an environment was chosen. `named`, `named_project`: a flag or the settings name it, or its project.
/// The others are for a command that names nothing. `activated`: it is the shell's activated environment.
/// `shell_with_runtime`: it is the shell's Python, and has ONNX Runtime. `surrounding_project`: it belongs to
/// the project around the working directory. `shell`: it is the shell's Python, and nothing else applies.
/// `entry_point`: an image's entry point starts it.
ORTVET_OPEN_ENUM(ChoiceReason, named, named_project, activated, shell_with_runtime, surrounding_project,
                 shell, entry_point)

struct Environment {
  /// Derived from the path alone, so it is stable.
  std::string id;
  EnvironmentKind kind;
  std::string path;
  /// Named by the user or taken by default, as opposed to discovered.
  bool chosen = false;
  Context context;
  /// Set when the environment could not be run. Its other facts then come from files.
  std::optional<Failure> failure;
  std::optional<Interpreter> python;
  std::vector<Package> packages;
  std::optional<Runtime> runtime;
  std::optional<Onnx> onnx;
  /// The file that `import numpy` resolves to.
  std::optional<std::string> numpy_origin;
  /// If a chosen environment has no runtime: other interpreters that have one, judging by their files.
  Strings other_pythons_with_runtime;
  std::optional<Library> library;
  /// The device files that the context's user may not open.
  Strings denied_devices;
  std::optional<Project> project;
  std::optional<ChoiceReason> chosen_because;
  /// Set for a global Python that the user did not name: the directory of the project around the working
  /// directory, if that project has an environment of its own. No install into this Python is then offered.
  std::optional<std::string> surrounding_project;
  /// The models that were run here.
  std::vector<ModelTrial> trials;
  std::optional<Application> application;
  ORTVET_FIELDS(id, kind, path, chosen, context, failure, python, packages, runtime, onnx, numpy_origin,
                ORTVET_AS(runtime_elsewhere) other_pythons_with_runtime, library, denied_devices, project,
                chosen_because, surrounding_project, trials, application)

  /// The environment's code runs only under the trust rules, and as its owner.
  bool was_found_unasked() const { return !chosen || chosen_because == ChoiceReason::surrounding_project; }

  /// The copy that comes first on the search path.
  const Package* package(std::string_view name) const { return find_by(packages, &Package::name, name); }
  /// The distributions that own the `onnxruntime` directory which comes first on the search path.
  std::vector<const Package*> runtime_packages() const;
  /// Whether ONNX Runtime is installed or importable here, working or not. A library always
  /// counts as installed.
  bool holds_runtime() const;
  /// It was read and not run. Mostly, the user asked for that.
  bool is_files_only() const { return failure && failure->kind == "not-run"; }
};

}  // namespace ortvet
