#include "probes/image/entry_point.h"

#include "formats/text/shell_words.h"
#include "probes/ecosystems/file_kinds.h"
#include "probes/ecosystems/named.h"
#include "probes/ecosystems/python/discovery.h"
#include "probes/ecosystems/python/environment.h"
#include "probes/ecosystems/python/layout.h"
#include "probes/projects/location.h"

namespace ortvet {
namespace {

constexpr std::size_t kMaxStartScript = 64 * kKiB;
/// This also ends a script that starts itself.
constexpr int kMaxStartCommands = 2000;
constexpr int kMaxStartDepth = 8;
constexpr std::size_t kMaxStartedPrograms = 16;

using Words = std::span<const std::string>;

/// The word after one of these options.
std::string option_value(Words words, const Strings& options) {
  const auto found =
      std::ranges::find_if(words, [&](const std::string& word) { return is_in(word, options); });
  return found != words.end() && found + 1 != words.end() ? found[1] : "";
}

std::string first_operand(Words words) {
  const auto found =
      std::ranges::find_if(words, [](const std::string& word) { return !word.starts_with('-'); });
  return found != words.end() ? *found : "";
}

class EntryPointReader {
 public:
  explicit EntryPointReader(Host host) : host_(std::move(host)) {}

  EntryPoint read(const Strings& command) && {
    if (!command.empty()) found_.file = locate(command.front()).value_or(command.front());
    follow(command, {}, 0);
    return std::move(found_);
  }

 private:
  std::optional<std::string> locate(const std::string& word) const {
    return contains(word, "/") ? absolute_path(word, host_.cwd)
                               : host_.files->find_on_path(word, host_.variables);
  }

  void assign(const std::string& name, const std::string& value) {
    // The splitter leaves a variable that is not set in the text.
    std::string known = value;
    for (const char* form : {"${{{0}}}", "${{{0}:-}}"})
      known = replace_all(known, fmt::format(fmt::runtime(form), name), "");
    const std::string earlier = variable(host_.variables, name);
    const std::string appended = earlier.empty() ? "" : ":" + earlier;
    for (const char* form : {"${{{0}:+:${0}}}", "${{{0}:+:${{{0}}}}}"})
      known = replace_all(known, fmt::format(fmt::runtime(form), name), appended);
    if (contains(known, "$")) {
      add_once(found_.computed_variables, name);
    } else if (known.size() <= kMaxStartScript) {
      host_.variables[name] = trim(known, ":");
    }
  }

  void activate(const std::string& prefix) {
    assign("PATH", prefix + "/bin:" + variable(host_.variables, "PATH"));
  }

  void activate_conda(const std::string& name) {
    Strings prefixes{name};
    for (const std::string& root : conda_roots(host_))
      prefixes.push_back(name == "base" ? root : path_in(root, "envs/" + name));
    for (const std::string& prefix : prefixes) {
      if (is_absolute(prefix) && host_.files->is_folder(prefix + "/conda-meta")) {
        activate(prefix);
        return;
      }
    }
    add_once(found_.computed_variables, "PATH");
  }

  void add(Target target, const std::string& word) {
    target.cwd = host_.cwd;
    target.env = host_.variables;
    if (found_.programs.size() < kMaxStartedPrograms) found_.programs.push_back({std::move(target), word});
  }

  void add_python(const std::string& path, const std::string& word, const std::string& script) {
    add({.path = canonical_interpreter(*host_.files, path)}, word);
    if (script.ends_with(".py")) add_once(found_.source_folders, parent_of(absolute_path(script, host_.cwd)));
  }

  void add_node(const std::string& word, const std::string& script) {
    const std::string start =
        script.empty() ? host_.cwd : parent_of(host_.files->real_path(absolute_path(script, host_.cwd)));
    for (const std::string& folder : {start, host_.cwd}) {
      for (const Target& target : other_projects_around(host_, folder)) {
        if (target.kind == EnvironmentKind::node) add(target, word);
      }
    }
  }

