// One change to a machine, as data. src/fixes derives everything else from the operation alone: the shell
// text, the dry run, the form for a fleet, and what `fix --apply` runs. Operations are not in the JSON.
#pragma once

#include <variant>

#include "ortvet/build.h"
#include "ortvet/model.h"
#include "ortvet/project.h"

namespace ortvet {

struct PackageSpec {
  /// The name includes the extras. With `is_file_pattern`, a path with one `*`.
  std::string name;
  /// As its installer spells it: "==1.2", "<2", or for conda "=1.2".
  std::string specifier;
  bool is_file_pattern = false;

  std::string str() const { return name + specifier; }
  bool operator==(const PackageSpec&) const = default;
};

/// An installer, and the environment that it changes.
struct InstallTarget {
  /// The name of an Installer, such as "pip".
  std::string installer;
  /// Empty for a pip that is in `python` itself.
  std::string program;
  std::string python;
  std::string prefix;
  bool operator==(const InstallTarget&) const = default;
};

struct InstallPackages {
  InstallTarget target;
  std::vector<PackageSpec> packages;
  bool reinstall = false;
  bool no_deps = false;
  bool only_binary = false;
  /// Empty for the environment itself.
  std::string directory;
  /// An installer undoes its own failure, but not an uninstall that came before it. So these must be shown to
  /// be available before the step changes anything.
  std::vector<PackageSpec> dry_run;
  bool from_conda_forge = false;
  bool operator==(const InstallPackages&) const = default;
};

struct RemovePackages {
  InstallTarget target;
  Strings names;
  bool operator==(const RemovePackages&) const = default;
};

struct CreateEnvironment {
  /// Its `python` is an interpreter's path, or else a version for the installer to get.
  InstallTarget target;
  std::string directory;
  bool with_pip = false;
  bool system_site_packages = false;
  bool operator==(const CreateEnvironment&) const = default;
};

/// Installs pip with ensurepip.
struct InstallPip {
  std::string python;
  bool operator==(const InstallPip&) const = default;
};

struct InstallDebianPackage {
  std::string name;
  bool sudo = false;
  bool operator==(const InstallDebianPackage&) const = default;
};

/// Installs a package with winget.
struct InstallWindowsPackage {
  std::string id;
  /// For Visual Studio's installer.
  Strings components;
  bool operator==(const InstallWindowsPackage&) const = default;
};

struct SetVariable {
  std::string name;
  std::string value;
  bool operator==(const SetVariable&) const = default;
};

/// Adds directories to the start of a variable such as PATH.
struct PrependPath {
  std::string name;
  std::string directories;
  bool operator==(const PrependPath&) const = default;
};

struct UnsetVariable {
  std::string name;
  bool operator==(const UnsetVariable&) const = default;
};

/// Adds "my_" to the start of a file's or directory's name.
struct RenamePath {
  std::string path;
  bool operator==(const RenamePath&) const = default;
};

struct MakeDirectory {
  std::string path;
  bool operator==(const MakeDirectory&) const = default;
};

struct ChangeDirectory {
  std::string path;
  /// Otherwise the shell expands the variables in the path.
  bool is_literal = false;
  bool operator==(const ChangeDirectory&) const = default;
};

/// Copies a model, with one or both of these changes.
struct CopyModel {
  std::string model;
  std::optional<int> ir_version;
  /// The places of the opset imports to leave out, in order.
  std::vector<ByteRange> dropped_imports;
  bool operator==(const CopyModel&) const = default;
};

/// Runs `ortvet try`.
struct TryModels {
  Strings models;
  /// The flag that names the environment, and its value.
  std::string flag;
  std::string environment;
  /// As they are typed after --require.
  Strings providers;
  bool operator==(const TryModels&) const = default;
};

struct ClearExecutableStack {
  std::string library;
  bool operator==(const ClearExecutableStack&) const = default;
};

struct ListNeededLibraries {
  std::string library;
  bool operator==(const ListNeededLibraries&) const = default;
};

struct AddUserToGroup {
  std::string user;
  std::string group;
  bool operator==(const AddUserToGroup&) const = default;
};

struct GenerateEnglishLocale {
  bool operator==(const GenerateEnglishLocale&) const = default;
};

struct EnableLongPaths {
  bool operator==(const EnableLongPaths&) const = default;
};

/// Runs Python code, and prints a traceback if it crashes.
struct RunPython {
  std::string python;
  std::string code;
  bool operator==(const RunPython&) const = default;
};

struct RunModule {
  std::string python;
  std::string module;
  bool operator==(const RunModule&) const = default;
};

/// A program and its arguments, from the knowledge tables.
struct RunTool {
  Strings words;
  bool operator==(const RunTool&) const = default;
};

struct CloneRepository {
  std::string url;
  std::string tag;
  std::string directory;
  bool operator==(const CloneRepository&) const = default;
};

struct RunBuild {
  BuildCommand command;
  bool operator==(const RunBuild&) const = default;
};

/// A command of a project's manager, for the project's directory. `add` and `lock` change only the project's
/// files. `sync` and `reinstall` change only its environment.
struct RunManager {
  enum class Action : unsigned char { add, lock, sync, reinstall };
  ProjectManager manager;
  std::string program;
  Action action = Action::sync;
  /// The requirements to add, or the names of the packages to lock again or to reinstall.
  Strings packages;
  /// The packages come from a conda channel.
  bool conda = false;
  /// What a sync installs besides the default dependencies.
  Strings groups;
  Strings extras;
  /// The name of the environment, for a manager that has several.
  std::string environment;
  bool operator==(const RunManager&) const = default;
};

/// Changes a key in one of a project's TOML files.
struct EditToml {
  /// `append` and `remove` are for a key that holds a list of requirements.
  enum class Action : unsigned char { set, erase, append, remove };
  std::string file;
  Strings table;
  std::string key;
  Action action = Action::set;
  /// In TOML's syntax. For `remove`, a package's name.
  std::string value;
  /// For the diff: the value that `set` replaces, or the items that the list already has.
  std::string before;
  bool operator==(const EditToml&) const = default;
};

/// Replaces, adds or removes a requirement in a project's manifest, and keeps the rest of its line.
struct EditRequirement {
  std::string file;
  /// 0 for a new requirement, or if it is not known.
  int line = 0;
  /// Requirements without their markers. `before` is empty for a new one, and `after` for one that is
  /// removed.
  std::string before;
  std::string after;
  /// A marker for a requirement that has none.
  std::string marker;
  bool conda = false;
  bool operator==(const EditRequirement&) const = default;
};

/// Writes a wheel that has the name of one distribution of the runtime and no files, and that requires
/// another distribution.
struct MakeStubWheel {
  std::string python;
  std::string path;
  std::string name;
  std::string version;
  std::string replacement;
  bool operator==(const MakeStubWheel&) const = default;
};

/// A command of a Node.js or Java project's manager.
struct RunInProject {
  std::string directory;
  std::string program;
  Strings arguments;
  std::map<std::string, std::string> variables;
  /// The files that the command may write, and that are restored if the step fails.
  Strings written_files;
  bool operator==(const RunInProject&) const = default;
};

/// Changes a dependency in a pom.xml or a Gradle build script.
struct EditJavaDependency {
  enum class Action : unsigned char { require, remove, exclude };
  std::string file;
  Action action = Action::require;
  /// "GROUP:ARTIFACT".
  std::string package;
  /// The version to require, and for the diff the version that the file has.
  std::string version;
  std::string old_version;
  /// For `exclude` in a pom.xml: the dependency that brings the package. Gradle excludes it from all.
  std::string brought_by;
  bool operator==(const EditJavaDependency&) const = default;

