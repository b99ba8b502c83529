#include "fixes/commands.h"

#include <span>

#include "fixes/model_copy.h"
#include "fixes/projects/manager.h"
#include "fixes/stub_wheel.h"

namespace ortvet {
namespace {

std::string installer_line(const CommandLine& line, Shell shell) {
  // How the program is quoted decides whether PowerShell needs its call operator.
  Strings quoted{shell_line(shell, {line.front().text})};
  for (const Word& word : std::span(line).subspan(1))
    quoted.push_back(word.kind == Word::Kind::file_pattern ? shell_glob(shell, word.text)
                                                           : shell_word(shell, word.text));
  return join(quoted, " ");
}

struct ShellWriter {
  Shell shell;

  std::string line(const Strings& words) const { return shell_line(shell, words); }
  bool is_posix() const { return shell == Shell::posix; }

  template <class ForInstaller>
    requires std::same_as<ForInstaller, InstallPackages> || std::same_as<ForInstaller, RemovePackages> ||
             std::same_as<ForInstaller, CreateEnvironment> || std::same_as<ForInstaller, InstallPip> ||
             std::same_as<ForInstaller, RunManager>
  std::string operator()(const ForInstaller& operation) const {
    return installer_line(installer_command(operation), shell);
  }

  std::string operator()(const InstallDebianPackage& package) const {
    return (package.sudo ? "sudo " : "") + line({"apt-get", "install", "--yes", package.name});
  }
  std::string operator()(const InstallWindowsPackage& package) const {
    Strings words{"winget", "install", "--exact", "--id", package.id};
    if (!package.components.empty())
      words.insert(words.end(), {"--override", "--passive --wait --includeRecommended --add " +
                                                   join(package.components, " --add ")});
    return line(words);
  }
  std::string operator()(const SetVariable& variable) const {
    return set_variable(shell, variable.name, shell_word(shell, variable.value));
  }
  std::string operator()(const PrependPath& variable) const {
    return prepend_path(shell, variable.name, shell_word(shell, variable.directories));
  }
  std::string operator()(const UnsetVariable& variable) const {
    return (is_posix() ? "unset " : "Remove-Item Env:") + variable.name;
  }
  std::string operator()(const RenamePath& rename) const {
    const std::string name = "my_" + base_name(rename.path);
    return is_posix() ? line({"mv", "-n", "--", rename.path, parent_of(rename.path) + "/" + name})
                      : line({"Rename-Item", "-LiteralPath", rename.path, "-NewName", name});
  }
  std::string operator()(const MakeDirectory& directory) const {
    return is_posix() ? line({"mkdir", "-p", "--", directory.path})
                      : line({"New-Item", "-ItemType", "Directory", "-Force", directory.path});
  }
  std::string operator()(const ChangeDirectory& directory) const {
    if (!directory.is_literal) return expanding_line(shell, {"cd", directory.path});
    return is_posix() ? line({"cd", directory.path}) : line({"Set-Location", "-LiteralPath", directory.path});
  }
  std::string operator()(const CopyModel& copy) const { return copy_command(copy, shell); }
  std::string operator()(const TryModels& trial) const {
    Strings words{"ortvet", "try"};
    for (const std::string& model : trial.models)
      words.push_back(model.starts_with('-') ? "./" + model : model);
    words.insert(words.end(), {trial.flag, trial.environment});
    if (!trial.providers.empty()) words.insert(words.end(), {"--require", join(trial.providers, ",")});
    return line(words);
  }
  std::string operator()(const ClearExecutableStack& clear) const {
    return line({"patchelf", "--clear-execstack", clear.library});
  }
  std::string operator()(const ListNeededLibraries& list) const {
    return line({"ldd", "-r", "--", list.library});
  }
  std::string operator()(const AddUserToGroup& add) const {
    return line({"sudo", "usermod", "--append", "--groups", add.group, "--", add.user});
  }
  std::string operator()(const GenerateEnglishLocale& /*locale*/) const {
    return line({"localedef", "-i", "en_US", "-f", "UTF-8", "en_US.UTF-8"});
  }
  std::string operator()(const EnableLongPaths& /*setting*/) const {
    return line({"reg", "add", R"(HKLM\SYSTEM\CurrentControlSet\Control\FileSystem)", "/v",
                 "LongPathsEnabled", "/t", "REG_DWORD", "/d", "1", "/f"});
  }
  std::string operator()(const RunPython& run) const {
    return line({run.python, "-X", "faulthandler", "-c", run.code});
  }
  std::string operator()(const RunModule& run) const { return line({run.python, "-m", run.module}); }
  std::string operator()(const RunTool& run) const { return line(run.words); }
  std::string operator()(const CloneRepository& clone) const {
    return line(
        {"git", "clone", "--recursive", "--depth", "1", "--branch", clone.tag, clone.url, clone.directory});
  }
  std::string operator()(const RunBuild& build) const {
    const BuildCommand& command = build.command;
    Strings parts;
    if (command.sudo && is_posix()) parts.emplace_back("sudo env");
    for (const auto& [name, value] : command.variables) {
      parts.push_back(is_posix() ? fmt::format("{}={}", name, expanding_word(shell, value))
                                 : set_variable(shell, name, expanding_word(shell, value)) + ";");
    }
    Strings words = command.program;
    for (const BuildFlag& flag : command.flags) {
      words.push_back(flag.name);
      std::ranges::copy(flag.values, std::back_inserter(words));
    }
    parts.push_back(expanding_line(shell, words));
    return join(parts, " ");
  }
  std::string operator()(const MakeStubWheel& stub) const {
    return installer_line(stub_command(stub, shell), shell);
  }
  std::string operator()(const RunInProject& run) const {
    Strings parts;
    for (const auto& [name, value] : run.variables)
      parts.push_back(is_posix() ? name + "=" + shell_word(shell, value)
                                 : set_variable(shell, name, shell_word(shell, value)) + ";");
    // The program is on PATH, unless it is the project's own wrapper.
    Strings words{is_within(run.program, run.directory) || base_name(run.program).starts_with("gradlew")
                      ? run.program
                      : base_name(run.program)};
    std::ranges::copy(run.arguments, std::back_inserter(words));
    parts.push_back(line(words));
    return join(parts, " ");
  }

