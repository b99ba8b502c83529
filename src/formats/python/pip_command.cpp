#include "formats/python/pip_command.h"

#include "core/paths.h"
#include "core/version.h"
#include "formats/project/project_file.h"
#include "formats/text/pattern.h"
#include "formats/text/shell_words.h"

namespace ortvet {
namespace {

constexpr std::size_t kMaxCommands = 50;

/// Removes an attached prompt or notebook prefix, as in `C:\app>pip` and `!pip`.
std::string program_path(const std::string& word) {
  const std::string_view path = std::string_view(word).substr(word.rfind('>') + 1);
  return std::string(path.substr(path.starts_with('!') || path.starts_with('%') ? 1 : 0));
}

/// "pip" for "/usr/bin/pip3.12" and for "Pip.exe".
std::string program_name(const std::string& word) {
  std::string name = lower(base_name(program_path(word)));
  if (name.ends_with(".exe") || name.ends_with(".bat") || name.ends_with(".ps1"))
    name.resize(name.size() - 4);
  return name.substr(0, name.find_last_not_of("0123456789.") + 1);
}

bool is_assignment(const std::string& word) {
  return contains(word, "=") && is_variable_name(text_after(word, "", "=")) &&
         !text_after(word, "=", "").starts_with('=');
}

/// Whether this word may come before a program without changing what it installs: a prompt, sudo, a
/// Dockerfile's RUN.
bool is_harmless_prefix(const std::string& word) {
  return word.empty() ||
         is_in(word, {"sudo", "env", "export", "set", "time", "exec", "RUN", "PS", "!", "❯"}) ||
         (word.starts_with('(') && word.ends_with(')')) ||
         (!word.starts_with('$') && word.find_last_of("$#%>") == word.size() - 1) || word == "$";
}

bool is_other_installer(const Strings& words) {
  return words.size() > 1 &&
         is_in(program_name(words[0]),
               {"conda", "mamba", "micromamba", "pixi", "uv", "poetry", "pdm", "pipenv", "pipx"}) &&
         is_in(words[1], {"add", "create", "env", "install", "pip", "remove", "sync", "uninstall", "update"});
}

/// Whether a word continues the requirement before it, as in `numpy >= 1.21` and `a[b, c]`.
bool continues_requirement(const std::string& before, const std::string& word) {
  const auto is_open = [&](char open, char close) {
    return before.rfind(open) != std::string::npos &&
           before.find(close, before.rfind(open)) == std::string::npos;
  };
  if (word.starts_with(';')) return true;
  if (is_location(before) || contains(before, "://") || contains(before, ";")) return false;
  return word.find_first_of("<>=!~([@,)]") == 0 || before.find_last_of("<>=!~(@") == before.size() - 1 ||
         is_open('[', ']') || (is_digit(word.front()) && Version::parse(trim(word, ",")));
}

/// People put spaces within a requirement, and commas between two.
Strings whole_requirements(const Strings& words) {
  Strings requirements;
  for (const std::string& word : words) {
    const bool is_whole = is_location(word) || word.find_first_of(";@") != std::string::npos;
    for (const std::string& piece : is_whole ? Strings{word} : split(replace_all(word, ",", ", "), " \t\n")) {
      if (requirements.empty() || !continues_requirement(requirements.back(), piece)) {
        requirements.push_back(piece);
      } else {
        requirements.back() += " " + piece;
      }
    }
  }
  for (std::string& requirement : requirements) requirement = trim(requirement, " ,");
  return requirements;
}

/// Some packages have names like those of files: ruamel.yaml, flufl.lock, pipfile.
bool is_dependency_file(const std::string& word) {
  return word.find_first_of("@;") == std::string::npos && !contains(word, "://") &&
         (word.ends_with(".txt") || word.ends_with(".toml") || word.ends_with(".yml") || is_lock_name(word) ||
          is_in(base_name(word), {"Pipfile", "environment.yaml", "requirements.in"}));
}

Result<> refuse_file(const std::string& /*path*/, bool /*constraints*/, InstallCommand& /*command*/) {
  return fail("-r and -c name a file, which is not read from here; give the requirements directly");
}

class TypedReader {
 public:
  TypedReader(InstallRequest& request, const IncludeFile& include)
      : request_(request), include_(include ? include : refuse_file) {}

