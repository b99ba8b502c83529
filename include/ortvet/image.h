// Facts about a container image. Its system and its environments are in the usual parts of a snapshot.
#pragma once

#include "ortvet/fields.h"
#include "ortvet/linkage.h"

namespace ortvet {

struct ImageLayer {
  /// Counted from 1, with the base first.
  int number = 0;
  /// Of the uncompressed layer, as `docker inspect` shows it.
  std::string digest;
  /// The Dockerfile line that made it. Empty if the image's history does not say.
  std::string instruction;
  ORTVET_FIELDS(number, digest, instruction)
};

/// What one layer did to the files that the other facts mention.
struct LayerChanges {
  ImageLayer layer;
  Strings added;
  Strings removed;
  /// Python packages, each as its directory and its normalised name: "/usr/lib/python3/dist-packages/numpy".
  Strings packages;
  ORTVET_FIELDS(layer, added, removed, packages)
};

/// With `libraries`, the fault's linkage says what is wrong.
ORTVET_OPEN_ENUM(StartProblem, missing, broken_link, not_executable, denied, libraries)

/// Why a program in the image cannot be started, or cannot reach the runtime.
struct StartFault {
  /// Absent for the entry point itself.
  std::optional<std::string> environment;
  StartProblem problem;
  std::string path;
  /// For `denied`: the directories on the way, and perhaps the file itself, that the user may not use.
  Strings denied;
  std::optional<Linkage> linkage;
  ORTVET_FIELDS(environment, problem, path, denied, linkage)
};

/// The machine that an image is compared with. The snapshot's CPU features and devices are then that
/// machine's.
struct ImageHost {
  std::string hostname;
  std::string architecture;
  ORTVET_FIELDS(hostname, architecture)
};

struct Image {
  /// Its tag, or else the name of its file.
  std::string name;
  /// "linux/amd64".
  std::string platform;
  /// As its USER line has it. Empty for root.
  std::string user;
  /// The word by which the entry point starts the chosen environment, such as "python3". The arguments are
  /// not kept, because they may hold secrets.
  std::string program;
  /// 0 for an unpacked root.
  int layer_count = 0;
  std::vector<LayerChanges> changes;
  /// By variable: the ENV line that set it last.
  std::map<std::string, std::string> variable_lines;
  /// The variables that a start script sets to a value which its text does not show.
  Strings computed_variables;
  /// The value of NVIDIA_REQUIRE_CUDA, by which NVIDIA's container toolkit refuses an old driver.
  std::optional<std::string> required_cuda;
  /// Every directory that holds the Python package, whether or not a Python reads that directory.
  Strings runtime_folders;
  /// The Pythons that are not virtual environments, by their version, such as "3.12".
  std::map<std::string, std::string> base_pythons;
  std::vector<StartFault> start_faults;
  std::optional<ImageHost> host;
  ORTVET_FIELDS(name, platform, user, program, layer_count, changes, variable_lines, computed_variables,
                required_cuda, runtime_folders, base_pythons, start_faults, host)
};

}  // namespace ortvet