  void add_java(const std::string& word, Words arguments) {
    std::string places = option_value(arguments, {"-jar", "-cp", "-classpath", "--class-path"});
    if (places.empty()) places = variable(host_.variables, "CLASSPATH");
    for (const std::string& place : split(places, ":")) {
      // Without the star, Java takes a directory's class files, and not its jars.
      if (host_.files->is_folder(absolute_path(place, host_.cwd))) continue;
      const Target target =
          locate_named(EnvironmentKind::library, host_,
                       place.ends_with('*') ? parent_of(absolute_path(place, host_.cwd)) : place);
      if (target.kind == EnvironmentKind::java && host_.has(target.path)) add(target, word);
    }
  }

  void add_program(const std::string& word, const std::string& path) {
    // Nearly every script calls some of the system's own tools.
    if (is_in(parent_of(host_.files->real_path(path)), {"/bin", "/sbin", "/usr/bin", "/usr/sbin"}) &&
        path != found_.file && !host_.files->file_contains(path, "libonnxruntime").value_or(false))
      return;
    if (const auto target = resolve_named(EnvironmentKind::program, host_, path)) add(*target, word);
  }

  void follow_text(const std::string& text, Words arguments, int depth) {
    Strings lines = split(text, "\n");
    std::erase_if(lines, [](const std::string& line) { return line.starts_with('#'); });
    const std::string code = join(lines, "\n");
    for (ShellSplitter splitter(code, host_.variables, {});
         !splitter.done() && commands_ < kMaxStartCommands;) {
      const auto words = splitter.command();
      if (!words) break;
      follow(*words, arguments, depth + 1);
    }
  }

  void follow_script(const std::string& path, Words arguments, int depth) {
    const std::size_t before = found_.programs.size();
    follow_text(host_.files->read(path, kMaxStartScript).value_or(""), arguments, depth);
    // An entry point usually ends by starting its arguments, in one of many ways.
    if (found_.programs.size() == before) follow(arguments, {}, depth + 1);
  }

  void follow_shell(Words arguments, int depth) {
    const auto operand = std::ranges::find_if(
        arguments, [](const std::string& word) { return !word.starts_with('-') && word != "pipefail"; });
    if (operand == arguments.end()) return;
    const Words rest(operand + 1, arguments.end());
    const auto is_text_option = [](const std::string& word) {
      return !word.starts_with("--") && word.ends_with('c');
    };
    if (std::any_of(arguments.begin(), operand, is_text_option)) {
      follow_text(*operand, rest.empty() ? rest : rest.subspan(1), depth);
    } else {
      follow_script(absolute_path(*operand, host_.cwd), rest, depth);
    }
  }

  void follow_source(const std::string& operand, Words arguments, int depth) {
    const std::string file = absolute_path(operand, host_.cwd);
    if (operand == "activate" || (file.ends_with("/bin/activate") && arguments.size() > 1)) {
      activate_conda(arguments.back());
    } else if (file.ends_with("/bin/activate")) {
      activate(parent_of(parent_of(file)));
    } else if (!file.ends_with("/conda.sh")) {
      follow_script(file, {}, depth);
    }
  }

  /// `uv run`, `conda run` and their like.
  void follow_manager(const std::string& name, Words arguments, int depth) {
    const std::string verb = first_operand(arguments);
    if (verb == "activate") activate_conda(arguments.back() == verb ? "base" : arguments.back());
    if (verb != "run") return;
    if (is_in(name, {"conda", "mamba", "micromamba"})) {
      const std::string named = option_value(arguments, {"-n", "--name", "-p", "--prefix"});
      activate_conda(named.empty() ? "base" : named);
    } else if (const auto project = project_around(host_, host_.cwd); project && project->python) {
      add_python(*project->python, name, arguments.back());
      return;
    } else {
      // The manager makes the environment when the container starts.
      add_once(found_.computed_variables, "PATH");
    }
    follow(Strings{"python", arguments.back()}, {}, depth + 1);
  }

