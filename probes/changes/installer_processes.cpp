#include "probes/changes/installer_processes.h"

namespace ortvet {
namespace {

/// The strings of /proc/PID/cmdline or /proc/PID/environ.
Strings read_process_strings(const FileSystem& files, const std::string& path) {
  return split(files.read(path, kMiB).value_or(""), std::string_view("\0", 1));
}

/// "pip" for "/env/bin/pip3.11".
std::string unversioned_name(const std::string& program) {
  return std::string(trim(base_name(program), "0123456789."));
}

struct InstallerCommand {
  std::string name;
  /// Empty if the installer is not a Python program.
  std::string interpreter;
  Strings arguments;
};

/// The kernel shows a script as its interpreter, followed by the script's path.
InstallerCommand split_interpreter(const Strings& words) {
  // npm replaces its command line with one text, such as "npm install".
  if (words.front().starts_with("npm ")) return {"npm", "", split(words.front().substr(4), " ")};
  const std::string program = unversioned_name(words.front());
  if (program == "node" && words.size() > 1)
    return {text_after(base_name(words[1]), "", ".-"), "", Strings(words.begin() + 2, words.end())};
  if (!program.starts_with("python") && program != "pypy")
    return {program, "", Strings(words.begin() + 1, words.end())};
  for (auto word = words.begin() + 1; word != words.end() && *word != "-c"; ++word) {
    const bool is_joined_module = word->starts_with("-m") && word->size() > 2;
    if (is_joined_module || !word->starts_with('-')) {
      const std::string name = unversioned_name(word->substr(is_joined_module ? 2 : 0));
      // `pip --python` and pip's build step start pip through this file.
      return {name == "__pip-runner__.py" ? "pip" : name, words.front(), Strings(word + 1, words.end())};
    }
    // These two options take a value.
    if ((*word == "-W" || *word == "-X") && word + 1 != words.end()) ++word;
  }
  return {};
}

bool is_for_node(const InstallerCommand& command) { return is_in(command.name, {"npm", "pnpm", "yarn"}); }

bool changes_packages(const InstallerCommand& command) {
  if (is_for_node(command)) {
    const auto verb = std::ranges::find_if(command.arguments,
                                           [](const std::string& word) { return !word.starts_with('-'); });
    // yarn installs if it is given no command.
    return verb == command.arguments.end() ? command.name == "yarn"
                                           : is_in(*verb, {"install", "i", "ci", "add", "remove", "uninstall",
                                                           "update", "up", "upgrade", "dedupe", "rebuild"});
  }
  if (!is_in(command.name, {"pip", "uv", "conda", "mamba", "micromamba", "poetry", "pdm", "pipenv"}))
    return false;
  for (const std::string& word : command.arguments) {
    // The words after `run` belong to the user's program.
    if (word == "run") return false;
    if (is_in(word, {"install", "uninstall", "sync", "add", "remove", "update", "upgrade", "create"}))
      return true;
  }
  return false;
}

std::string option_value(const Strings& arguments, const Strings& names) {
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::size_t equals = arguments[i].find('=');
    if (!is_in(arguments[i].substr(0, equals), names)) continue;
    if (equals != std::string::npos) return arguments[i].substr(equals + 1);
    if (i + 1 < arguments.size()) return arguments[i + 1];
  }
  return "";
}

/// Only root can read the variables and the working directory of another user's process. Without them, only
/// an absolute path in the command gives a destination.
Strings install_destinations(const FileSystem& files, const InstallerCommand& command,
                             const std::string& process_folder) {
  Variables variables;
  for (const std::string& entry : read_process_strings(files, process_folder + "/environ")) {
    if (const std::size_t equals = entry.find('='); equals != std::string::npos)
      variables[entry.substr(0, equals)] = entry.substr(equals + 1);
  }
  const std::string cwd = files.real_path(process_folder + "/cwd");
  if (is_for_node(command)) return {cwd};
  Strings destinations;
  // A path names a directory, or the interpreter in a prefix's bin directory.
  const auto add = [&](const std::string& given) {
    if (given.empty()) return;
    const std::string path = absolute_path(given, cwd);
    add_once(destinations, files.real_path(files.is_file(path) ? parent_of(parent_of(path)) : path));
  };
  const auto add_interpreter = [&](const std::string& given) {
    add(base_name(given) == given ? files.find_on_path(given, variables).value_or(given) : given);
  };

  const Strings& arguments = command.arguments;
  const bool is_conda = is_in(command.name, {"conda", "mamba", "micromamba"});
  const std::string folder = option_value(arguments, {"--prefix", "--target", is_conda ? "-p" : "-t"});
  const std::string python = option_value(arguments, {"--python", "-p"});
  const std::string name = option_value(arguments, {"--name", "-n"});
  if (!folder.empty()) {
    add(folder);
  } else if (is_conda && !name.empty()) {
    for (const std::string& root :
         {variable(variables, "MAMBA_ROOT_PREFIX"), parent_of(parent_of(command.interpreter)),
          home_folder(variables) + "/.conda"}) {
      if (is_absolute(root)) add(name == "base" ? root : path_in(root + "/envs", name));
    }
  } else if (is_conda) {
    add(variable(variables, "CONDA_PREFIX"));
  } else if (!python.empty()) {
    add_interpreter(python);
  } else if (command.name == "pip") {
    add_interpreter(command.interpreter);
  } else if (is_in("--system", arguments)) {
    add_interpreter("python3");
  } else {
    add(variable(variables, "VIRTUAL_ENV"));
    add(variable(variables, "CONDA_PREFIX"));
    add(".venv");
  }
  return destinations;
}

}  // namespace

std::vector<InstallerProcess> running_installers(const Host& host) {
  std::vector<InstallerProcess> installers;
  for (const std::string& pid : host.files->list("/proc")) {
    if (!parse_int(pid)) continue;
    const std::string folder = path_in("/proc", pid);
    const Strings words = read_process_strings(*host.files, folder + "/cmdline");
    if (words.empty()) continue;
    if (const InstallerCommand command = split_interpreter(words); changes_packages(command))
      installers.push_back({command.name, pid, install_destinations(*host.files, command, folder)});
  }
  return installers;
}

}  // namespace ortvet
