// The interface of a project's manager. Each manager has one source file here, and is listed by `manager_of`.
#pragma once

#include "fixes/installers/installer.h"

namespace ortvet {

/// A distribution of the runtime that a dependency requires, and that must not be installed.
struct Exclusion {
  std::string name;
  /// The packages that require it, if they are known.
  Strings required_by;
  /// The project's own requirement on it, or null.
  const DeclaredRequirement* declared = nullptr;
  /// Markers for this platform and for all others. Empty if the package is kept out on every platform.
  std::string here;
  std::string elsewhere;
  /// Describes this platform.
  WheelTag tag;
  /// The path of the stub wheel in the project, for a manager that needs one.
  std::string stub;

  /// The project's own bound, which still holds on the other platforms.
  std::string specifier() const;
  /// Puts `text` in place of the project's own requirement, or adds it if there is none.
  EditRequirement replace_with(const std::string& file, const std::string& text) const;
};

struct ManagerTraits {
  /// The command that installs what the project's files say.
  std::string_view sync;
  /// The manager has commands to lock and to sync. Otherwise the project is only a list for an installer.
  bool has_commands = true;
  /// The manager's own command adds a requirement, and keeps the manifest's comments.
  bool adds = true;
  /// A runtime can be chosen for one platform, while the others keep theirs.
  bool per_platform = false;
  /// ortvet can add a marker to a requirement that the manifest already has.
  bool edits_markers = true;
  /// The lock must have a release for every Python that the project allows.
  bool locks_every_python = false;
  /// The manager cannot leave a dependency out, so a stub wheel takes that dependency's place.
  bool needs_stub = false;
  /// The manager has no installer in its environments, and removes and reinstalls packages itself.
  bool reinstalls = false;
};

class Manager {
 public:
  Manager() = default;
  Manager(const Manager&) = delete;
  Manager& operator=(const Manager&) = delete;
  virtual ~Manager() = default;

  virtual ManagerTraits traits() const = 0;
  /// The edits that keep the package out. The error says why the manifest cannot express that.
  virtual Result<Operations> keep_out(const Project& project, const Exclusion& exclusion) const = 0;
  /// The edits that end an exclusion. Its `declared` is the requirement on a stub wheel, or null.
  virtual Operations let_in(const Project& project, const Exclusion& exclusion) const = 0;
  /// The edit for a new requirement, for a manager that does not add it itself.
  virtual Operation new_requirement(const Project& /*project*/, const EditRequirement& edit) const {
    return edit;
  }

  virtual CommandLine command(const RunManager& /*operation*/) const { return {}; }
  /// A command that changes nothing, and fails if the sync would fail. Empty if there is no such command.
  virtual CommandLine dry_run(const RunManager& /*sync*/) const { return {}; }
};

const Manager& uv_manager();
const Manager& poetry_manager();
const Manager& pdm_manager();
const Manager& pixi_manager();
const Manager& pipenv_manager();
const Manager& pip_manager();
const Manager& conda_manager();

/// Null for a manager that a newer ortvet reported.
const Manager* manager_of(const ProjectManager& manager);

/// The command that installs what the project's files say, as a user would type it.
std::string sync_command(const Project& project);

/// The option before each of the values.
CommandLine option_for_each(const char* option, const Strings& values);

/// What `EditToml::before` shows of a list that already has items.
inline std::string other_items(bool has_any) { return has_any ? "..." : ""; }

}  // namespace ortvet
