// What a user is about to install with pip, and the predicted result.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/strings.h"
#include "ortvet/dependencies.h"

namespace ortvet {

struct RequirementLine {
  enum class Kind : unsigned char {
    requirement,
    constraint,
    wheel_file,
    /// A directory, an archive or a repository. The result cannot be predicted.
    other,
    /// A package from a conda channel, in a manifest.
    conda_package,
    // The rest are not packages. They are kept so that the report can say that they were not judged.
    /// A word that follows an option in a requirements file, where pip ignores it.
    ignored_word,
    /// An option such as --target, which puts the packages in another directory.
    directory_option,
    /// An option that changes what is installed, in a way that ortvet does not predict.
    unpredicted_option,
    /// A command that installs no Python package, such as `apt-get`.
    other_command,
    /// A command that may change the packages, such as `conda install`, or a pip that follows `||`.
    unpredicted_command
  };
  Kind kind = Kind::requirement;
  /// A requirement, or the name of a file, an option or a program. Never a URL, which may hold credentials.
  std::string text;
  std::string marker;
  /// "requirements.txt:3". Empty if it was typed.
  std::string origin;
};

/// One call of pip or uv.
struct InstallCommand {
  std::vector<RequirementLine> lines;
  /// The command is `pip uninstall`.
  bool uninstalls = false;
  /// The interpreter that the command names: a path, a program such as "pip3.12", or a version. Often empty.
  std::string python;
  /// The command names another index or a directory of wheels, which may have packages that the package index
  /// lacks.
  bool other_sources = false;
  /// The parts of those indexes' paths that may name a feed of CUDA builds, such as "onnxruntime-cuda-12".
  Strings feeds;
  bool hashes = false;
  bool no_deps = false;
  bool prefer_binary = false;
  /// The requested packages are upgraded, even if the installed releases meet the requirements.
  bool upgrade = false;
  /// An upgrade includes the dependencies.
  bool eager = false;
  // Package names, or ":all:".
  Strings upgraded;
  Strings reinstalled;
  Strings prereleases;
  Strings only_binary;
  Strings no_binary;
  /// As in Manifest.
  std::vector<RequirementLine> overrides;
  Strings excluded;
  /// If set, the command installs exactly what this lock has for the interpreter, and `lines` is empty.
  std::shared_ptr<const Lock> lock;
  /// The manifest that the lines come from, such as "pyproject.toml", and its specifier for Python.
  std::string manifest_file;
  std::string requires_python;
  /// The requirements of the manifest's extras and groups that were not selected.
  std::vector<DeclaredRequirement> unselected;
  /// The lines that name an index or a wheel, as in a requirements file. They may hold credentials, so only
  /// the installer that `--resolve` starts may see them.
  Strings installer_lines;
};

/// Whether a list of InstallCommand covers this package.
inline bool covers_package(const Strings& names, const std::string& name) {
  return is_in(name, names) || is_in(":all:", names);
}

struct InstallRequest {
  /// Each command runs on the result of the previous one.
  std::vector<InstallCommand> commands;

  template <class Test>
  bool any_line(const Test& test) const {
    return std::ranges::any_of(
        commands, [&](const InstallCommand& command) { return std::ranges::any_of(command.lines, test); });
  }
};

/// `source`: it would be compiled. `none`: it cannot be installed. `skipped`: its marker excludes this
/// machine.
ORTVET_ENUM(InstallState, installed, wheel, source, none, unknown, not_judged, skipped)

struct InstallVerdict {
  std::string requirement;
  InstallState state = InstallState::not_judged;
  /// The release that pip would choose.
  std::optional<std::string> version;
  std::optional<std::string> reason;
  /// Set for a package that is installed as a dependency.
  std::optional<std::string> needed_by;
  /// The known package that an unknown name may be a typo for. Not in the JSON.
  std::string suggestion;
  // These are not in the JSON either.
  /// One of the many packages of a lock or an app that have a wheel, and nothing to do with ONNX Runtime.
  bool is_routine = false;
  /// A package that was not looked into, so what it needs is not known.
  bool unexamined = false;
  /// The release has no wheel, but it is pure Python, so pip builds it without a compiler.
  bool pure_source = false;
  ORTVET_FIELDS(requirement, state, version, reason, needed_by)
};

}  // namespace ortvet