  std::string operator()(const RemoveDirectory& removal) const {
    return is_posix() ? line({"rm", "-r", "--", removal.path})
                      : line({"Remove-Item", "-Recurse", "-LiteralPath", removal.path});
  }

  std::string operator()(const AppendOption& variable) const {
    return is_posix() ? fmt::format(R"(export {0}="${{{0}:+${0} }}"{1})", variable.name,
                                    shell_word(shell, variable.option))
                      : fmt::format("$env:{} += {}", variable.name,
                                    "' ' + '" + replace_all(variable.option, "'", "''") + "'");
  }

  std::string operator()(const MakeLink& link) const {
    return line({"ln", "-s", "--", link.target, link.path});
  }

  std::string operator()(const PrependRpath& rpath) const {
    const std::string file = shell_word(shell, rpath.file);
    // An empty entry would mean the working directory.
    return fmt::format(
        R"sh(patchelf --force-rpath --set-rpath {}"$(patchelf --print-rpath {} | sed 's/^./:&/')" {})sh",
        shell_word(shell, rpath.directory), file, file);
  }

  std::string operator()(const UpdateLoaderCache& update) const {
    const std::string sudo = update.sudo ? "sudo " : "";
    if (update.directory.empty()) return sudo + "ldconfig";
    return fmt::format("echo {0} | {1}tee -a /etc/ld.so.conf.d/onnxruntime.conf && {1}ldconfig",
                       shell_word(shell, update.directory), sudo);
  }

  std::string operator()(const RelinkEnvironment& relink) const {
    Strings links{"rm", "-f", "--"};
    for (const std::string& name : Strings{"python", "python3", "python" + relink.version})
      links.push_back(path_in(relink.directory, "bin/" + name));
    return line(links) + " && " + line({relink.python, "-m", "venv", "--without-pip", relink.directory});
  }

  // These have no command.
  std::string operator()(const UseBaseImage& /*base*/) const { return {}; }
  std::string operator()(const EditJavaDependency& /*edit*/) const { return {}; }
  std::string operator()(const EditToml& /*edit*/) const { return {}; }
  std::string operator()(const EditRequirement& /*edit*/) const { return {}; }
  std::string operator()(const ManualStep& /*step*/) const { return {}; }
};

}  // namespace

CommandLine installer_command(const Operation& operation) {
  if (const auto* install = std::get_if<InstallPackages>(&operation))
    return installer_of(install->target).install(*install);
  if (const auto* removal = std::get_if<RemovePackages>(&operation))
    return installer_of(removal->target).remove(*removal);
  if (const auto* creation = std::get_if<CreateEnvironment>(&operation))
    return installer_of(creation->target).create(*creation);
  if (const auto* pip = std::get_if<InstallPip>(&operation))
    return {{Word::Kind::python, pip->python}, "-m", "ensurepip"};
  if (const auto* run = std::get_if<RunManager>(&operation)) return manager_of(run->manager)->command(*run);
  if (const auto* stub = std::get_if<MakeStubWheel>(&operation)) return stub_command(*stub, Shell::posix);
  return {};
}

CommandLine dry_run_command(const Operation& operation) {
  if (const auto* run = std::get_if<RunManager>(&operation);
      run != nullptr && run->action == RunManager::Action::sync)
    return manager_of(run->manager)->dry_run(*run);
  const auto* install = std::get_if<InstallPackages>(&operation);
  return install != nullptr && !install->dry_run.empty() ? installer_of(install->target).dry_run(*install)
                                                         : CommandLine{};
}

Strings arguments_of(const CommandLine& line) {
  Strings arguments;
  std::ranges::transform(line, std::back_inserter(arguments), &Word::text);
  return arguments;
}

std::string shell_text(const Operation& operation, Shell shell) {
  return std::visit(ShellWriter{shell}, operation);
}

Strings shell_commands(const Operations& operations, Shell shell) {
  Strings commands;
  for (const Operation& operation : operations) {
    if (std::string text = shell_text(operation, shell); !text.empty()) commands.push_back(std::move(text));
  }
  return commands;
}

}  // namespace ortvet