  void follow_file(const std::string& word, const std::string& path, Words arguments, int depth) {
    const std::string start = host_.files->read(path, 256).value_or("");
    if (!start.starts_with("#!")) {
      add_program(word, path);
      return;
    }
    Strings line = split(text_after(start, "#!", "\n"), " \t");
    line.push_back(path);
    line.insert(line.end(), arguments.begin(), arguments.end());
    const std::size_t before = found_.programs.size();
    follow(line, {}, depth + 1);
    // PATH does not choose the interpreter that a script names by its path.
    if (found_.programs.size() == before + 1 && line.front() == found_.programs.back().word)
      found_.programs.back().word = word;
  }

  /// `passed` is what "$@" stands for.
  void follow(Words words, Words passed, int depth) {
    static const Strings kWrappers{"exec",  "export", "env",  "tini", "tini-static", "dumb-init", "catatonit",
                                   "nohup", "nice",   "time", "then", "else",        "do",        "{"};
    if (depth > kMaxStartDepth || ++commands_ > kMaxStartCommands) return;
    for (; !words.empty(); words = words.subspan(1)) {
      const std::string& word = words.front();
      if (const std::string name = text_after(word, "", "="); name != word && is_variable_name(name)) {
        assign(name, text_after(word, "=", ""));
      } else if (is_in(base_name(word), {"gosu", "su-exec"}) && words.size() > 1) {
        words = words.subspan(1);
      } else if (!word.starts_with('-') && !is_in(base_name(word), kWrappers)) {
        if (is_in(word, {"$@", "${@}"})) {
          follow(passed, {}, depth + 1);
        } else {
          follow_command(word, words.subspan(1), depth);
        }
        return;
      }
    }
  }

  void follow_command(const std::string& word, Words arguments, int depth) {
    const std::string name = base_name(word);
    const std::string operand = first_operand(arguments);
    const auto path = locate(word);
    if (word == "cd") {
      if (host_.files->is_folder(absolute_path(operand, host_.cwd)))
        host_.cwd = absolute_path(operand, host_.cwd);
    } else if (is_in(word, {"source", "."})) {
      follow_source(operand, arguments, depth);
    } else if (name == "ldconfig") {
      add_once(found_.computed_variables, "LD_LIBRARY_PATH");
    } else if (is_in(name, {"sh", "bash", "dash", "ash"})) {
      follow_shell(arguments, depth);
    } else if (is_in(name, {"uv", "poetry", "pdm", "pipenv", "pixi", "conda", "mamba", "micromamba"})) {
      follow_manager(name, arguments, depth);
    } else if (is_in(name, {"node", "nodejs"})) {
      add_node(word, operand);
    } else if (is_in(name, {"npm", "npx", "pnpm", "yarn"})) {
      add_node(word, "");
    } else if (name == "java" || is_in(word, {"${JAVACMD}", "${JAVA}"})) {
      add_java(word, arguments);
    } else if (name == "dotnet") {
      add_program(word, absolute_path(operand, host_.cwd));
    } else if (has_python_name(name)) {
      // A shell passes over a link that leads nowhere, but that link is what was meant.
      for (const std::string& folder : contains(word, "/") ? Strings() : path_folders(host_.variables)) {
        if (is_in(word, host_.files->list(folder))) {
          add_python(path_in(folder, word), word, operand);
          return;
        }
      }
      if (path) add_python(*path, word, operand);
    } else if (path) {
      follow_file(word, *path, arguments, depth);
    }
  }

  Host host_;
  EntryPoint found_;
  int commands_ = 0;
};

}  // namespace

EntryPoint follow_entry_point(const Host& host, const Strings& command) {
  return EntryPointReader(host).read(command);
}

}  // namespace ortvet
