#include "cli/arguments.h"

#include <CLI/CLI.hpp>

#include "cli/reference.h"

namespace ortvet {
namespace {

constexpr std::size_t kHelpColumn = 28;

void add_list(CLI::App& command, const std::string& flag, Strings& values, const std::string& type,
              const std::string& help) {
  command.add_option(flag, values, help)->option_text(type)->allow_extra_args(false);
}

void add_setting(CLI::App& command, Arguments& arguments, const std::string& name, const std::string& type,
                 const std::string& help) {
  const auto keep = [&arguments, name](const std::string& value) { arguments.settings.flags[name] = value; };
  command.add_option_function<std::string>("--" + replace_all(name, "_", "-"), keep, help)->type_name(type);
}

void add_files(CLI::App& command, Arguments& arguments) {
  command.add_option("--config", arguments.settings.file, "The settings file")->type_name("FILE");
  add_setting(command, arguments, "knowledge", "DIR", "Knowledge tables that replace the built-in ones");
}

void add_this_machine(CLI::App& command, Arguments& arguments) {
  add_list(command, "--python", arguments.where.pythons, "PATH",
           "An interpreter or an environment's directory; repeatable");
  add_list(command, "--library", arguments.where.libraries, "PATH",
           "A libonnxruntime.so, an onnxruntime.dll or a jar, or its directory; repeatable");
  add_list(command, "--program", arguments.where.programs, "FILE",
           "An executable, a PyInstaller bundle or a .NET program, which is read and not run; repeatable");
  add_list(command, "--project", arguments.where.projects, "DIR",
           "The directory of a Python, Node.js or Java project; repeatable");
  command.add_flag("--preload-dlls", arguments.where.preload_dlls,
                   "Your program calls onnxruntime.preload_dlls()");
  command.add_flag("--all-gpus", arguments.where.all_gpus,
                   "Run the proof on every NVIDIA GPU, not only the first");
  command.add_flag("--all", arguments.where.all, "Every environment that can be found");
}

void add_probe_settings(CLI::App& command, Arguments& arguments) {
  add_setting(command, arguments, "probe_timeout", "SECONDS", "How long each child process may take (60)");
  add_files(command, arguments);
}

void add_where(CLI::App& command, Arguments& arguments) {
  add_this_machine(command, arguments);
  command
      .add_option("--snapshot", arguments.where.snapshot,
                  "Use a snapshot instead of this machine; - is standard input")
      ->type_name("FILE");
  add_probe_settings(command, arguments);
}

void add_format(CLI::App& command, Arguments& arguments,
                const char* choices = "text, json, markdown or junit") {
  command.add_option("--format", arguments.format, choices)->type_name("FORMAT");
}

void add_text(CLI::App& command, const std::string& flag, std::string& value, const std::string& type,
              const std::string& help) {
  command.add_option(flag, value, help)->type_name(type);
}

void add_target_platform(CLI::App& command, Arguments& arguments) {
  // As with `docker buildx build`, commas also separate platforms.
  command
      .add_option_function<Strings>(
          "--platform", [&arguments](const Strings& names) { arguments.where.platform = join(names, ","); },
          "Check for another platform, as in pip or Docker: win_arm64, linux/arm64; repeatable")
      ->option_text("TAG")
      ->allow_extra_args(false);
  add_text(command, "--python-version", arguments.where.python_version, "X.Y",
           "The Python version of that platform");
}

void add_image(CLI::App& command, Arguments& arguments) {
  add_text(command, "--image", arguments.where.image, "PATH",
           "A container image, which is read and not run: an archive, a directory, or - for a pipe");
  if (command.get_option_no_throw("--platform") == nullptr)
    add_text(command, "--platform", arguments.where.platform, "NAME",
             "Which of the image's platforms to take: linux/arm64");
}

void add_no_run(CLI::App& command, Arguments& arguments) {
  command.add_flag("--no-run", arguments.no_run, "Read files only, and start no program");
}

void add_anonymous(CLI::App& command, Arguments& arguments) {
  command.add_flag("--anonymous", arguments.anonymous, "Leave out user names, host names and serial numbers");
}

void add_verbose(CLI::App& command, Arguments& arguments) {
  command.add_flag("--verbose", arguments.verbose,
                   "Show every alternative fix and every fact in the text report");
}

void add_require(CLI::App& command, Arguments& arguments) {
  add_list(
      command, "--require", arguments.goal.require, "LIST",
      "Providers (cuda, cuda:1, openvino:npu), gpu, npu, training, ortmodule, dlpack, CPU features (avx2)");
}

void add_strictness(CLI::App& command, Arguments& arguments) {
  add_text(command, "--profile", arguments.profile, "NAME", "A goal from the settings file; flags add to it");
  add_list(command, "--ignore", arguments.goal.ignore, "ID", "Silence a finding; repeatable");
  command.add_flag("--strict", arguments.goal.strict, "Count warnings as errors");
}

void add_goal(CLI::App& command, Arguments& arguments) {
  add_require(command, arguments);
  add_list(command, "--model", arguments.goal.models, "FILE",
           "This model, or each in this directory, must load; it is read, never run; repeatable");
  add_list(command, "--install", arguments.goal.install, "SPEC",
           "Must install from wheels and work with the installed packages; repeatable");
  add_list(
      command, "-r,--requirement", arguments.goal.requirements, "FILE",
      "Like --install, for a requirements file, a manifest such as pyproject.toml, or a lock; repeatable");
  add_list(command, "--extra", arguments.goal.extras, "NAME",
           "Also install this extra of the manifest or lock; repeatable");
  add_list(command, "--group", arguments.goal.groups, "NAME",
           "Also install this dependency group, or this pixi environment; repeatable");
  add_text(command, "--build", arguments.goal.build, "FLAGS",
           "This build.sh or build.bat call must be able to succeed");
  add_text(command, "--source", arguments.goal.source, "DIR", "The checkout that --build is for");
  add_text(command, "--ort-version", arguments.goal.ort_version, "V",
           "ONNX Runtime version to check --build against, without --source");
  command
      .add_option("--target-gpu", arguments.goal.target_gpu,
                  "Choose packages for an NVIDIA GPU that comes later: 8.6")
      ->type_name("CAPABILITY");
  command
      .add_option("--upgrade", arguments.goal.upgrade,
                  "A release, or latest, for the installed distribution of ONNX Runtime")
      ->type_name("RELEASE");
  command.add_option("--target-driver", arguments.goal.target_driver, "The driver of that GPU: 570")
      ->type_name("VERSION");
  add_strictness(command, arguments);
}

void add_question(CLI::App& command, Arguments& arguments) {
  add_goal(command, arguments);
  // A shell expands `--model *.onnx` to several words.
  command.get_option("--model")->allow_extra_args();
  command.add_flag("--resolve", arguments.resolve,
                   "Ask uv or pip for the whole set of packages; uses the network");
  add_format(command, arguments);
  add_verbose(command, arguments);
  add_where(command, arguments);
  add_no_run(command, arguments);
  add_target_platform(command, arguments);
  add_image(command, arguments);
}

void declare_check(CLI::App& command, Arguments& arguments) {
  add_question(command, arguments);
  add_anonymous(command, arguments);
}

void declare_try(CLI::App& command, Arguments& arguments) {
  GoalOptions& goal = arguments.goal;
  command.add_option("models", goal.models, "The .onnx or .ort files, or directories of them")
      ->option_text("MODEL...");
  add_require(command, arguments);
  add_list(command, "--dim", goal.dim, "NAME=N", "The size of a named dimension; repeatable");
  add_list(command, "--shape", goal.shape, "INPUT=SIZES", "An input's shape: images=1x3x224x224; repeatable");
  add_list(command, "--inputs", goal.inputs, "PATH",
           "Real inputs: a .npz file, [INPUT=]FILE.npy, or a directory of ONNX test data; repeatable");
  add_list(command, "--option", goal.option, "PROVIDER:KEY=VALUE", "A provider's option; repeatable");
  command
      .add_option("--tolerance", goal.tolerance, "The largest difference from the CPU's outputs to accept")
      ->type_name("X");
  command.add_option("--runs", goal.runs, "How many runs to time (default: those of about one second)")
      ->type_name("N");
  add_setting(command, arguments, "trial_timeout", "SECONDS",
              "How long a model may take on one provider (300)");
  add_setting(command, arguments, "trial_memory", "MIB",
              "How much memory it may use (80% of what is available)");
  add_strictness(command, arguments);
  add_format(command, arguments);
  add_verbose(command, arguments);
  add_anonymous(command, arguments);
  add_this_machine(command, arguments);
  add_probe_settings(command, arguments);
}

void declare_run(CLI::App& command, Arguments& arguments) {
  command.add_option("command", arguments.command, "The program and its arguments")
      ->option_text("-- COMMAND...");
  add_list(command, "--require", arguments.goal.require, "LIST",
           "The program must use these: providers (cuda, cuda:1, openvino:npu), gpu, npu");
  add_text(command, "--output", arguments.output, "FILE",
           "Write the report here instead of to standard error; - is standard output");
  command.add_option("--pid", arguments.pid, "Show what a running process has loaded, and start nothing")
      ->type_name("N");
  command.add_flag("--no-probe", arguments.no_probe, "Do not check the environment after the program ends");
  add_text(command, "--snapshot", arguments.where.snapshot, "FILE",
           "Use this snapshot instead of that check");
  add_strictness(command, arguments);
  add_format(command, arguments);
  add_verbose(command, arguments);
  add_anonymous(command, arguments);
  add_probe_settings(command, arguments);
}

void declare_snapshot(CLI::App& command, Arguments& arguments) {
  add_anonymous(command, arguments);
  add_where(command, arguments);
  add_no_run(command, arguments);
  add_image(command, arguments);
}

void declare_diff(CLI::App& command, Arguments& arguments) {
  command
      .add_option("snapshots", arguments.compared,
                  "The earlier and the later snapshot or image; B defaults to this machine")
      ->option_text("A [B]");
  add_goal(command, arguments);
  add_format(command, arguments, "text, json or markdown");
  add_where(command, arguments);
  add_no_run(command, arguments);
  add_image(command, arguments);
}

void declare_fix(CLI::App& command, Arguments& arguments) {
  command.add_flag("--apply", arguments.apply,
                   "Show the plan, ask, run its automatic steps, and check again");
  command.add_flag("--edit-project", arguments.edit_project,
                   "With --apply: also change the project's manifest and lock, so that the fix lasts");
  command.add_flag("-y,--yes", arguments.yes, "Do not ask");
  add_question(command, arguments);
}

void declare_explain(CLI::App& command, Arguments& arguments) {
  add_text(command, "log", arguments.log, "", "The log file (default: standard input)");
  command.add_flag("--no-probe", arguments.no_probe, "Use only the log, such as a log from another machine");
  add_format(command, arguments);
  add_verbose(command, arguments);
  add_where(command, arguments);
  add_no_run(command, arguments);
  add_target_platform(command, arguments);
}

void declare_findings(CLI::App& command, Arguments& arguments) {
  command.add_option("id", arguments.finding_id, "The id of a finding to explain")->type_name("");
  add_format(command, arguments, "text, json or markdown");
  add_files(command, arguments);
}

void add_server(CLI::App& command, Arguments& arguments, const std::string& where) {
  add_setting(command, arguments, "listen", "HOST:PORT", "Where to listen " + where);
  add_setting(command, arguments, "tls_cert", "FILE", "Serve HTTPS with this PEM certificate chain");
  add_setting(command, arguments, "tls_key", "FILE", "The certificate's private key");
  add_setting(command, arguments, "log_level", "LEVEL", "debug, info, warning or error");
  command.add_flag("--service", arguments.service, "Run under Windows' service manager");
}

void add_agent(CLI::App& command, Arguments& arguments, const std::string& interval) {
  auto& flags = arguments.settings.flags;
  add_setting(command, arguments, "state", "DIR",
              kWindows ? R"(Where the history and the queue are kept (%LOCALAPPDATA%\ortvet))"
                       : "Where the history and the queue are kept (~/.local/state/ortvet)");
  add_setting(command, arguments, "hub", "URL", "The hub to report to");
  add_setting(command, arguments, "join_token_file", "FILE",
              "Read the join token from this file instead of ORTVET_JOIN_TOKEN");
  add_setting(command, arguments, "name", "NAME", "This device's name on the hub (default: the host name)");
  command
      .add_option_function<Strings>(
          "--label", [&flags](const Strings& labels) { flags["label"] = join(labels, ","); },
          "A label for this device, such as site=lab2; repeatable")
      ->option_text("KEY=VALUE")
      ->allow_extra_args(false);
  add_setting(command, arguments, "interval", "SECONDS",
              "Time between reports (" + interval + "); after three missed reports, the device is unknown");
  add_setting(command, arguments, "ca_file", "FILE", "The private CA that signed the hub's certificate");
  command.add_flag_callback(
      "--allow-http", [&flags] { flags["allow_http"] = "true"; },
      "Allow sending credentials to another machine without TLS");
  command.add_flag("--rejoin", arguments.rejoin, "If this device was revoked, enrol as a new device");
  add_where(command, arguments);
}

void declare_serve(CLI::App& command, Arguments& arguments) {
  add_server(command, arguments, "(127.0.0.1:8741); any address except loopback needs a token");
  add_agent(command, arguments, "60");
}

void declare_push(CLI::App& command, Arguments& arguments) { add_agent(command, arguments, "3600"); }

void add_hub_state(CLI::App& command, Arguments& arguments) {
  add_setting(command, arguments, "state", "DIR",
              kWindows ? R"(The hub's state directory (%LOCALAPPDATA%\ortvet-hub))"
                       : "The hub's state directory (~/.local/state/ortvet-hub)");
  add_files(command, arguments);
}

void declare_migrate(CLI::App& command, Arguments& arguments) {
  add_setting(command, arguments, "database", "URL",
              "postgresql://USER@HOST/NAME; PGPASSWORD or ~/.pgpass gives the password");
  add_hub_state(command, arguments);
}

void declare_hub(CLI::App& command, Arguments& arguments) {
  add_server(command, arguments, "(127.0.0.1:8742)");
  declare_migrate(command, arguments);
}

void declare_backup(CLI::App& command, Arguments& arguments) {
  add_text(command, "file", arguments.backup_file, "", "The new file");
  add_hub_state(command, arguments);
}

void declare_completion(CLI::App& command, Arguments& arguments) {
  add_text(command, "shell", arguments.shell, "", "bash, zsh, fish or powershell");
}

void declare_nothing(CLI::App& /*command*/, Arguments& /*arguments*/) {}

struct Subcommand {
  const char* name;
  const char* summary;
  void (*declare)(CLI::App&, Arguments&);
  /// Null for a subcommand that only describes the command line.
  Result<int> (*run)(const Invocation&);
  const char* examples;
};

constexpr std::array kSubcommands{
    Subcommand{"check", "Probe now, and print what is wrong and how to fix it (the default)", declare_check,
               run_check,
               "  ortvet check                        the Python that your shell would run\n"
               "  ortvet check --python .venv --require cuda,avx2\n"
               "  ortvet check --library /usr/local/lib/libonnxruntime.so --model model.onnx\n"
               "  ortvet check -r requirements.txt --platform win_arm64 --python-version 3.12\n"
               "  ortvet check -r uv.lock --platform linux/amd64 --platform linux/arm64\n"
               "  ortvet check --image app.tar --require cuda --model image:/app/model.onnx\n"
               "  ortvet check --install fastembed --resolve\n"
               "  ortvet check --build=\"--config Release --build_wheel --use_cuda\" --source ~/onnxruntime\n"
               "  ortvet check --format markdown --anonymous    for a bug report\n"
               "  ortvet check --all --format json\n\n"
               "Exit status: 0 the goal is met, 1 it is not, 2 usage error, 3 it could not be checked."},
    Subcommand{"try",
               "Run your model on each provider: does it run, where, how fast, and are the numbers right",
               declare_try, run_try,
               "  ortvet try model.onnx               on the CPU and on each provider that works\n"
               "  ortvet try model.onnx --require cuda --dim batch_size=32\n"
               "  ortvet try models/ --python .venv --format json\n"
               "  ortvet try model.onnx --inputs inputs.npz --option openvino:device_type=GPU\n\n"
               "The exit status is the same as for `check`."},
    Subcommand{"run", "Run your program, and report what ONNX Runtime really did in it", declare_run,
               run_program,
               "  ortvet run -- python app.py\n"
               "  ortvet run --require cuda --format json --output run.json -- node server.js\n"
               "  ortvet run --pid 4312\n\n"
               "The exit status is the program's. If that is 0, it is 1 if a requirement was not met, and 3 "
               "if that\n"
               "could not be seen."},
    Subcommand{
        "fix", "Print the plan as a script, or run it", declare_fix, run_fix,
        "  ortvet fix --python .venv           the commands that fix it, with comments\n"
        "  ortvet fix --python .venv --apply\n"
        "  ortvet fix --require openvino --apply --yes\n\n"
        "The exit status is the same as for `check`. With --apply, it comes from the check after the fix."},
    Subcommand{"explain", "Name the cause in an error log, and confirm it against this machine",
               declare_explain, run_explain,
               "  python app.py 2>&1 | ortvet explain\n"
               "  ortvet explain build.log --no-probe\n\n"
               "Exit status: 0 the log is harmless, 1 a cause was found, 2 usage error, 3 the log is not "
               "recognised."},
    Subcommand{"snapshot", "Print the facts as JSON, to keep or to attach to a bug report", declare_snapshot,
               run_snapshot,
               "  ortvet snapshot --python .venv > machine.json\n"
               "  ortvet snapshot --anonymous > machine.json\n"
               "  ortvet check --snapshot machine.json --require cuda"},
    Subcommand{
        "diff", "Say what changed between two snapshots, and what it caused", declare_diff, run_diff,
        "  ortvet diff yesterday.json today.json\n"
        "  ortvet diff theirs.json --python .venv --require cuda    compare with a machine that works\n\n"
        "Exit status: 0 no important difference, 1 an important difference, 2 usage error."},
    Subcommand{"findings", "List what ortvet can find, or explain one finding", declare_findings,
               run_findings,
               "  ortvet findings\n"
               "  ortvet findings ort.numpy-abi"},
    Subcommand{"serve", "Run the daemon: a dashboard, a gate for CI, and a history", declare_serve, run_serve,
               "  ortvet serve                        every environment that can be found\n"
               "  ortvet serve --python /srv/app/.venv --listen 0.0.0.0:8741\n"
               "  curl --fail-with-body 'http://127.0.0.1:8741/api/v1/gate?require=cpu'\n"
               "  ORTVET_JOIN_TOKEN=... ortvet serve --hub https://hub.example:8742 --label site=lab2"},
    Subcommand{"push", "Report to a hub once, for cron and CI runners", declare_push, run_push,
               "  ORTVET_JOIN_TOKEN=... ortvet push --hub https://hub.example:8742 --interval 86400\n\n"
               "Exit status: 0 delivered, 2 usage error or refused by the hub, 3 the hub is unavailable and "
               "the report stays queued."},
    Subcommand{"hub", "Run the central server of a fleet", declare_hub, run_hub,
               "  ortvet hub --listen 0.0.0.0:8742 --tls-cert hub.pem --tls-key hub.key\n"
               "  ortvet hub --database postgresql://ortvet@db.example/ortvet"},
    Subcommand{"migrate", "Copy a stopped hub's data from SQLite to PostgreSQL", declare_migrate, run_migrate,
               "  ortvet migrate --database postgresql://ortvet@db.example/ortvet"},
    Subcommand{"backup", "Copy the SQLite database of a hub or a daemon, which may be running",
               declare_backup, run_backup, "  ortvet backup --state /var/lib/ortvet-hub hub-backup.db"},
    Subcommand{"completion", "Print a script that completes commands and flags in a shell",
               declare_completion, nullptr,
               "  source <(ortvet completion bash)\n"
               "  ortvet completion powershell | Out-String | Invoke-Expression"},
    Subcommand{"manual", "Print the manual page, in roff", declare_nothing, nullptr,
               "  ortvet manual | man -l -"},
};

std::vector<CommandHelp> help_of(CLI::App& program) {
  std::vector<CommandHelp> commands;
  for (const Subcommand& subcommand : kSubcommands) {
    commands.push_back({subcommand.name, subcommand.summary, subcommand.examples});
    for (const CLI::Option* option : program.get_subcommand(subcommand.name)->get_options()) {
      OptionHelp help{.takes_value = option->get_items_expected_max() > 0, .text = option->get_description()};
      if (help.takes_value)
        help.value = option->get_option_text().empty() ? option->get_type_name() : option->get_option_text();
      if (help.value.empty() && option->get_positional()) help.value = upper(option->get_name());
      for (const std::string& name : option->get_snames()) help.flags.push_back("-" + name);
      for (const std::string& name : option->get_lnames()) help.flags.push_back("--" + name);
      commands.back().options.push_back(std::move(help));
    }
  }
  return commands;
}

Error unexpected(const CLI::App& command, const std::string& word) {
  const std::string help = fmt::format("; see 'ortvet {} --help'", command.get_name());
  if (!word.starts_with('-')) return fail("unexpected argument '{}'{}", word, help);
  Strings flags;
  for (const CLI::Option* option : command.get_options()) {
    for (const std::string& name : option->get_lnames()) flags.push_back("--" + name);
  }
  const std::string flag = word.substr(0, word.find('='));
  if (is_in(flag, flags)) return fail("{} needs a value{}", flag, help);
  const std::string hint = did_you_mean(flag, flags);
  return fail("'{}' has no flag {}{}", command.get_name(), flag, hint.empty() ? help : hint);
}

/// Takes the program's own words away from the parser. They start after "--", or at the first word that is
/// neither a flag nor a flag's value.
Strings take_program_words(const CLI::App& command, Strings& words) {
  auto word = words.begin() + 1;
  while (word != words.end() && word->starts_with('-') && *word != "--") {
    const CLI::Option* option = command.get_option_no_throw(*word++);
    if (option != nullptr && option->get_items_expected_max() > 0 && word != words.end() && *word != "--")
      ++word;
  }
  Strings taken(word != words.end() && *word == "--" ? word + 1 : word, words.end());
  words.erase(word, words.end());
  return taken;
}

/// An unset shell variable must not turn into "the default".
Result<> check_values(const CLI::App& command) {
  if (const Strings extras = command.remaining(); !extras.empty()) return unexpected(command, extras.front());
  for (const CLI::Option* option : command.get_options()) {
    if (option->get_items_expected_max() == 0) continue;
    for (const std::string& value : option->results()) {
      if (value.empty() || (value.starts_with("--") && option->get_name() != "--build"))
        return fail("{} needs a value", option->get_name());
    }
  }
  return {};
}

}  // namespace

Result<CommandLine> parse_command_line(Strings words) {
  CommandLine line;
  CLI::App program(
      "ortvet tells whether ONNX Runtime will do what you need here, and if not, what to type.\n", "ortvet");
  program.get_formatter()->column_width(kHelpColumn);
  program.set_version_flag("-V,--version", fmt::format("ortvet {}", product_version()),
                           "Print the version and exit");
  program.require_subcommand(0, 1);
  Strings names;
  for (const Subcommand& subcommand : kSubcommands) {
    CLI::App& command = *program.add_subcommand(subcommand.name, subcommand.summary);
    command.allow_extras()->footer(fmt::format("Examples:\n{}", subcommand.examples));
    subcommand.declare(command, line.arguments);
    names.emplace_back(subcommand.name);
  }
  program.footer(
      "Examples:\n"
      "  ortvet                              check the Python that your shell would run\n"
      "  ortvet --python .venv --require cuda\n"
      "  ortvet try model.onnx\n"
      "  ortvet run -- python app.py\n"
      "  ortvet fix --apply\n"
      "  ortvet serve\n\n"
      "'ortvet COMMAND --help' shows a command's flags and examples.");

  if (!words.empty() && words.front() == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }
  if (words.empty() ||
      (words.front().starts_with('-') && !is_in(words.front(), {"-h", "--help", "-V", "--version"})))
    words.insert(words.begin(), "check");
  const std::string name = words.front();
  if (!name.starts_with('-') && !is_in(name, names)) {
    const std::string hint = did_you_mean(name, names);
    return fail("'{}' is not a command{}", name, hint.empty() ? "; use " + prose_list(names, "or") : hint);
  }
  if (name == "run") line.arguments.command = take_program_words(*program.get_subcommand(name), words);
  // The value of --build starts with dashes, so the parser would read it as an ortvet flag.
  if (const auto build = std::ranges::find(words, "--build");
      build != words.end() && build + 1 != words.end()) {
    *build += "=" + *(build + 1);
    words.erase(build + 1);
  }
  try {
    std::ranges::reverse(words);
    program.parse(words);
  } catch (const CLI::CallForHelp&) {
    return CommandLine{.text = program.help()};
  } catch (const CLI::CallForVersion& version) {
    return CommandLine{.text = std::string(version.what()) + "\n"};
  } catch (const CLI::ParseError& error) {
    return fail("{}; see 'ortvet {} --help'", error.what(), name);
  }
  ORTVET_TRY(check_values(*program.get_subcommand(name)));
  if (name == "manual")
    return CommandLine{.text = manual_page(std::string(trim(program.get_description())), help_of(program))};
  if (name == "completion") {
    const auto script = completion_script(line.arguments.shell, help_of(program));
    ORTVET_TRY(script);
    return CommandLine{.text = *script};
  }
  const TargetOptions& where = line.arguments.where;
  if (!where.snapshot.empty() && (where.all || where.names_any()))
    return fail(
        "--snapshot replaces this machine, so it cannot be used with --python, --library, --program, "
        "--project or --all");
  const bool names_environment =
      !where.pythons.empty() || !where.libraries.empty() || !where.programs.empty();
  if (where.names_target_platform() && (where.all || names_environment || !where.snapshot.empty()))
    return fail(
        "--platform and --python-version describe another machine, so they cannot be used with --python, "
        "--library, --program, --all or --snapshot");
  if (name != "check" && split(where.platform, ",").size() > 1)
    return fail("only `ortvet check` takes several platforms");
  line.arguments.settings.for_hub = is_in(name, {"hub", "migrate", "backup"});
  line.run = std::ranges::find(kSubcommands, name, &Subcommand::name)->run;
  return line;
}

}  // namespace ortvet
