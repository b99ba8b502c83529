#pragma once

#include "knowledge/knowledge.h"
#include "ortvet/goal.h"
#include "ortvet/report.h"
#include "packages/needs.h"

namespace ortvet {

inline Shell shell_of(const Facts& facts) {
  return facts.system.is_windows() ? Shell::powershell : Shell::posix;
}

/// "Linux", "Windows" or "macOS", for a System::os.
inline std::string system_name(const std::string& os) {
  return os == "darwin" ? "macOS" : upper(os.substr(0, 1)) + os.substr(std::min<std::size_t>(1, os.size()));
}

/// One environment of one machine, with the goal that it is checked against.
struct EnvironmentView {
  const Facts& facts;
  const Environment& environment;
  const Goal& goal;
  const Knowledge& knowledge;
  const Readings& readings;
  /// The day on which the facts were collected, as "2026-12-25".
  std::string today;

  /// Empty if the environment has no Python, or if nothing is known about it.
  const Interpreter& python() const;
  /// The user asked for a verdict from files alone.
  bool is_files_only() const { return environment.is_files_only(); }
  /// The runtime, if it could be imported.
  const Runtime* imported() const;
  /// The distribution whose files were imported, or would be.
  const Package* runtime_package() const;
  /// The release by the files, for an application or for a runtime that was not run. Otherwise empty.
  std::string release_in_files() const;

  /// The runtime's package, as the subject of a finding.
  Subject runtime_subject() const;
  /// The runtime's measured limits, or else the limits that the tables give for the installed release.
  std::optional<OnnxVersions> runtime_reads() const;
  /// The runtime did not come from the package index, so a wheel from the index cannot replace it.
  bool has_vendor_runtime() const;
  /// Several distributions own the `onnxruntime` directory.
  bool has_conflicting_runtimes() const;
  /// The directories that Python searches before the installed packages: the working directory and
  /// PYTHONPATH.
  Strings user_directories() const;
  /// The most specific wheel tag that the environment's Python accepts.
  std::optional<WheelTag> wheel_tag() const;
  /// The system and the architecture that the environment's programs are for, such as "windows x86_64".
  std::string platform() const;
  bool is_jetson() const { return facts.system.board && facts.system.board->family == "jetson"; }
  bool is_wsl() const { return facts.system.wsl.has_value(); }
  /// The environment's Python is for another CPU architecture than the machine's.
  bool is_emulated() const;
  /// The system is Debian, or is based on Debian.
  bool has_apt() const;
  bool needs_sudo() const { return environment.context.user != "root" && !facts.image; }
  /// PEP 668 protects a system from pip. An image's system has only the one program.
  bool is_externally_managed() const { return python().externally_managed && !facts.image; }
  /// For messages.
  const char* this_place() const { return facts.image ? "this image" : "this machine"; }
  /// A sentence, for what files alone cannot show.
  const char* how_to_prove() const {
    return facts.image ? "Run `ortvet check` in a container of this image." : "Check again without --no-run.";
  }
  Shell shell() const { return shell_of(facts); }
};

}  // namespace ortvet