  Result<> read(std::string text) {
    static const Pattern kVerb(R"(pip[^#]*\s(?:un)?install(?:\s|$))");
    static const Pattern kWindowsPath(R"([\w:.]\\[\w.])");
    const bool has_commands = kVerb.find(text).has_value();
    // In a one-line text, "# " is root's prompt and not a comment.
    if (has_commands && text.starts_with("# ") && !contains(trim(text), "\n")) text.erase(0, 2);
    const ShellDialect dialect{kWindowsPath.find(text).has_value(), true, !has_commands};
    for (ShellSplitter splitter(text, variables_, dialect); !splitter.done();) {
      const bool is_fallback = splitter.next_is_fallback();
      const auto words = splitter.command();
      ORTVET_TRY(words);
      if (words->empty()) continue;
      ORTVET_TRY(has_commands ? read_command(*words, is_fallback) : read_bare(*words));
      if (request_.commands.size() > kMaxCommands)
        return fail("there are more than {} commands", kMaxCommands);
    }
    for (const RequirementLine& note : notes_) ORTVET_TRY(add_line(note, open_command(request_)));
    return {};
  }

 private:
  Result<> add_arguments(const PipArguments& arguments, InstallCommand& command) const {
    for (const std::string& text : whole_requirements(arguments.positionals)) {
      if (is_dependency_file(text))
        return fail("{} is a dependency file, and not a package; give it with -r", text);
      ORTVET_TRY(add_requirement(text, {}, command));
    }
    const auto include = [&](const std::string& path, bool constraints, InstallCommand& into) {
      return include_(path_in(folder_, path), constraints, into);
    };
    for (const PipOption& option : arguments.options) ORTVET_TRY(add_option(option, {}, include, command));
    return {};
  }

  /// Requirements and options, with no `pip install` before them.
  Result<> read_bare(Strings words) {
    if (is_other_installer(words)) {
      note_command(words);
      words.erase(words.begin(), words.begin() + 2);
    }
    const auto arguments = parse_pip_arguments(words, OptionSyntax::pip);
    ORTVET_TRY(arguments);
    // All lines of one text form one list, whatever options they have.
    if (!bare_) {
      open_command(request_);
      bare_ = request_.commands.size() - 1;
    }
    return add_arguments(*arguments, request_.commands[*bare_]);
  }

  /// Only the program's name is kept, since its arguments may hold credentials.
  void note_command(const Strings& words) {
    const std::string name = text_after(base_name(program_path(words.front())), "", "=?");
    notes_.push_back(is_other_installer(words)
                         ? RequirementLine{RequirementLine::Kind::unpredicted_command, name + " " + words[1]}
                         : RequirementLine{RequirementLine::Kind::other_command, name});
  }

  Result<> read_command(Strings words, bool is_fallback) {
    ShellVariables assigned;
    auto program = words.begin();
    for (; program != words.end(); ++program) {
      if (is_assignment(*program)) {
        assigned[text_after(*program, "", "=")] = text_after(*program, "=", "");
      } else if (!is_harmless_prefix(*program) && (program == words.begin() || !program->starts_with('-'))) {
        break;
      }
    }
    words.erase(words.begin(), program);
    assigned.insert(variables_.begin(), variables_.end());
    if (words.empty()) {
      variables_ = assigned;
      return {};
    }
    const auto pip = std::ranges::find_if(
        words, [](const std::string& word) { return word == "-mpip" || program_name(word) == "pip"; });
    const bool installs = std::any_of(
        pip, words.end(), [](const std::string& word) { return word == "install" || word == "uninstall"; });
    if (!installs) return read_other_command(words);
    if (!is_fallback) return read_pip(words, pip, assigned);
    notes_.push_back({RequirementLine::Kind::unpredicted_command, "the pip command after ||"});
    return {};
  }

  Result<> read_other_command(const Strings& words) {
    if (words.size() == 2 && words[0] == "cd") {
      folder_ = path_in(folder_, words[1]);
    } else if (words.size() <= 2 && program_name(words.back()) == "activate" &&
               !parent_of(words.back()).empty()) {
      activated_ = path_in(parent_of(words.back()), "python");
    } else if (words.front().find_first_of("<=") != std::string::npos) {
      return read_bare(words);
    } else {
      note_command(words);
    }
    return {};
  }

