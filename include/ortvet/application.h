// Facts about software that brings ONNX Runtime outside a Python environment: a Node.js or Java project, a
// jar, or a program. The fields are the same for all of these, so that a check need not ask which it has.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ortvet/failure.h"
#include "ortvet/fields.h"
#include "ortvet/linkage.h"

namespace ortvet {

/// One package of ONNX Runtime that an application has, or will have after an install.
struct RuntimeCopy {
  /// As its registry spells it: "onnxruntime-node", "com.microsoft.onnxruntime:onnxruntime_gpu".
  std::string package;
  /// Empty if the files do not show it.
  std::string version;
  /// Its directory or jar. "!/" leads into an archive. Absent if the copy is not installed.
  std::optional<std::string> path;
  /// The part of the project's own manifest that names it: "dependencies", or a scope such as "compile".
  std::optional<std::string> declared_in;
  /// The project's direct dependencies that bring it.
  Strings required_by;
  /// Only the project's tests and tools need it.
  bool is_for_development = false;
  /// The platforms that it has a library for, such as "linux x86_64".
  Strings platforms;
  /// The files of providers that it has for this platform.
  Strings provider_libraries;
  /// The files that it needs here, and that are missing or cannot be read. Each has its reason.
  Strings damaged_files;
  ORTVET_FIELDS(package, version, path, declared_in, required_by, is_for_development, platforms,
                provider_libraries, damaged_files)

  /// Without Maven's group.
  std::string short_name() const { return package.substr(package.find(':') + 1); }
  std::string title() const { return std::string(trim(short_name() + " " + version)); }
};

/// The program that runs the application's code.
struct Launcher {
  /// "Node.js", "Java", or for a PyInstaller bundle "Python".
  std::string name;
  std::string version;
  /// Absent if no such program was found, or if it is part of the application.
  std::optional<std::string> path;
  ORTVET_FIELDS(name, version, path)
};

/// What happened when one process loaded every copy, and ran a model on each.
struct JointLoad {
  std::optional<Failure> failure;
  ORTVET_FIELDS(failure)
};

ORTVET_OPEN_ENUM(DirectoryProblem, missing, read_only, no_exec, full)

/// The directory that an application unpacks the runtime into, each time it starts.
struct UnpackDirectory {
  std::string path;
  /// The variable that chose the directory, if one did.
  std::optional<std::string> variable;
  std::optional<DirectoryProblem> problem;
  /// Only with a problem: a directory that has none.
  std::optional<std::string> alternative;
  ORTVET_FIELDS(path, variable, problem, alternative)
};

/// A library on this machine that has the name and the version that a program needs.
struct FittingLibrary {
  std::string path;
  /// The loader takes the file once its directory is first in LD_LIBRARY_PATH. An RPATH comes before that.
  bool wins_on_library_path = false;
  /// Its directory is in ld.so.conf, so only the loader's cache is out of date.
  bool is_in_loader_config = false;
  ORTVET_FIELDS(path, wins_on_library_path, is_in_loader_config)
};

/// How a program gets its libraries.
struct ProgramLinks {
  /// The name by which the runtime is asked for, and the file that asks. Empty if no file that was found
  /// asks.
  std::string name;
  std::string needed_by;
  /// The only release that has the symbol version which that file needs.
  std::optional<std::string> release;
  /// The program opens the runtime by itself, so its code chooses the file and the API version.
  bool opens_at_run_time = false;
  /// The variable through which the runtime is found, if it is one.
  std::optional<std::string> variable;
  Linkage linkage;
  /// Only if the runtime is not found, or is another release.
  std::vector<FittingLibrary> fitting;
  ORTVET_FIELDS(name, needed_by, release, opens_at_run_time, variable, linkage, fitting)
};

ORTVET_OPEN_ENUM(Packaging, project, jar, executable, pyinstaller, dotnet)

struct Application {
  Packaging packaging;
  /// The platform whose library the application needs on this machine, such as "linux x86_64".
  std::string platform;
  std::optional<Launcher> launcher;
  /// The copies that are installed. The first is the one that the environment's `runtime` describes.
  std::vector<RuntimeCopy> copies;
  /// The copies that an install from the project's files gives.
  std::vector<RuntimeCopy> listed;
  /// Dependencies that are not installed or downloaded, so that what they bring is not known.
  Strings unread_dependencies;
  /// Other packages with native code that are installed only for another platform.
  Strings foreign_packages;
  /// The release of a binding that is a package of its own, as in .NET.
  std::optional<std::string> binding_version;
  std::optional<JointLoad> joint_load;
  std::optional<UnpackDirectory> unpack_directory;
  std::optional<ProgramLinks> links;
  ORTVET_FIELDS(packaging, platform, launcher, copies, listed, unread_dependencies, foreign_packages,
                binding_version, joint_load, unpack_directory, links)

  /// The copies that a verdict is about: the installed ones, or before an install the listed ones.
  const std::vector<RuntimeCopy>& judged_copies() const { return copies.empty() ? listed : copies; }
  const RuntimeCopy* main_copy() const {
    return judged_copies().empty() ? nullptr : &judged_copies().front();
  }
};

}  // namespace ortvet