  bool is_for_maven() const { return file.ends_with(".xml"); }
};

/// Removes a damaged package, so that its manager installs it again.
struct RemoveDirectory {
  std::string path;
  bool operator==(const RemoveDirectory&) const = default;
};

/// Adds an option to the end of a variable such as JAVA_TOOL_OPTIONS.
struct AppendOption {
  std::string name;
  std::string option;
  bool operator==(const AppendOption&) const = default;
};

struct MakeLink {
  std::string target;
  std::string path;
  bool operator==(const MakeLink&) const = default;
};

/// Puts a directory first in an ELF file's RPATH, which the loader searches before LD_LIBRARY_PATH.
struct PrependRpath {
  std::string file;
  std::string directory;
  bool operator==(const PrependRpath&) const = default;
};

/// Runs ldconfig. A directory is first added to the loader's configuration.
struct UpdateLoaderCache {
  std::string directory;
  bool sudo = false;
  bool operator==(const UpdateLoaderCache&) const = default;
};

/// Changes the FROM line of a Dockerfile's last stage.
struct UseBaseImage {
  std::string name;
  bool operator==(const UseBaseImage&) const = default;
};

/// Makes a virtual environment use another Python of the same version, and keeps its packages.
struct RelinkEnvironment {
  std::string directory;
  /// "3.12".
  std::string version;
  std::string python;
  bool operator==(const RelinkEnvironment&) const = default;
};

/// Something that no command does.
struct ManualStep {
  std::string instructions;
  bool operator==(const ManualStep&) const = default;
};

using Operation =
    std::variant<InstallPackages, RemovePackages, CreateEnvironment, InstallPip, InstallDebianPackage,
                 InstallWindowsPackage, SetVariable, PrependPath, UnsetVariable, RenamePath, MakeDirectory,
                 ChangeDirectory, CopyModel, TryModels, ClearExecutableStack, ListNeededLibraries,
                 AddUserToGroup, GenerateEnglishLocale, EnableLongPaths, RunPython, RunModule, RunTool,
                 CloneRepository, RunBuild, RunManager, EditToml, EditRequirement, MakeStubWheel,
                 RunInProject, EditJavaDependency, RemoveDirectory, AppendOption, MakeLink, PrependRpath,
                 UpdateLoaderCache, UseBaseImage, RelinkEnvironment, ManualStep>;
using Operations = std::vector<Operation>;

}  // namespace ortvet