  /// Takes the interpreter's name from the words before `pip`. Returns whether that is uv.
  bool read_launcher(Strings before, const std::string& pip, InstallCommand& command) {
    const auto uv = std::ranges::find(before, "uv", program_name);
    const bool is_uv = uv != before.end() && !is_in("run", before);
    command.python = is_uv ? "" : program_path(pip);
    if (is_uv) {
      before.erase(uv, before.end());
    } else if (pip == "-mpip" || (!before.empty() && before.back() == "-m")) {
      // `py -3.12 -m pip` names a version.
      std::string version;
      for (; !before.empty() && before.back().starts_with('-'); before.pop_back()) {
        if (before.back().starts_with("-3.")) version = before.back().substr(1);
      }
      command.python = !version.empty() || before.empty() ? version : program_path(before.back());
      if (!before.empty()) before.pop_back();
    }
    if (!activated_.empty() && base_name(command.python) == command.python) command.python = activated_;
    if (!before.empty()) note_command(before);
    return is_uv;
  }

  Result<> read_pip(const Strings& words, Strings::const_iterator pip, const ShellVariables& assigned) {
    InstallCommand command;
    const bool is_uv = read_launcher({words.begin(), pip}, *pip, command);
    const OptionSyntax syntax = is_uv ? OptionSyntax::uv : OptionSyntax::pip;
    Strings typed(pip + 1, words.end());
    // uv's general options may come before `pip`.
    if (is_uv) typed.insert(typed.begin(), std::ranges::find(words, "uv", program_name) + 1, pip);
    auto arguments = parse_pip_arguments(typed, syntax);
    ORTVET_TRY(arguments);
    Strings& positionals = arguments->positionals;
    if (positionals.empty() || !is_in(positionals.front(), {"install", "uninstall"}))
      return fail("pip needs 'install' or 'uninstall' before the packages");
    command.uninstalls = positionals.front() == "uninstall";
    command.eager = is_uv;
    positionals.erase(positionals.begin());
    for (const auto& [name, value] : assigned) {
      if (auto option = option_from_variable(name, value, syntax))
        arguments->options.insert(arguments->options.begin(), *std::move(option));
    }
    ORTVET_TRY(add_arguments(*arguments, command));
    // An unset shell variable would otherwise ask for nothing, and pass.
    if (command.lines.empty()) return fail("it names no package");
    request_.commands.push_back(std::move(command));
    bare_.reset();
    return {};
  }

  InstallRequest& request_;
  IncludeFile include_;
  ShellVariables variables_;
  /// The directory that `cd` changed to.
  std::string folder_;
  /// The interpreter of the virtual environment that was activated.
  std::string activated_;
  /// The position of the command that takes this text's bare requirements.
  std::optional<std::size_t> bare_;
  std::vector<RequirementLine> notes_;
};

std::size_t count_lines(const InstallRequest& request) {
  std::size_t count = 0;
  for (const InstallCommand& command : request.commands) count += command.lines.size();
  return count;
}

}  // namespace

Result<> read_typed_requirements(std::string_view text, InstallRequest& request, const IncludeFile& include) {
  const std::size_t before = count_lines(request);
  ORTVET_TRY(TypedReader(request, include).read(with_plain_punctuation(text)));
  const std::size_t after = count_lines(request);
  if (after == before) return fail("it names no package");
  if (after > kMaxRequirements) return fail("there are more than {} requirements", kMaxRequirements);
  return {};
}

InstallCommand& open_command(InstallRequest& request) {
  auto& commands = request.commands;
  if (commands.empty() || commands.back().uninstalls || commands.back().no_deps) commands.emplace_back();
  return commands.back();
}

bool names_a_package(const InstallRequest& request) {
  const auto is_package = [](const RequirementLine& entry) {
    return entry.kind != RequirementLine::Kind::constraint &&
           entry.kind != RequirementLine::Kind::other_command &&
           entry.kind != RequirementLine::Kind::directory_option;
  };
  return std::ranges::any_of(request.commands, [&](const InstallCommand& command) {
    return !command.uninstalls && std::ranges::any_of(command.lines, is_package);
  });
}

}  // namespace ortvet
