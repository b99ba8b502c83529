// Facts about the machine itself. An empty optional or a missing key means "could not be read", never "no".
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "core/strings.h"
#include "ortvet/fields.h"

namespace ortvet {

struct Cpu {
  /// The machine's real architecture, even if ortvet is emulated. Windows and macOS say "arm64", and Linux
  /// "aarch64".
  std::string architecture;
  std::string name;
  std::optional<int> physical_cores;
  std::optional<int> online_cores;
  /// Cores that are present but switched off, for example by a Jetson's power mode.
  std::optional<int> offline_cores;
  /// Whether sysfs lists the processors. ONNX Runtime needs that on ARM.
  std::optional<bool> listed_in_sysfs;
  /// Logical cores in this process's affinity mask.
  std::optional<int> allowed_cores;
  /// The cgroup's CPU quota, in cores.
  std::optional<double> quota_cores;
  /// Only the features of this architecture appear. True means that the OS lets programs use it, too.
  std::map<std::string, bool> features;
  ORTVET_FIELDS(architecture, name, physical_cores, online_cores, offline_cores, listed_in_sysfs,
                allowed_cores, quota_cores, features)

  /// The number of threads that fits the quota and the affinity mask, if ONNX Runtime's default of one thread
  /// for each physical core is too many.
  std::optional<int> threads_within_limit() const {
    const int pool = physical_cores.value_or(0);
    const double limit = std::min<double>(allowed_cores.value_or(pool), quota_cores.value_or(pool));
    if (!(limit > 0 && pool >= limit + 1)) return std::nullopt;
    return std::max(1, static_cast<int>(limit));
  }
};

struct Board {
  /// "jetson", "raspberry-pi" or "other".
  std::string family;
  std::string model;
  /// Jetson only: the Linux for Tegra release, and the JetPack that it belongs to.
  std::optional<std::string> l4t;
  std::optional<std::string> jetpack;
  ORTVET_FIELDS(family, model, l4t, jetpack)
};

struct WindowsFacts {
  /// Whether programs that ask for it may use paths beyond 260 characters.
  std::optional<bool> long_paths;
  /// The path length of the directory in which pip builds.
  std::optional<int> temporary_folder_length;
  /// The version of the onnxruntime.dll in System32, if there is one.
  std::optional<std::string> own_runtime;
  ORTVET_FIELDS(long_paths, temporary_folder_length, own_runtime)
};

struct System {
  /// "linux", "windows" or "darwin".
  std::string os;
  std::string distribution;
  std::string kernel;
  /// "glibc" or "musl".
  std::string libc;
  std::string libc_version;
  std::optional<std::int64_t> memory_bytes;
  /// The cgroup's limit, where it is below the machine's memory.
  std::optional<std::int64_t> memory_limit_bytes;
  std::optional<std::string> container;
  std::optional<int> wsl;
  std::optional<Board> board;
  /// Whether en_US.UTF-8 is installed, which the StringNormalizer operator uses by default.
  std::optional<bool> english_locale;
  /// The macOS version, such as "14.5". The Windows version is in `kernel`.
  std::optional<std::string> os_version;
  /// The architecture of a 32-bit system on a 64-bit kernel.
  std::optional<std::string> userland;
  /// The architecture that ortvet was built for, if it differs from the CPU's. ortvet can load only libraries
  /// of that architecture.
  std::optional<std::string> ortvet_architecture;
  std::optional<WindowsFacts> windows;
  ORTVET_FIELDS(os, distribution, kernel, libc, libc_version, memory_bytes, memory_limit_bytes, container,
                wsl, board, english_locale, os_version, userland, ortvet_architecture, windows)

  bool is_windows() const { return os == "windows"; }
};

struct Tool {
  /// The kind of tool: "gcc", "g++", "clang", "as", "cmake", "visual-studio", "msvc" (a toolset), ...
  std::string name;
  std::string path;
  std::optional<std::string> version;
  /// How a build would select the tool: "CC", "CXX", the plain commands that find it first on PATH, or the
  /// word by which a build command names it.
  Strings selected_by;
  /// Why there is no version.
  std::optional<std::string> problem;
  ORTVET_FIELDS(name, path, version, selected_by, problem)

  // Stored snapshots have these two values of `problem`, so their text must never change.
  static constexpr const char* kNotOnPath = "it is not on PATH";
  static constexpr const char* kNoSuchFile = "it does not exist";
  bool is_absent() const { return problem == kNotOnPath || problem == kNoSuchFile; }
};

/// A directory that a source build could use as an SDK.
struct Sdk {
  /// "cuda", "cudnn", "tensorrt", ...
  std::string kind;
  std::string path;
  bool exists = false;
  /// The directory has the expected compiler or headers.
  bool complete = false;
  /// The variable that build.py reads, such as CUDA_HOME, points to this directory.
  bool by_variable = false;
  std::optional<std::string> version;
  /// The newest major version of "gcc" and "clang" that the SDK's nvcc accepts, and the newest _MSC_VER of
  /// "msvc".
  std::map<std::string, int> newest_compilers;
  ORTVET_FIELDS(kind, path, exists, complete, by_variable, version, newest_compilers)
};

}  // namespace ortvet
